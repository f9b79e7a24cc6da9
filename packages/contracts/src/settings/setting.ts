import * as z from 'zod';
import { validate } from '../validate.ts';

/** A setting: the name of its environment variable, and the schema that parses the value. */
export type Setting = readonly [variable: string, schema: z.ZodType];

export type SettingsOf<Table extends Record<string, Setting>> = {
  [Name in keyof Table]: z.output<Table[Name][1]>;
};

export function defineInteger(defaultValue: number, min: number, max = 2 ** 31 - 1) {
  return z
    .string()
    .regex(/^\d+$/, 'must be an integer')
    .transform(Number)
    .pipe(z.int().min(min).max(max))
    .default(defaultValue);
}

export function defineBoolean(defaultValue: boolean) {
  return z.stringbool({ error: 'must be true or false' }).default(defaultValue);
}

export function defineList(item: z.ZodType<string, string>) {
  return z
    .string()
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(item))
    .default([]);
}

export function defineJson<Schema extends z.ZodType>(schema: Schema) {
  return z
    .string()
    .transform((text, context): unknown => {
      try {
        return JSON.parse(text);
      } catch {
        // The parser's own message quotes the text, which may contain a password.
        context.addIssue({ code: 'custom', message: 'must be JSON' });
        return z.NEVER;
      }
    })
    .pipe(schema);
}

/** Parses the settings in `table`, or throws an error that names every invalid variable. */
export function readSettings<Table extends Record<string, Setting>>(
  table: Table,
  environment: Readonly<Record<string, string | undefined>>,
): SettingsOf<Table> {
  const settings = Object.entries(table);
  const schema = z.object(Object.fromEntries(settings.map(([, setting]) => setting)));
  // An empty variable is treated as unset, because Compose expands `${NAME:-}` to an empty string.
  const rawValues = settings.map(([, [variable]]) => [
    variable,
    environment[variable]?.trim() || undefined,
  ]);
  const values = validate(schema, Object.fromEntries(rawValues));
  return Object.fromEntries(
    settings.map(([name, [variable]]) => [name, values[variable]]),
  ) as SettingsOf<Table>;
}
