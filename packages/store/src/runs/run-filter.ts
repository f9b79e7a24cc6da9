import { parseSeed, tryParseSeed, stripWww, type RunFilter } from '@mapmill/contracts';
import { and, optionalFilters, or } from '@prisma/orm-postgres/orm-client';
import type { Database } from '../database/connect.ts';
import { buildCurrentRunFilter } from './current-runs.ts';

const ID_PREFIX = /^[\da-f]{8}[\da-f-]{0,28}$/i;

/** The workspace's runs that pass every filter. */
export function filterRuns(db: Database, workspaceId: string, filter: RunFilter) {
  const { type = 'map', status, outcome, q, url, batch_id: batchId } = filter;
  return db.orm.public.Run.where({ workspaceId })
    .with(optionalFilters({ status }))
    .with((runs) => type !== 'map' && runs.where((run) => run.id.in([])))
    .with((runs) => batchId && runs.where(buildCurrentRunFilter(db, batchId)))
    .with((runs) => outcome && runs.where((run) => run.outcome.in(outcome)))
    .with((runs) => url && runs.where((run) => run.url.in(listUrlVariants(parseSeed(url).url))))
    .with(
      (runs) =>
        q &&
        runs.where((run) => {
          const byId = ID_PREFIX.test(q)
            ? [and(run.id.gte(padId(q, '0')), run.id.lte(padId(q, 'f')))]
            : [];
          const byUrl = listSearchTerms(q).map((term) => run.url.ilike(buildContainsPattern(term)));
          return or(run.seed.ilike(buildContainsPattern(q)), ...byUrl, ...byId);
        }),
    );
}

/** The URL with either scheme, with and without `www.` and a trailing slash. */
function listUrlVariants({ host, pathname, search }: URL): string[] {
  const path = pathname.replace(/\/$/, '');
  return ['http://', 'https://', 'http://www.', 'https://www.'].flatMap((prefix) =>
    [path, `${path}/`].map((pathVariant) => prefix + stripWww(host) + pathVariant + search),
  );
}

/** The forms that a search text may have in a stored URL, which is in ASCII. */
function listSearchTerms(text: string): string[] {
  const terms = new Set([text, encodeURI(text)]);
  const seed = tryParseSeed(text);
  if ('url' in seed && /[.:]/.test(text)) {
    const { host, pathname, search } = seed.url;
    terms.add(stripWww(host) + (search ? pathname + search : pathname.replace(/\/$/, '')));
  }
  return [...terms];
}

function buildContainsPattern(text: string): string {
  return `%${text.replace(/[\\%_]/g, '\\$&')}%`;
}

/** The UUID that starts with `prefix` and is padded with `digit`. */
function padId(prefix: string, digit: string): string {
  const digits = prefix.toLowerCase().replaceAll('-', '').padEnd(32, digit);
  return digits.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}
