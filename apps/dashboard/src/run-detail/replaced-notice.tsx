import type { Run } from '@mapmill/contracts';
import { Link } from 'react-router';
import { PATHS } from '../app/paths.ts';
import { Notice } from '../design/notice.tsx';

/** Links to the run that the batch uses instead of `run`, if there is one. */
export function ReplacedNotice({ run }: { run: Run }) {
  if (!run.replaced_by) return null;
  return (
    <Notice tone="accent" title="This map has been replaced in its batch">
      <p>
        The batch uses a retry of this site, or a previous map with a better result.{' '}
        <Link className="text-link" to={PATHS.run(run.replaced_by)}>
          Open the current map
        </Link>
      </p>
    </Notice>
  );
}
