import { Check, Copy } from 'lucide-react';
import { useEffect, useState } from 'react';
import { Button, type ButtonProps } from './button.tsx';
import { useToast } from './toasts.tsx';

const CHECK_SHOWN_MS = 2000;

interface CopyButtonProps extends Omit<ButtonProps, 'onClick'> {
  /** Called on click, so that a long text is built lazily. */
  text: () => string;
  /** Describes the content in the toast, as in "Copied 12 URLs". */
  contentLabel: string;
}

export function CopyButton({ text, contentLabel, children = 'Copy', ...button }: CopyButtonProps) {
  const showToast = useToast();
  const [copied, setCopied] = useState(false);

  useEffect(() => {
    if (!copied) return undefined;
    const timer = setTimeout(() => setCopied(false), CHECK_SHOWN_MS);
    return () => clearTimeout(timer);
  }, [copied]);

  async function copy() {
    try {
      await writeClipboard(text());
      setCopied(true);
      showToast({ tone: 'success', message: `Copied ${contentLabel}.` });
    } catch {
      showToast({ tone: 'danger', message: 'The browser did not allow copying.' });
    }
  }

  return (
    <Button size="small" icon={copied ? Check : Copy} onClick={() => void copy()} {...button}>
      {children}
    </Button>
  );
}

async function writeClipboard(text: string): Promise<void> {
  if (window.isSecureContext) return navigator.clipboard.writeText(text);

  // A plain-HTTP origin has no Clipboard API, but can handle the `copy` event.
  const setClipboardData = (event: ClipboardEvent) => {
    event.preventDefault();
    event.clipboardData?.setData('text/plain', text);
  };
  document.addEventListener('copy', setClipboardData);
  const allowed = document.execCommand('copy');
  document.removeEventListener('copy', setClipboardData);
  if (!allowed) throw new Error('document.execCommand("copy") returned false.');
}
