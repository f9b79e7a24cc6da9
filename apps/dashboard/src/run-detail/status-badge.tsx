import type { Run, RunOutcome } from '@mapmill/contracts';
import {
  Ban,
  Check,
  CircleDashed,
  CircleOff,
  Clock,
  LoaderCircle,
  Scissors,
  X,
  type LucideIcon,
} from 'lucide-react';
import { Badge, type Tone } from '../design/badge.tsx';

/** The displayed state of a run: its outcome if it has one, otherwise its status. */
export type RunState = RunOutcome | 'pending' | 'processing';

export const STATES: Record<RunState, { label: string; tone: Tone; icon: LucideIcon }> = {
  pending: { label: 'Pending', tone: 'neutral', icon: Clock },
  processing: { label: 'Processing', tone: 'accent', icon: LoaderCircle },
  ok: { label: 'Completed', tone: 'success', icon: Check },
  partial: { label: 'Partial', tone: 'warning', icon: CircleDashed },
  truncated: { label: 'Truncated', tone: 'warning', icon: Scissors },
  empty: { label: 'Empty', tone: 'danger', icon: CircleOff },
  failed: { label: 'Failed', tone: 'danger', icon: X },
  cancelled: { label: 'Cancelled', tone: 'neutral', icon: Ban },
};

export function StatusBadge({ run }: { run: Run }) {
  const state = run.outcome ?? (run.status === 'processing' ? 'processing' : 'pending');
  const { label, tone, icon } = STATES[state];
  return (
    <Badge tone={tone} icon={icon} spinning={state === 'processing'}>
      {label}
    </Badge>
  );
}
