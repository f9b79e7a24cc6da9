import { isSameSite, parseWebUrl, stripFragment } from '@mapmill/urls';
import { createEntries, createSource, InventoryError, type InventoryReader } from './reader.ts';

const FILE_NAME = /(?:^|\/)llms\.txt(?:[?#]|$)/;
/** `[title](href "tooltip")`, but not an image. An href may contain balanced parentheses. */
const MARKDOWN_LINK =
  /(?<!!)\[([^[\]\n]{0,500})\]\(<?((?:[^\s()<>]|\([^\s()]{0,200}\)){1,2048})>?(?: "[^"\n]{0,500}")?\)/g;

export const llmsTxt: InventoryReader = {
  // Its author selects the pages.
  isExhaustive: false,

  detect({ links, assets, base, url }) {
    const file = [...links.map(({ loc }) => loc), ...assets]
      .filter((href) => FILE_NAME.test(href))
      .map((href) => parseWebUrl(href, base))
      .find((candidate) => candidate && isSameSite(candidate, url));
    return file && createSource('llms.txt', new URL('.', file), stripFragment(file.href));
  },

  parse(_source, { url, body }) {
    const text = body.toString();
    if (/^\s*<(?:!doctype|html)/i.test(text)) throw new InventoryError('it is HTML, not Markdown');
    const links = text
      .matchAll(MARKDOWN_LINK)
      .map(([, title, href = '']) => [href, title] as const)
      .filter(([href]) => !href.startsWith('#'));
    return { entries: createEntries(links, url), next: [] };
  },
};
