import type { Link } from '@mapmill/contracts';
import type { MapMetadata } from '../map-metadata.ts';

/** A page of the previous map, and its state in the current map. */
export interface PreviousPage {
  link: Link;
  /** The page's `source` in the current map, or undefined if it is absent. */
  currentSource: Link['source'] | undefined;
}

export interface Comparison {
  previous: MapMetadata;
  current: MapMetadata;
  /** In the order of the previous map. */
  pages: PreviousPage[];
  getKey: (url: string) => string;
  /** The current map is of the same site on another host, which has its own sitemaps. */
  isMigration: boolean;
}
