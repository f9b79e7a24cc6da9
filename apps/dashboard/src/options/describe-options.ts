import type { RunConfig } from '@mapmill/contracts';
import { formatNumber } from '../text/numbers.ts';
import {
  BLANK_FORM,
  FIELD_NAMES,
  toFormValues,
  NUMBER_FIELDS,
  type FieldName,
} from './form-values.ts';
import { CHOICES, LABELS } from './labels.ts';

/** Returns labels and values for `limit` and for every option that differs from its default. */
export function describeOptions(config: RunConfig, defaults: RunConfig): [string, string][] {
  const form = { ...toFormValues(config, defaults), limit: String(config.limit) };
  return FIELD_NAMES.filter((name) => form[name] !== BLANK_FORM[name]).map((name) => [
    LABELS[name],
    describeValue(name, form[name]),
  ]);
}

function describeValue(name: FieldName, value: string | boolean): string {
  const choice = CHOICES[name]?.[String(value)];
  if (choice) return choice;
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  return NUMBER_FIELDS.includes(name) ? formatNumber(Number(value)) : value;
}
