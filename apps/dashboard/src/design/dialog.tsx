import { useId, useLayoutEffect, useRef, type ReactNode } from 'react';
import { describeError } from '../api/describe-error.ts';
import { Button } from './button.tsx';
import { Notice } from './notice.tsx';
import './dialog.css';

interface DialogProps {
  title: string;
  /** Label of the button that calls `onSubmit`. */
  submitLabel: string;
  variant?: 'primary' | 'danger';
  /** Label of the button that calls `onClose`. If null, the dialog cannot be dismissed. */
  closeLabel?: string | null;
  busy?: boolean;
  error?: Error | null;
  onSubmit: () => void;
  onClose: () => void;
  children: ReactNode;
}

/** A modal form that is open while mounted. It cannot be dismissed while `busy` is true. */
export function Dialog({
  title,
  submitLabel,
  variant = 'primary',
  closeLabel = 'Close',
  busy,
  error,
  onSubmit,
  onClose,
  children,
}: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const isDismissible = !busy && closeLabel !== null;

  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Calling `close` before unmounting restores focus to the element that opened the dialog.
    return () => dialog?.close();
  }, []);

  return (
    <dialog
      ref={ref}
      className="dialog"
      aria-labelledby={titleId}
      onClose={({ currentTarget: dialog }) => {
        if (dialog.open || !dialog.isConnected) return;
        // A page cannot cancel a second Escape key press, so reopen the dialog.
        if (isDismissible) onClose();
        else dialog.showModal();
      }}
    >
      <form
        className="stack"
        noValidate
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        <h2 id={titleId}>{title}</h2>
        {children}
        {error && <Notice tone="danger">{describeError(error)}</Notice>}
        <div className="cluster dialog-actions">
          {closeLabel && (
            <Button disabledReason={busy && 'Wait for the request to finish.'} onClick={onClose}>
              {closeLabel}
            </Button>
          )}
          <Button type="submit" variant={variant} busy={busy}>
            {submitLabel}
          </Button>
        </div>
      </form>
    </dialog>
  );
}

/** Confirms an irreversible action. The close button has the initial focus. */
export function ConfirmDialog({ children, ...dialog }: DialogProps) {
  return (
    <Dialog variant="danger" closeLabel="Keep" {...dialog}>
      <div className="dialog-text muted">{children}</div>
    </Dialog>
  );
}
