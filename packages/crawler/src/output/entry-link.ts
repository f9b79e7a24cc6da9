import type { Link } from '@mapmill/contracts';
import { CHANGE_FREQUENCIES, type Entry } from '../model/entry.ts';
import { FollowedEntry } from '../model/entry-batch.ts';
import { parseLastmod } from '../model/lastmod.ts';
import { cleanText } from '../model/site-text.ts';

const MAX_TITLE_LENGTH = 300;
const MAX_LANGUAGE_LENGTH = 35;

/** Converts an entry to a link. An invalid field is omitted. */
export function toLink(url: string, source: Link['source'], entry: Entry): Link {
  // V8 would eventually allocate a full literal in its old generation: see `Entry`.
  const link = {} as Link;
  link.url = url;
  link.source = source;
  addLabels(link, entry);
  const lastmod = entry.lastmod && parseLastmod(entry.lastmod);
  if (lastmod) link.lastmod = lastmod;
  const changefreq =
    entry.changefreq &&
    (findFrequency(entry.changefreq) ?? findFrequency(entry.changefreq.toLowerCase()));
  if (changefreq) link.changefreq = changefreq;
  if (entry.priority) {
    const priority = Number(entry.priority.replace(',', '.'));
    if (priority >= 0 && priority <= 1) link.priority = priority;
  }
  if (entry instanceof FollowedEntry) {
    link.depth = entry.depth;
    if (entry.foundOn) link.found_on = entry.foundOn;
  }
  return link;
}

/** Sets the link's `title` and `lang`, unless it has them. */
export function addLabels(link: Link, { title, lang }: Pick<Entry, 'title' | 'lang'>): void {
  const cleanTitle = title && !link.title && cleanText(title, MAX_TITLE_LENGTH);
  if (cleanTitle) link.title = cleanTitle;
  if (lang) link.lang ??= cleanText(lang, MAX_LANGUAGE_LENGTH);
}

/** Returns the shared constant, which unlike `text` does not keep the document alive. */
function findFrequency(text: string): string | undefined {
  return CHANGE_FREQUENCIES[CHANGE_FREQUENCIES.indexOf(text)];
}
