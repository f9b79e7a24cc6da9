import type { Link } from '@mapmill/contracts';
import { decodeEscapes, getPageKey } from '@mapmill/urls';

type HasUrl = Pick<Link, 'url'>;
type ForEach = (links: readonly HasUrl[], visit: (link: HasUrl) => void) => Promise<void> | void;

/** A host, or a path prefix that has child pages. */
export interface Section {
  /** Such as "example.com/docs/api". */
  path: string;
  name: string;
  /** Number of URLs equal to or below `path`. */
  count: number;
  hasSubsections: boolean;
}

/** Returns the page key of `url` without its query and fragment, such as "example.com/docs/api". */
export function getSectionPath(url: string): string {
  const key = getPageKey(url);
  const end = key.search(/\/?[?#]/);
  return end === -1 ? key : key.slice(0, end);
}

/** Whether `url` is equal to or below `sectionPath`, which may be percent-encoded or decoded. */
export function isInSection(url: string, sectionPath: string): boolean {
  return `${decodeEscapes(getSectionPath(url))}/`.startsWith(`${decodeEscapes(sectionPath)}/`);
}

/**
 * Lists the direct children of `parent` by descending count, or the hosts if `parent` is undefined.
 * A browser passes a `forEach` that yields to the event loop.
 */
export async function listSections(
  links: readonly HasUrl[],
  parent?: string,
  forEach: ForEach = (items, visit) => items.forEach(visit),
): Promise<Section[]> {
  const prefix = parent === undefined ? '' : `${parent}/`;
  const sections = new Map<string, Section>();
  const visitSegments = (visit: (segments: string[]) => void) =>
    forEach(links, ({ url }) => {
      const path = getSectionPath(url);
      if (path.startsWith(prefix)) visit(path.slice(prefix.length).split('/', 3));
    });

  // Two passes avoid allocating a `Section` for every leaf page of a flat site.
  await visitSegments(([name = '', child, grandchild]) => {
    if (child === undefined && parent !== undefined) return;
    const section = sections.get(name) ?? {
      path: prefix + name,
      name,
      count: 0,
      hasSubsections: false,
    };
    section.hasSubsections ||= grandchild !== undefined;
    sections.set(name, section);
  });
  await visitSegments(([name = '']) => {
    const section = sections.get(name);
    if (section) section.count++;
  });
  return [...sections.values()].sort((a, b) => b.count - a.count);
}
