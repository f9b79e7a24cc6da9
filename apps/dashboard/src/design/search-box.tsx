import { splitSeedCredentials } from '@mapmill/contracts';
import { Search } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import { VERBATIM } from './field.tsx';

const DEBOUNCE_MS = 200;

interface SearchBoxProps {
  label: string;
  value: string;
  /** Debounced by `DEBOUNCE_MS`, because browsers rate-limit history updates. */
  onChange: (value: string) => void;
}

export function SearchBox({ label, value, onChange }: SearchBoxProps) {
  // The uncommitted input text. Cleared when `value` equals it.
  const [draft, setDraft] = useState<string>();
  if (draft === value) setDraft(undefined);

  const commit = useEffectEvent(onChange);
  useEffect(() => {
    if (draft === undefined) return undefined;
    const timer = setTimeout(() => commit(draft), DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [draft]);

  return (
    <div className="search-box">
      <Search />
      <input
        className="control"
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={500}
        value={draft ?? value}
        onChange={(event) => setDraft(removeCredentials(event.target.value))}
        {...VERBATIM}
      />
    </div>
  );
}

// The search text is stored in the page URL, and no listed URL has credentials.
function removeCredentials(text: string): string {
  const { url, headers } = splitSeedCredentials(text);
  return headers ? url : text;
}
