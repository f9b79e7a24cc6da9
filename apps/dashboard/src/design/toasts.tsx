import { CircleAlert, CircleCheck, X } from 'lucide-react';
import { createContext, use, useEffect, useState, type ReactNode } from 'react';
import { IconButton } from './button.tsx';
import './toasts.css';
import './tone.css';

const SUCCESS_SHOWN_MS = 5000;

export interface Toast {
  tone: 'success' | 'danger';
  message: string;
}

const ShowToast = createContext<(toast: Toast) => void>(() => {});

/** Returns a function that shows a toast. */
export function useToast() {
  return use(ShowToast);
}

/**
 * Shows the latest toast. Success toasts expire after `SUCCESS_SHOWN_MS`; error toasts stay until
 * dismissed.
 */
export function Toasts({ children }: { children: ReactNode }) {
  const [toast, setToast] = useState<Toast>();

  useEffect(() => {
    if (toast?.tone !== 'success') return undefined;
    const timer = setTimeout(() => setToast(undefined), SUCCESS_SHOWN_MS);
    return () => clearTimeout(timer);
  }, [toast]);

  return (
    <ShowToast value={setToast}>
      {children}
      <div className="toasts" role="status">
        {toast && (
          <div className="toast" data-tone={toast.tone}>
            {toast.tone === 'success' ? <CircleCheck /> : <CircleAlert />}
            <p>{toast.message}</p>
            <IconButton label="Dismiss" icon={X} onClick={() => setToast(undefined)} />
          </div>
        )}
      </div>
    </ShowToast>
  );
}
