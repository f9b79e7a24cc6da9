import { useEffect, useRef, type ReactNode } from 'react';
import { describeError } from '../api/describe-error.ts';
import { Button } from '../design/button.tsx';
import { Notice } from '../design/notice.tsx';
import { AdvancedOptions, CommonOptions } from './map-options.tsx';
import { ModeChoice } from './mode-choice.tsx';
import { FormContext } from './option-fields.tsx';
import type { OptionsForm } from './use-options-form.ts';
import './map-form.css';

interface MapFormProps {
  form: OptionsForm;
  /** The default `limit`, if it differs from that of a single run. */
  defaultLimit?: number;
  onSubmit: () => void;
  /** The fields above the options. */
  children: ReactNode;
  footer?: ReactNode;
}

/** The form for all run options, shared by the playground, batches and monitors. */
export function MapForm({ form, defaultLimit, onSubmit, children, footer }: MapFormProps) {
  const element = useFocusOnFirstError(form.failedSubmits);
  return (
    <FormContext value={form}>
      <form
        ref={element}
        className="card map-form"
        noValidate
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        <div className="card-body stack">
          {children}
          <ModeChoice />
          <hr />
          <CommonOptions defaultLimit={defaultLimit} />
        </div>
        <AdvancedOptions />
        {footer}
      </form>
    </FormContext>
  );
}

interface SubmitBarProps {
  submitLabel: string;
  busy: boolean;
  error: Error | undefined;
  /** Describes the effect of submitting. */
  children: ReactNode;
}

/** Sticky footer of a full-page form. */
export function SubmitBar({ submitLabel, busy, error, children }: SubmitBarProps) {
  return (
    <div className="map-form-footer stack">
      {error && <Notice tone="danger">{describeError(error)}</Notice>}
      <div className="cluster">
        <p className="muted">{children}</p>
        <Button type="submit" variant="primary" busy={busy}>
          {submitLabel}
        </Button>
      </div>
    </div>
  );
}

/**
 * After each failed submit, expands the groups with invalid fields and focuses the first invalid
 * field.
 */
function useFocusOnFirstError(failedSubmits: number) {
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    const invalid = [...(form.current?.querySelectorAll<HTMLElement>('[aria-invalid]') ?? [])];
    for (const control of invalid) control.closest('details')?.setAttribute('open', '');
    invalid[0]?.focus();
  }, [failedSubmits]);
  return form;
}
