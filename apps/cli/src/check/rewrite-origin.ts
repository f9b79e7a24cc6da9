import { getSiteHost, tryParseSeed } from '@mapmill/contracts';
import { UsageError } from '../failure.ts';
import type { InputRow } from './read-input.ts';

export interface OriginRewrite {
  from: URL;
  to: URL;
}

export interface RewrittenRow extends InputRow {
  /** The URL in the input, if `url` was rewritten. */
  original_url?: string;
}

/** Parses one `--rewrite-origin`. The message omits the value, which may contain credentials. */
export function parseRewrite(text: string): OriginRewrite {
  const [from, to, ...rest] = text.split('=').map((side) => {
    const seed = tryParseSeed(side);
    return 'url' in seed && seed.url.href === `${seed.url.origin}/` ? seed.url : undefined;
  });
  if (from && to && rest.length === 0) return { from, to };
  throw new UsageError(
    '--rewrite-origin must be OLD=NEW, two origins without a path or credentials, such as https://example.com=http://localhost:3000.',
  );
}

/**
 * Moves each row to the `to` of its origin's rewrite or, without one, of its site's. Otherwise the
 * `http:` and `www.` variants in an old list would be checked against the old site.
 */
export function rewriteOrigins(rows: InputRow[], rewrites: OriginRewrite[]): RewrittenRow[] {
  if (rewrites.length === 0) return rows;
  const unused = new Set(rewrites);
  const rewritten = rows.map((row): RewrittenRow => {
    const seed = tryParseSeed(row.url);
    if (row.error || 'problem' in seed) return row;
    const { origin, pathname, search, hash } = seed.url;
    const rewrite =
      rewrites.find(({ from }) => from.origin === origin) ??
      rewrites.find(({ from }) => getSiteHost(from) === getSiteHost(seed.url));
    if (!rewrite) return row;
    unused.delete(rewrite);
    return { ...row, url: rewrite.to.origin + pathname + search + hash, original_url: row.url };
  });
  // A misspelt origin would check the old site, and pass.
  const [misspelt] = unused;
  if (!misspelt) return rewritten;
  throw new UsageError(`--rewrite-origin: no URL in the list is on ${misspelt.from.origin}.`);
}
