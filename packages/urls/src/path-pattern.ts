import { RE2JS } from 're2js';
import { createValidationError } from '@mapmill/contracts';
import { decodeEscapes } from './escapes.ts';

/**
 * Compiles `includePaths` or `excludePaths` into one predicate that runs in linear time. A pattern may
 * match the percent-encoded or the decoded path. This module has
 * an entry point of its own so that a map without patterns never loads the engine.
 */
export function compilePathPatterns(
  patterns: readonly string[],
  field: string,
): (path: string) => boolean {
  const compiled = patterns.map((pattern, index) => {
    try {
      return RE2JS.compile(pattern);
    } catch (error) {
      const cause = error instanceof Error ? error.message : String(error);
      const message = `must be an RE2 regular expression (${cause.slice(0, 200)})`;
      throw createValidationError([{ field: `${field}.${index}`, message }]);
    }
  });
  const matches = (path: string): boolean => compiled.some((expression) => expression.test(path));
  return (path) => matches(path) || (path.includes('%') && matches(decodeEscapes(path)));
}
