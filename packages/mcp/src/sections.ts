import type { Link } from '@mapmill/contracts';
import { getSectionPath, isInSection, listSections, type Section } from '@mapmill/results/sections';
import { decodeEscapes } from '@mapmill/urls';

/** A section with this share of its parent's pages is uninformative, so its children are listed. */
const DOMINANT_SHARE = 0.8;
const MAX_DEPTH = 5;

interface SectionCount {
  /** Such as `/docs/`, or `blog.example.com/2026/` on a host other than the site's. */
  section: string;
  count: number;
}

/** Returns the sections that contain at least two of `links`, by descending count. */
export async function summarizeSections(siteUrl: string, links: Link[]): Promise<SectionCount[]> {
  const host = getSiteHost(siteUrl);
  const otherHosts = (await listSections(links)).filter(({ path }) => path !== host);
  const summary: SectionCount[] = [];

  async function addSections(sections: Section[], total: number, depth: number): Promise<void> {
    for (const { path, count, hasSubsections } of sections.filter((item) => item.count > 1)) {
      const relativePath = path.startsWith(`${host}/`) ? path.slice(host.length) : path;
      summary.push({ section: `${decodeEscapes(relativePath)}/`, count });
      if (hasSubsections && count >= total * DOMINANT_SHARE && depth < MAX_DEPTH) {
        await addSections(await listSections(links, path), count, depth + 1);
      }
    }
  }
  await addSections([...(await listSections(links, host)), ...otherHosts], links.length, 1);
  return summary.sort((a, b) => b.count - a.count);
}

/** `section` is a URL, a path on the site's host, or a host with a path. */
export function createSectionFilter(siteUrl: string, section: string): (link: Link) => boolean {
  const url = /^https?:\/\//i.test(section) ? URL.parse(section)?.href : undefined;
  const path = section.replace(/^\/|\/$/g, '');
  const host = getSiteHost(siteUrl);
  const candidates = url ? [getSectionPath(url)] : [path ? `${host}/${path}` : host, path];
  return (link) => candidates.some((candidate) => isInSection(link.url, candidate));
}

function getSiteHost(siteUrl: string): string {
  return getSectionPath(new URL('/', siteUrl).href);
}
