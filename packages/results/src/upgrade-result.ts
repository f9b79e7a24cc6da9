import {
  getSelection,
  isComplete,
  RESULT_SCHEMA_VERSION,
  type Coverage,
  type ResolvedMapOptions,
} from '@mapmill/contracts';
import {
  hasEntries,
  isSitemapWithPages,
  type Limitation,
  type MapMetadata,
} from './map-metadata.ts';

const VERSION_2_LIMITATIONS: Limitation[] = ['fewer_sources', 'text_only_fingerprints'];
const VERSION_1_LIMITATIONS: Limitation[] = [
  ...VERSION_2_LIMITATIONS,
  'feed_entries_unmarked',
  'queries_stripped',
  'rows_misparsed',
];

/**
 * Converts a stored result to the current schema. Call it once, on load. Behaviour of the original
 * version that a diff must allow for is recorded in `limitations`. `options` are those of the map,
 * if known. Data without `sitemap_details`, such as another tool's output, is returned unchanged.
 */
export function upgradeResult<Result extends MapMetadata>(
  stored: Result,
  options?: Partial<ResolvedMapOptions>,
): Result & MapMetadata {
  if (stored.schema_version !== undefined || !stored.sitemap_details) return stored;
  const upgraded = { ...stored, schema_version: RESULT_SCHEMA_VERSION };
  // Versions 1 (mapmill 0.1.0) and 2 wrote no `schema_version`. Version 1 had neither of these
  // fields, but a database migration added `coverage`, and a batch baseline added `selection`.
  if (stored.selection !== undefined && stored.coverage !== undefined) {
    return { ...upgraded, limitations: VERSION_2_LIMITATIONS };
  }

  const coverage = stored.coverage ?? inferCoverage(stored, options);
  return {
    ...upgraded,
    coverage,
    complete:
      stored.complete ??
      (stored.truncated === false && isComplete(coverage, stored.sitemap_details)),
    selection: stored.selection ?? (options && getSelection(options)),
    limitations: VERSION_1_LIMITATIONS,
  };
}

function inferCoverage(
  { sitemap_details: documents = [], page_status_code: status }: MapMetadata,
  { sitemapMode, sitemap }: Partial<ResolvedMapOptions> = {},
): Coverage | null {
  if (documents.some(isSitemapWithPages)) return 'sitemap';
  if (documents.some(hasEntries)) return 'feed';
  return status === 200 && sitemapMode !== 'only' && !sitemap ? 'page' : null;
}
