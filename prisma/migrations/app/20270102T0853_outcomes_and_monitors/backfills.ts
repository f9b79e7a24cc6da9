// What version 0.1.0 stored, brought up to date. Prisma's query builder cannot express these, and a
// migration must not change with the application, so `selectionOf`, `coverageOf` and `outcomeOf` are
// repeated here as they stood. test/upgrade checks that they agree.
import { rawSql } from '@prisma/orm-postgres/migration';

function backfill(id: string, label: string, sql: string) {
  return rawSql({
    id: `backfill.${id}`,
    label,
    operationClass: 'data',
    target: { id: 'postgres' },
    precheck: [],
    execute: [{ description: label, sql }],
    postcheck: [],
  });
}

// Sites send NUL and lone surrogates, which a json column stores but no JSON operator reads.
const readable = (column: string): string =>
  String.raw`regexp_replace(${column}::text, '\\u(0000|d[89a-f]..)', '\\ufffd', 'gi')`;

const unlessDefault = (option: string, fallback: string): string =>
  `'${option}', nullif(config::jsonb -> '${option}', '${fallback}')`;

const asSet = (option: string): string => `'${option}', (
  SELECT jsonb_agg(DISTINCT item COLLATE "C" ORDER BY item COLLATE "C")
  FROM json_array_elements_text(config -> '${option}') AS item
)`;

const SELECTION = `jsonb_strip_nulls(jsonb_build_object(
  'search', config -> 'search',
  'searchMode', CASE WHEN config ->> 'search' <> '' THEN nullif(config ->> 'searchMode', 'words') END,
  'sitemap', config -> 'sitemap',
  'modifiedSince', config -> 'modifiedSince',
  ${unlessDefault('includeSubdomains', 'true')},
  ${unlessDefault('ignoreQueryParameters', 'true')},
  ${unlessDefault('sitemapMode', '"include"')},
  ${unlessDefault('filterByPath', 'false')},
  ${unlessDefault('respectRobotsTxt', 'false')},
  ${asSet('includePaths')},
  ${asSet('excludePaths')}
))`;

export const backfills = [
  backfill(
    'results',
    'Say of each result what it rests on, and whether it is complete',
    `WITH judged AS (
      SELECT id, result, coverage,
        coverage IS NOT DISTINCT FROM 'sitemap' AND NOT (result -> 'truncated')::bool AND NOT lacks_child AS complete
      FROM runs, CAST(${readable('summary')} AS jsonb) AS result, LATERAL (
        WITH documents AS (
          SELECT * FROM jsonb_to_recordset(${readable('details')}::jsonb -> 'sitemap_details')
            AS documents (url text, parent text, format text, entries bigint, outcome text)
        )
        SELECT
          coalesce(
            (SELECT CASE bool_and(format IN ('rss', 'rdf', 'atom') IS TRUE) WHEN true THEN 'feed' WHEN false THEN 'sitemap' END
             FROM documents WHERE format IS DISTINCT FROM 'index' AND entries > 0 AND outcome IN ('read', 'partial')),
            CASE WHEN (result ->> 'page_status_code')::int BETWEEN 200 AND 299
              AND config ->> 'sitemapMode' <> 'only' AND config -> 'sitemap' IS NULL THEN 'page' END
          ) AS coverage,
          EXISTS (
            SELECT FROM documents WHERE outcome NOT IN ('read', 'duplicate')
              AND parent IN (SELECT url FROM documents WHERE format = 'index')
          ) AS lacks_child
      ) AS read
      WHERE status = 'completed'
    )
    UPDATE runs SET
      complete = judged.complete,
      link_count = (result -> 'total')::int,
      summary = (
        left(summary::text, -1) || ',"complete":' || judged.complete
          || ',"coverage":' || coalesce(to_json(coverage)::text, 'null') || '}'
      )::json,
      outcome = CASE
        WHEN (result -> 'total')::int = 0 THEN 'empty'
        WHEN (result -> 'truncated')::bool THEN 'truncated'
        WHEN judged.complete THEN 'ok'
        ELSE 'partial'
      END,
      details = CASE WHEN octet_length(details::text) <= 131072 THEN details END,
      large_details = CASE WHEN octet_length(details::text) > 131072 THEN details::text END
    FROM judged WHERE runs.id = judged.id`,
  ),
  backfill(
    'runs',
    'Match runs by the options that choose URLs, and number those of a batch',
    `UPDATE runs SET
      request_hash = encode(sha256(convert_to(workspace_id || ${SELECTION}::text || url, 'UTF8')), 'base64'),
      outcome = CASE WHEN status IN ('failed', 'cancelled') THEN status ELSE outcome END,
      batch_index = CASE WHEN batch_id IS NOT NULL THEN numbered.index END
    FROM (
      SELECT id, row_number() OVER (PARTITION BY batch_id ORDER BY position) - 1 AS index FROM runs
    ) AS numbered
    WHERE runs.id = numbered.id`,
  ),
  backfill(
    'batches',
    "Give each batch its runs' options",
    `UPDATE batches SET config = (SELECT config FROM runs WHERE batch_id = batches.id LIMIT 1)`,
  ),
  backfill(
    'ledger',
    'Name the site in the ledger',
    `UPDATE ledger SET url = runs.url FROM runs WHERE runs.id = run_id`,
  ),
  backfill(
    'keys',
    'Mark the keys that a new MAPMILL_BOOTSTRAP_KEY revoked',
    `UPDATE api_keys AS earlier SET replaced = true
    WHERE from_setting AND EXISTS (
      SELECT FROM api_keys AS later WHERE later.from_setting AND later.id <> earlier.id
        AND later.created_at BETWEEN earlier.revoked_at - interval '5 seconds'
          AND earlier.revoked_at + interval '5 seconds'
    )`,
  ),
];
