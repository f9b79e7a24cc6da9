import type { ChangeReason, MonitorChange } from '@mapmill/contracts';
import { toReadableUrl } from '../text/urls.ts';

const REASONS: Record<ChangeReason, string> = {
  lastmod: 'Its date changed',
  content: 'Its content changed',
  status: 'Its status or noindex changed',
};

/** Explains a removed or changed page, from a diff or from a monitor's feed. */
export function describeChange({
  reason,
  moved_to: target,
}: Pick<MonitorChange, 'url' | 'reason' | 'moved_to'>): string | undefined {
  return target ? `Moved to ${toReadableUrl(target)}` : reason && REASONS[reason];
}
