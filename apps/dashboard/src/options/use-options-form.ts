import { useState } from 'react';
import { BLANK_FORM, type FormValues } from './form-values.ts';
import { getFieldErrors, readOptions, type ReadSettings } from './read-options.ts';
import { useServerLimits } from './use-server-limits.ts';

export type OptionsForm = ReturnType<typeof useOptionsForm>;

/**
 * State of a run options form. Errors are shown after the first failed submit, or immediately if
 * `initial` is given.
 */
export function useOptionsForm(
  initial?: Partial<FormValues>,
  settings: Omit<ReadSettings, 'serverLimits'> = {},
) {
  const { serverLimits } = useServerLimits();
  const [values, setValues] = useState<FormValues>({ ...BLANK_FORM, ...initial });
  const [failedSubmits, setFailedSubmits] = useState(initial ? 1 : 0);
  const [serverError, setServerError] = useState<Error>();
  const { config, errors } = readOptions(values, { ...settings, serverLimits });
  const serverErrors = getFieldErrors(serverError);

  return {
    values,
    config,
    isValid: Object.keys(errors).length === 0,
    failedSubmits,
    errors: failedSubmits > 0 ? { ...serverErrors, ...errors } : {},
    /** A server error that is not associated with an option field. */
    otherError: Object.keys(serverErrors).length === 0 ? serverError : undefined,
    change: (changes: Partial<FormValues>) => {
      setValues((current) => ({ ...current, ...changes }));
      setServerError(undefined);
    },
    /** Records a failed submit. `error` is the server's error, if a request was sent. */
    fail: (error?: Error) => {
      setServerError(error);
      setFailedSubmits((count) => count + 1);
    },
  };
}
