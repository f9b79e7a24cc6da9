import { redactCredentials } from '@mapmill/contracts';
import { useState } from 'react';
import { useSession } from './session.ts';

/**
 * Text state that persists in sessionStorage until the tab closes or the user signs out. The stored
 * copy has the credentials of URLs redacted.
 */
export function useDraft(name: string): [string, (text: string) => void] {
  const key = `mapmill.draft.${useSession().account.workspace.id}.${name}`;
  const [draft, setDraft] = useState(() => sessionStorage.getItem(key) ?? '');

  function save(text: string) {
    setDraft(text);
    try {
      sessionStorage.setItem(key, redactCredentials(text));
    } catch {
      // The storage quota is exceeded. Remove the stale draft so that it is not restored.
      sessionStorage.removeItem(key);
    }
  }

  return [draft, save];
}
