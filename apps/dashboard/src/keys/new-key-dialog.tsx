import { MAX_NAME_LENGTH, SCOPES, type CreatedKey, type Scope } from '@mapmill/contracts';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState } from 'react';
import { useBlocker } from 'react-router';
import { hasCode } from '../api/describe-error.ts';
import { CopyButton } from '../design/copy-button.tsx';
import { Dialog } from '../design/dialog.tsx';
import { Checkbox, FieldError, TextField } from '../design/field.tsx';
import { useSession } from '../session/session.ts';
import { KEYS } from './use-keys.ts';

const DEFAULT_SCOPES: Scope[] = ['runs:read', 'runs:write'];

const SCOPE_HINTS: Record<Scope, string> = {
  'runs:read': 'See runs and their URLs',
  'runs:write': 'Start maps and batches',
  'runs:cancel': 'Cancel runs',
  'runs:retry': 'Retry runs',
  'runs:delete': 'Delete runs',
  'keys:manage': 'Create and revoke keys',
};

/** Offers only the scopes of the signed-in key. */
export function NewKeyDialog({ onClose }: { onClose: () => void }) {
  const { client, can } = useSession();
  const queries = useQueryClient();
  const [name, setName] = useState('');
  const [scopes, setScopes] = useState(DEFAULT_SCOPES.filter(can));
  const [wasSubmitted, setSubmitted] = useState(false);
  const createMutation = useMutation({
    // Evict the secret from the mutation cache when the dialog unmounts.
    gcTime: 0,
    mutationFn: () => client.keys.create({ name, scopes }),
    // Also on failure: if only the response was lost, the key exists and must be listed for
    // revocation.
    onSettled: () => void queries.invalidateQueries({ queryKey: KEYS }),
  });
  // Block navigation, because the secret is displayed only once.
  useBlocker(createMutation.isPending || createMutation.isSuccess);
  if (createMutation.data) return <SecretDialog created={createMutation.data} onClose={onClose} />;

  const nameError = name.trim() ? undefined : 'Give the key a name.';
  const scopesError = scopes.length > 0 ? undefined : 'Choose at least one scope.';

  function submit() {
    setSubmitted(true);
    if (!nameError && !scopesError) createMutation.mutate();
  }

  return (
    <Dialog
      title="New API key"
      submitLabel="Create key"
      busy={createMutation.isPending}
      error={createMutation.error}
      onSubmit={submit}
      onClose={onClose}
    >
      <TextField
        label="Name"
        hint="The application or person that will use the key."
        error={wasSubmitted ? nameError : undefined}
        maxLength={MAX_NAME_LENGTH}
        placeholder="Nightly import"
        value={name}
        onChange={setName}
      />
      <fieldset className="field">
        <legend>Scopes</legend>
        <div className="field-grid key-scope-choices">
          {SCOPES.filter(can).map((scope) => (
            <Checkbox
              key={scope}
              label={scope}
              hint={SCOPE_HINTS[scope]}
              checked={scopes.includes(scope)}
              onChange={({ target }) =>
                setScopes(
                  SCOPES.filter((other) =>
                    other === scope ? target.checked : scopes.includes(other),
                  ),
                )
              }
            />
          ))}
        </div>
        {wasSubmitted && scopesError && <FieldError message={scopesError} />}
      </fieldset>
      {hasCode(createMutation.error, 'CONNECTION_FAILED', 'UNEXPECTED_RESPONSE') && (
        <p className="muted">
          The key may have been created despite the error. If it appears in the list, revoke it: its
          secret cannot be shown.
        </p>
      )}
    </Dialog>
  );
}

function SecretDialog({ created, onClose }: { created: CreatedKey; onClose: () => void }) {
  return (
    <Dialog
      title={`“${created.name}” is ready`}
      submitLabel="Done"
      closeLabel={null}
      onSubmit={onClose}
      onClose={onClose}
    >
      <p className="muted">Copy it now. It is stored hashed, and cannot be shown again.</p>
      <div className="key-secret">
        <code>{created.key}</code>
        <CopyButton text={() => created.key} contentLabel="the key" />
      </div>
    </Dialog>
  );
}
