import { CronExpressionParser } from 'cron-parser';

const FIELD_NAMES = ['minute', 'hour', 'dayOfMonth', 'month', 'dayOfWeek'] as const;

type FieldName = (typeof FIELD_NAMES)[number];

/**
 * Rewrites the crontab syntax that cron-parser rejects: `@midnight`, a weekday range that ends on
 * Sunday, and a list with overlapping items such as `0,7`.
 */
export function normalizeCron(cron: string): string {
  if (cron.startsWith('@')) return cron.toLowerCase().replace(/^@midnight$/, '@daily');
  const fields = cron.split(/\s+/);
  return FIELD_NAMES.map((name, index) => normalizeField(name, fields[index] ?? '')).join(' ');
}

function normalizeField(name: FieldName, field: string): string {
  const items = field.split(',').map((item) => {
    return name === 'dayOfWeek' ? item.replace(/^(?!sun|0)(\w+)-(?:sun|0)\b/i, '$1-7') : item;
  });
  // `H` and `#` do not reduce to a list of values.
  if (items.length === 1 || /(?<!t)h|#/i.test(field)) return items.join(',');
  return [...new Set(items.flatMap((item) => expandItem(name, item)))].join(',');
}

function expandItem(name: FieldName, item: string): (number | string)[] {
  const cron = FIELD_NAMES.map((other) => (other === name ? item : '*')).join(' ');
  const { values } = CronExpressionParser.parse(cron).fields[name];
  return values.map((value) => (name === 'dayOfWeek' && value === 7 ? 0 : value));
}
