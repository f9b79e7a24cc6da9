import { SCOPES, type ApiKey } from '@mapmill/contracts';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { useState } from 'react';
import { Badge } from '../design/badge.tsx';
import { Button } from '../design/button.tsx';
import { ConfirmDialog } from '../design/dialog.tsx';
import { Page } from '../design/page.tsx';
import { Placeholder, StaleNotice } from '../design/states.tsx';
import { TimeAgo } from '../design/time.tsx';
import { useSession } from '../session/session.ts';
import { NewKeyDialog } from './new-key-dialog.tsx';
import { KEYS, useKeys } from './use-keys.ts';
import '../design/table.css';
import './keys-page.css';

export function KeysPage() {
  const query = useKeys();
  const [isCreating, setCreating] = useState(false);
  const [toRevoke, setToRevoke] = useState<ApiKey>();
  const sortedKeys = query.data?.keys.toSorted(
    (a, b) => Number(a.revoked_at !== null) - Number(b.revoked_at !== null),
  );

  const create = (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      New key
    </Button>
  );
  return (
    <Page
      title="API keys"
      description="A key grants access to the API and this dashboard, limited by its scopes."
      actions={create}
    >
      <StaleNotice query={query} />
      <div className="card">
        {sortedKeys ? (
          <table className="table" aria-label="API keys">
            <thead>
              <tr>
                <th className="key-name">Name</th>
                <th className="column-secondary">Scopes</th>
                <th className="column-minor">Created</th>
                <th>
                  <span className="visually-hidden">Actions</span>
                </th>
              </tr>
            </thead>
            <tbody>
              {sortedKeys.map((key) => (
                <KeyRow key={key.id} apiKey={key} onRevoke={() => setToRevoke(key)} />
              ))}
            </tbody>
          </table>
        ) : (
          <Placeholder query={query} />
        )}
      </div>
      {isCreating && <NewKeyDialog onClose={() => setCreating(false)} />}
      {toRevoke && <RevokeDialog apiKey={toRevoke} onClose={() => setToRevoke(undefined)} />}
    </Page>
  );
}

function KeyRow({ apiKey, onRevoke }: { apiKey: ApiKey; onRevoke: () => void }) {
  const { account, can } = useSession();
  const scopes = apiKey.scopes.length === SCOPES.length ? ['All scopes'] : apiKey.scopes;
  const scopeBadges = scopes.map((scope) => <Badge key={scope}>{scope}</Badge>);
  return (
    <tr className={apiKey.revoked_at ? 'muted' : undefined}>
      <td className="key-name">
        <span className="table-title">
          {apiKey.name} {apiKey.id === account.key.id && <Badge tone="accent">Signed in</Badge>}
        </span>
        {apiKey.prefix && <code className="muted">{apiKey.prefix}…</code>}
        <div className="key-scopes narrow-only">{scopeBadges}</div>
      </td>
      <td className="column-secondary">
        <div className="key-scopes">{scopeBadges}</div>
      </td>
      <td className="column-minor muted">
        <TimeAgo time={apiKey.created_at} />
      </td>
      <td className="table-number">
        {apiKey.revoked_at
          ? 'Revoked'
          : apiKey.scopes.every(can) && (
              <Button size="small" aria-label={`Revoke ${apiKey.name}`} onClick={onRevoke}>
                Revoke
              </Button>
            )}
      </td>
    </tr>
  );
}

function RevokeDialog({ apiKey, onClose }: { apiKey: ApiKey; onClose: () => void }) {
  const { client, account, signOut } = useSession();
  const queries = useQueryClient();
  const isOwn = apiKey.id === account.key.id;
  const revokeMutation = useMutation({
    async mutationFn() {
      await client.keys.revoke(apiKey.id);
      await (isOwn ? signOut() : queries.invalidateQueries({ queryKey: KEYS }));
    },
    onSuccess: onClose,
  });

  return (
    <ConfirmDialog
      title={`Revoke “${apiKey.name}”?`}
      submitLabel="Revoke"
      busy={revokeMutation.isPending}
      error={revokeMutation.error}
      onSubmit={revokeMutation.mutate}
      onClose={onClose}
    >
      Every client that uses it loses access immediately. This cannot be undone.
      {isOwn && (
        <strong> You are signed in with this key, and will need another to sign in again.</strong>
      )}
    </ConfirmDialog>
  );
}
