import type { Link } from '@mapmill/contracts';
import { decodeEscapes } from '@mapmill/urls';
import punycode from 'punycode/punycode.js';

export type Searchable = Pick<Link, 'url' | 'title' | 'description'>;

const NEEDS_DECODING = /[%+]|xn--/;
/** A file extension, index file name or trailing slash, which does not identify the page. */
const PATH_SUFFIX = /(?:(?:\/index)?\.(?:[sx]?html?|php|aspx?|md)|\/)$/;

export function normalizeText(text: string): string {
  return text.normalize().toLowerCase();
}

/** The searchable fields of a link, percent-decoded and in lower case. */
export class LinkText {
  /** All fields and the raw URL, separated by NUL, which no search word contains. */
  readonly all: string;
  readonly title: string;
  readonly description: string;
  readonly #decodedUrl: string;

  constructor({ url, title, description }: Searchable) {
    this.all = url.toLowerCase();
    this.#decodedUrl = NEEDS_DECODING.test(this.all) ? normalizeText(decodeUrl(url)) : this.all;
    this.title = title ? normalizeText(title.replace(/\s+/g, ' ')) : '';
    this.description = description ? normalizeText(description.replace(/\s+/g, ' ')) : '';
    if (this.#decodedUrl !== this.all) this.all += `\0${this.#decodedUrl}`;
    if (title || description) this.all += `\0${this.title}\0${this.description}`;
  }

  /** `name` is the last path segment with any query. `parent` is the host and the directories. */
  splitUrl(): { parent: string; name: string } {
    const url = this.#decodedUrl;
    const start = url.indexOf('/') + 2;
    const end = PATH_SUFFIX.exec(url)?.index ?? url.length;
    const slash = url.lastIndexOf('/', end - 1);
    if (slash < start) return { parent: url.slice(start, end), name: '' };
    return { parent: url.slice(start, slash), name: url.slice(slash + 1, end) };
  }
}

function decodeUrl(url: string): string {
  const withHost = url.includes('xn--') ? url.replace(/(?<=\/\/)[^/:]+/, decodeHost) : url;
  return decodeEscapes(withHost.replace(/\?.*/, (query) => query.replaceAll('+', ' ')));
}

function decodeHost(host: string): string {
  try {
    return punycode.toUnicode(host);
  } catch {
    return host;
  }
}
