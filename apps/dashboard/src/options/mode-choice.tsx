import { use, useId } from 'react';
import type { FormValues } from './form-values.ts';
import { FormContext } from './option-fields.tsx';

const MODES = [
  {
    label: 'Read the sitemaps',
    hint: 'Fast. Lists what the site publishes.',
    options: { followLinks: 'never', checkPages: false },
  },
  {
    label: 'Follow links',
    hint: 'Also finds pages that no sitemap lists.',
    options: { followLinks: 'always', checkPages: false },
  },
  {
    label: 'Audit',
    hint: 'Finds dead, stale and missing entries.',
    options: { followLinks: 'always', checkPages: true },
  },
];

/** Returns the mode that matches `followLinks` and `checkPages`, or undefined if none does. */
export function findMode({ followLinks, checkPages }: FormValues) {
  return MODES.find(
    ({ options }) => options.followLinks === followLinks && options.checkPages === checkPages,
  );
}

/** Radio buttons for the presets of `followLinks` and `checkPages`. */
export function ModeChoice() {
  const { values, change } = use(FormContext);
  const id = useId();
  return (
    <div className="modes" role="radiogroup" aria-label="How to find the pages">
      {MODES.map((mode, index) => (
        <label key={mode.label}>
          <input
            type="radio"
            name={id}
            aria-label={mode.label}
            aria-describedby={`${id}-${index}`}
            checked={mode === findMode(values)}
            onChange={() => change(mode.options)}
          />
          <strong>{mode.label}</strong>
          <span id={`${id}-${index}`} className="field-hint">
            {mode.hint}
          </span>
        </label>
      ))}
    </div>
  );
}
