import { Radar } from 'lucide-react';
import { PATHS } from '../app/paths.ts';
import { ButtonLink } from '../design/button.tsx';
import { useSession } from '../session/session.ts';

interface MonitorButtonProps {
  label: string;
  /** The id of the run or batch whose sites and options fill the form. */
  source: { run: string } | { batch: string };
}

export function MonitorButton({ label, source }: MonitorButtonProps) {
  if (!useSession().can('runs:write')) return null;
  return (
    <ButtonLink icon={Radar} to={`${PATHS.newMonitor}?${new URLSearchParams(source)}`}>
      {label}
    </ButtonLink>
  );
}
