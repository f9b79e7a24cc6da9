import { UsageError } from '../failure.ts';
import type { RequestFlags } from './flags.ts';

/**
 * Returns the headers of `--header` and `--basic-auth`. They are parsed here because Commander
 * prints an invalid argument, which may contain a secret.
 */
export function parseHeaderFlags({ header = [], basicAuth }: RequestFlags): Record<string, string> {
  const headers = new Map<string, [name: string, value: string]>();
  for (const line of header) {
    const [, name, value = ''] = /^([^\s:]+)\s*:(.*)$/s.exec(line.trim()) ?? [];
    if (!name) throw new UsageError("--header must have the form 'Name: value'.");
    const key = name.toLowerCase();
    const values = [headers.get(key)?.[1], value.trim()].filter(Boolean);
    headers.set(key, [name, values.join(key === 'cookie' ? '; ' : ', ')]);
  }

  if (basicAuth !== undefined) {
    if (!basicAuth.includes(':')) {
      throw new UsageError('--basic-auth must have the form USER:PASSWORD.');
    }
    if (headers.has('authorization')) {
      throw new UsageError('--basic-auth cannot be combined with an Authorization --header.');
    }
    const encoded = Buffer.from(basicAuth).toString('base64');
    headers.set('authorization', ['Authorization', `Basic ${encoded}`]);
  }
  return Object.fromEntries(headers.values());
}
