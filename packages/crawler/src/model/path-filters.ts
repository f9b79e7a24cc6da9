import type { ResolvedMapOptions } from '@mapmill/contracts';
import { createDirectoryMatcher } from '@mapmill/urls';

export type PathFilter = (path: string) => boolean;

interface PathPatterns {
  isIncluded?: PathFilter | undefined;
  isExcluded?: PathFilter | undefined;
}

/** A filter is undefined if it would accept every path. */
export interface PathFilters {
  canFetch: PathFilter | undefined;
  canList: PathFilter | undefined;
}

/** Compiles `includePaths` and `excludePaths`. Throws `INVALID_ATTRIBUTES` for a bad pattern. */
export async function compilePatterns(options: ResolvedMapOptions): Promise<PathPatterns> {
  if (options.includePaths.length + options.excludePaths.length === 0) return {};
  const { compilePathPatterns } = await import('@mapmill/urls/path-pattern');
  const compile = (field: 'includePaths' | 'excludePaths'): PathFilter | undefined =>
    options[field].length > 0 ? compilePathPatterns(options[field], field) : undefined;
  return { isIncluded: compile('includePaths'), isExcluded: compile('excludePaths') };
}

export function createPathFilters(
  { isIncluded, isExcluded }: PathPatterns,
  onlyDirectory: string | undefined,
): PathFilters {
  const canFetch = combineFilters(
    onlyDirectory ? createDirectoryMatcher(onlyDirectory) : undefined,
    isExcluded && ((path) => !isExcluded(path)),
  );
  return { canFetch, canList: combineFilters(canFetch, isIncluded) };
}

function combineFilters(a?: PathFilter, b?: PathFilter): PathFilter | undefined {
  return a && b ? (path) => a(path) && b(path) : (a ?? b);
}
