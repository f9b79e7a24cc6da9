import { createContext, use, type ChangeEvent } from 'react';
import { Checkbox, Field, VERBATIM } from '../design/field.tsx';
import { formatNumber, formatRange } from '../text/numbers.ts';
import { BLANK_FORM, type FieldName } from './form-values.ts';
import { CHOICES, LABELS } from './labels.ts';
import type { OptionsForm } from './use-options-form.ts';

export const FormContext = createContext<Pick<OptionsForm, 'values' | 'errors' | 'change'>>({
  values: BLANK_FORM,
  errors: {},
  change() {},
});

/** `<select>` values are strings, but some options accept either a string or a boolean. */
const BOOLEANS: Partial<Record<string, boolean>> = { true: true, false: false };

interface OptionProps {
  name: FieldName;
  hint?: string;
}

/** Returns the props that bind a field and its control to `FormContext`. */
function useOption({ name, hint }: OptionProps, parse = (text: string): string | boolean => text) {
  const { values, errors, change } = use(FormContext);
  return {
    field: { label: LABELS[name], hint, error: errors[name] },
    input: {
      name,
      value: String(values[name]),
      onChange: (event: ChangeEvent<{ value: string }>) =>
        change({ [name]: parse(event.target.value) }),
    },
  };
}

interface TextOptionProps extends OptionProps {
  placeholder?: string;
  kind?: 'text' | 'numeric' | 'url' | 'lines';
}

export function TextOption({ placeholder, kind = 'text', ...option }: TextOptionProps) {
  const { field, input } = useOption(option);
  const shared = { ...input, ...VERBATIM, placeholder, autoComplete: 'off' };
  return (
    <Field {...field}>
      {(control) =>
        kind === 'lines' ? (
          <textarea {...control} {...shared} rows={2} />
        ) : (
          <input {...control} {...shared} inputMode={kind} />
        )
      }
    </Field>
  );
}

interface NumberOptionProps {
  name: FieldName;
  /** The value that applies when the field is blank, or one value for each of several runs. */
  defaultValue: number | readonly number[];
  max?: number;
}

export function NumberOption({ name, defaultValue, max }: NumberOptionProps) {
  const hint = max === undefined ? undefined : `Up to ${formatNumber(max)}.`;
  return (
    <TextOption
      name={name}
      kind="numeric"
      placeholder={formatRange([defaultValue].flat())}
      hint={hint}
    />
  );
}

export function ChoiceOption({
  choices,
  ...option
}: OptionProps & { choices?: Record<string, string> }) {
  const { field, input } = useOption(option, (text) => BOOLEANS[text] ?? text);
  return (
    <Field {...field}>
      {(control) => (
        <select {...control} {...input}>
          {Object.entries(choices ?? CHOICES[option.name] ?? {}).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

interface CheckOptionProps extends Required<OptionProps> {
  /** The value to display when the field is blank. */
  defaultValue?: boolean;
}

export function CheckOption({ name, hint, defaultValue = false }: CheckOptionProps) {
  const { values, change } = use(FormContext);
  return (
    <Checkbox
      name={name}
      label={LABELS[name]}
      hint={hint}
      checked={values[name] === '' ? defaultValue : values[name] === true}
      onChange={(event) => change({ [name]: event.target.checked })}
    />
  );
}
