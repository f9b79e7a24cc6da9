const IS_SOURCE = import.meta.url.endsWith('.ts');

/**
 * Locates a file that is opened at run time, such as a thread's entry point. `source` is its path
 * from `importer` in a checkout, and `bundle` its name in dist/, where the build puts it.
 */
export function resolveBundledFile(
  importer: string,
  paths: { source: string; bundle: string },
): URL {
  return new URL(IS_SOURCE ? paths.source : paths.bundle, importer);
}
