import type { Run } from '@mapmill/contracts';
import type { Step } from '@mapmill/results/advice';
import { ArrowRight } from 'lucide-react';
import { Button } from '../design/button.tsx';
import { useRemap } from './use-remap.ts';

/** A button that applies `step.change`, or opens the options form if there is no step. */
export function NextStep({ run, step }: { run: Run; step: Step | undefined }) {
  const remap = useRemap(run);
  if (!remap) return null;
  return (
    <Button
      icon={ArrowRight}
      busy={remap.isBusy}
      onClick={() => (step ? remap.start(step.change) : remap.edit())}
    >
      {step?.label ?? 'Change the options'}
    </Button>
  );
}
