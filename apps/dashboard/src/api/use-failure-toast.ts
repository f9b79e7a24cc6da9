import { useToast } from '../design/toasts.tsx';
import { describeError } from './describe-error.ts';

/** Returns an `onError` handler for mutations that have no form to display the error in. */
export function useFailureToast(): (error: Error) => void {
  const showToast = useToast();
  return (error) => showToast({ tone: 'danger', message: describeError(error) });
}
