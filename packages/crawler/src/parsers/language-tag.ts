import { detach } from '../model/site-text.ts';

const LANGUAGE_TAG = /^[a-z]{2,3}(?:-[a-z\d]{1,8}){0,4}$/i;

/** The language tag in `text`. Returns undefined for `x-default`, a list or a placeholder. */
export function readLanguageTag(text = ''): string | undefined {
  const tag = text.trim().replaceAll('_', '-');
  return LANGUAGE_TAG.test(tag) ? detach(tag) : undefined;
}

/** The language common to all tags of one URL: `en` for `en-GB` and `en-US`. */
export function getCommonLanguage([first, ...others]: readonly string[]): string | undefined {
  const getPrimarySubtag = (tag: string) => tag.toLowerCase().split('-', 1)[0];
  if (first === undefined || others.every((tag) => tag === first)) return first;
  return others.every((tag) => getPrimarySubtag(tag) === getPrimarySubtag(first))
    ? getPrimarySubtag(first)
    : undefined;
}
