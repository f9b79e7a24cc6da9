import type { Advice } from '@mapmill/results/advice';

/** The flag of each option that advice can name. Other options are set with `--config`. */
const FLAGS: Record<string, string> = {
  limit: '--limit',
  timeout: '--deadline',
  search: '--search',
  includePaths: '--include',
  excludePaths: '--exclude',
  language: '--language',
  followLinks: '--follow-links',
  maxDepth: '--depth',
  maxPages: '--max-pages',
  browserMode: '--browser-mode',
};

/** Returns the remedy with each option replaced by its flag. */
export function formatRemedy({ remedy }: Advice): string {
  return remedy.replace(
    /`(\w+)(?:: ("?(\w+)"?))?`/g,
    (_match, name: string, json?: string, value?: string) => {
      const flag = FLAGS[name];
      if (flag) return value ? `${flag} ${value}` : flag;
      return json ? `--config '{"${name}":${json}}'` : `${name} in --config`;
    },
  );
}
