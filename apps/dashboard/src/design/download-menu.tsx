import { useMutation } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import { describeError } from '../api/describe-error.ts';
import type { ButtonProps } from './button.tsx';
import { Menu } from './menu.tsx';
import { useToast } from './toasts.tsx';

interface DownloadFormat {
  format: string;
  label: string;
  hint: string;
}

interface DownloadMenuProps extends Pick<ButtonProps, 'size'> {
  /** The export's path under `/api/v1`. */
  path: string;
  /** Query parameters other than `format`. */
  query?: Record<string, string> | undefined;
  label?: string;
  formats: readonly DownloadFormat[];
  /** Fetches the resource to export. Rejects if it was deleted or the session has expired. */
  verify: () => Promise<unknown>;
}

/**
 * The browser streams the file to disk, but does not report a failed download to the page, so
 * `verify` is called first.
 */
export function DownloadMenu({
  path,
  query,
  label: menuLabel = 'Download',
  formats,
  verify,
  size,
}: DownloadMenuProps) {
  const showToast = useToast();
  const downloadMutation = useMutation({
    async mutationFn(href: string) {
      await verify();
      Object.assign(document.createElement('a'), { href, download: '' }).click();
    },
    onError: (error) =>
      showToast({ tone: 'danger', message: `Nothing was downloaded. ${describeError(error)}` }),
  });

  return (
    <Menu label={menuLabel} icon={Download} size={size}>
      {formats.map(({ format, label, hint }) => (
        <li key={format}>
          <a
            href={`/api/v1${path}?${new URLSearchParams({ format, ...query })}`}
            download
            onClick={(event) => {
              event.preventDefault();
              downloadMutation.mutate(event.currentTarget.href);
            }}
          >
            {label}
          </a>
          <small>{hint}</small>
        </li>
      ))}
    </Menu>
  );
}
