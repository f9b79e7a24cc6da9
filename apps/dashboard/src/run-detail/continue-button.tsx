import { useMutation } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { useFailureToast } from '../api/use-failure-toast.ts';
import { Button } from '../design/button.tsx';
import { useSession } from '../session/session.ts';
import { useOpenNewRun } from './run-queries.ts';

/** Starts a run that continues a truncated crawl, and opens it. */
export function ContinueButton({ runId }: { runId: string }) {
  const { client, sendOnce } = useSession();
  const openNewRun = useOpenNewRun();
  const resumeMutation = useMutation({
    mutationFn: () =>
      sendOnce(['resume', runId], (options) =>
        client.runs.retry(runId, { resume: true, ...options }),
      ),
    onError: useFailureToast(),
  });
  return (
    <Button
      icon={Play}
      busy={resumeMutation.isPending}
      onClick={() => resumeMutation.mutate(undefined, { onSuccess: openNewRun })}
    >
      Continue
    </Button>
  );
}
