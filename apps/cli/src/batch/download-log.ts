import { appendFileSync, readFileSync } from 'node:fs';
import type { MapCallOptions } from '@mapmill/crawler';
import { getSiteFilePath, type BatchDirectory } from './directory.ts';

export interface SiteDownloadLog extends Disposable {
  /** Makes a map revalidate the site's stored downloads, and write a new log. */
  options: Pick<MapCallOptions, 'checkpoint' | 'revalidate'>;
  /** Replaces the stored log with the new one. Without this call, disposal discards the new one. */
  commit(isComplete: boolean): void;
}

/** Opens the log with which the next refresh of `site` makes conditional requests. */
export function openDownloadLog(directory: BatchDirectory, site: string): SiteDownloadLog {
  const file = getSiteFilePath('downloads', site).replace(/json$/, 'log');
  const hasPrevious = directory.has(file);
  let draft: string | undefined;
  return {
    options: {
      revalidate: hasPrevious ? { chunks: [readFileSync(directory.path(file))] } : undefined,
      checkpoint: {
        chunks: [],
        async append(chunk) {
          appendFileSync(directory.path((draft ??= directory.createTemporaryPath())), chunk);
        },
      },
    },
    commit(isComplete) {
      // After an outage, the previous log has more validators than the new one.
      if (!draft || (hasPrevious && !isComplete)) return;
      directory.move(draft, file);
      draft = undefined;
    },
    [Symbol.dispose]() {
      if (draft) directory.remove(draft);
    },
  };
}
