import { useMutation, useQueryClient, type QueryKey } from '@tanstack/react-query';
import { Trash } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { LISTS_KEY } from '../api/clients.ts';
import { Button, type ButtonProps } from '../design/button.tsx';
import { ConfirmDialog } from '../design/dialog.tsx';
import { useToast } from '../design/toasts.tsx';
import { useSession } from '../session/session.ts';
import type { Parent } from './use-parent.ts';

interface DeleteButtonProps {
  resourceName: 'map' | 'batch' | 'monitor';
  disabledReason?: ButtonProps['disabledReason'];
  /** The page to navigate to after the deletion. */
  parent: Parent;
  /** Key of the query that fetches the resource. */
  queryKey: QueryKey;
  onDelete: () => Promise<unknown>;
  /** Describes the data that will be deleted. */
  children: ReactNode;
}

/** Asks for confirmation, deletes the page's resource and navigates to `parent`. */
export function DeleteButton({
  resourceName,
  disabledReason,
  parent,
  queryKey,
  onDelete,
  children,
}: DeleteButtonProps) {
  const { can } = useSession();
  const queries = useQueryClient();
  const navigate = useNavigate();
  const showToast = useToast();
  const [isConfirming, setConfirming] = useState(false);
  const deleteMutation = useMutation({
    mutationFn: onDelete,
    async onSuccess() {
      queries.removeQueries({ queryKey: LISTS_KEY, type: 'inactive' });
      await navigate(parent.to, { state: parent.state, replace: true, flushSync: true });
      // Removing the query before the page unmounts would refetch the deleted resource.
      queries.removeQueries({ queryKey });
      showToast({ tone: 'success', message: `Deleted 1 ${resourceName}.` });
    },
  });
  if (!can('runs:delete')) return null;

  return (
    <>
      <Button icon={Trash} disabledReason={disabledReason} onClick={() => setConfirming(true)}>
        Delete
      </Button>
      {isConfirming && (
        <ConfirmDialog
          title={`Delete this ${resourceName}?`}
          submitLabel="Delete"
          busy={deleteMutation.isPending}
          error={deleteMutation.error}
          onSubmit={deleteMutation.mutate}
          onClose={() => setConfirming(false)}
        >
          {children} This cannot be undone.
        </ConfirmDialog>
      )}
    </>
  );
}
