import { classifyLink } from './page-kinds.ts';
import {
  classifyQuery,
  splitQuery,
  stripTrackingParameters,
  stripViewParameters,
} from './queries.ts';

const FILE_NAME =
  /\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|txt|md|csv|tsv|json|ya?ml|ics|vcf|epub|zip|tar|t?gz|bz2|xz|7z|rar|exe|msi|dmg|pkg|deb|rpm|apk|iso|jar|whl|mp[34]|m4[av]|wav|ogg|mov|avi|webm|asc|sig)$/;
const PAGINATION = /\/(?:pages?|seite|pagina)[/_-]?\d+(?:\.html?)?\/?$/;
const TAXONOMY =
  /\/(?:(?:product|post|blog)[_-])?(?:tags?|tagged|categor(?:y|ies|ie|ia)|kategorie|schlagwort|labels?|authors?|autor|archives?(?=\/?$|\.))(?:\.\w+$|\/|$)/;
const DATE_ARCHIVE = /\/(?:19|20)\d\d(?:\/\d\d?){0,2}\/?$/;
const SEARCH =
  /\/(?:(?:catalog|site-?)?search(?:[_-]?results?)?|suche|recherche|buscar|genindex|py-modindex)(?:\.\w+$|\/|$)/;
const ACCOUNT =
  /\/(?:(?:my|mein|mon)[_-]?)?(?:account|konto|compte|profile|(?:shopping[_-]?)?cart|basket|bag|checkout|wishlist|warenkorb|kasse|panier|carrito|log[_-]?in|sign[_-]?(?:in|up)|register)(?:\.\w+$|\/|$)/;
const OMITTED_PATH = new RegExp(
  [FILE_NAME, PAGINATION, TAXONOMY, DATE_ARCHIVE, SEARCH, ACCOUNT]
    .map(({ source }) => source)
    .join('|'),
);
/** Search queries, and the archives of WordPress with plain permalinks. */
const OMITTED_PARAMETER = /^(?:s|q|query|search|keywords?|tags?|cat|author|m)=/i;

/** Whether a complete sitemap usually omits `url`, so that its absence is no evidence of a gap. */
export function isUsuallyOmitted(url: URL): boolean {
  if (classifyLink(url) !== 'page' || OMITTED_PATH.test(url.pathname.toLowerCase())) return true;
  const search = stripTrackingParameters(url.search);
  if (search === '') return false;
  if (splitQuery(search).some((parameter) => OMITTED_PARAMETER.test(parameter))) return true;
  // A query that identifies no item, or that also selects a view, is a variant of another URL.
  const hasViewParameter = stripViewParameters(search).length < splitQuery(search).length;
  return hasViewParameter || classifyQuery(url.pathname, search) !== 'names_page';
}
