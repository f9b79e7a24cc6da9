import { ADD_TO_CART, DELETE, SIGN_IN, SIGN_OUT } from './action-words.ts';
import { stripSessionId } from './page-key.ts';
import { splitQuery } from './queries.ts';
import { ACTIONS, FEEDS, VERBS, WIKI_TOOLS, compileParameterPattern } from './query-parameters.ts';

/** The kind of a link's target, inferred from its URL. Documents such as PDFs are pages. */
export type LinkKind = 'page' | 'asset' | 'feed' | 'sitemap' | 'action';

type UrlParts = Pick<URL, 'pathname' | 'search'>;

const ASSET =
  /\.(?:a?png|jpe?g|gif|webp|avif|svgz?|ico|bmp|tiff?|heic|jxl|css|[cm]?js|woff2?|[to]tf)$/;
/** DokuWiki serves files, and pages that only frame an image, through these scripts. */
const MEDIA_SCRIPT = /\/lib\/exe\/(?:fetch|detail)\.php$/;
/** The copies of its source files that Sphinx publishes. */
const GENERATED_SOURCE = /\/_sources\/.+\.(?:txt|rst|md|ipynb)$/;
const SITEMAP = /site[_-]?map[^/]{0,200}\.(?:xml|txt)(?:\.gz)?$|\.xml\.gz$/;
const FEED =
  /\.(?:xml|rss|atom|rdf)$|\/(?:feed|rss2?)(?:\.php|\.json|\/(?:atom|rss2?|rdf))?\/?$|^\/feeds\/[^?]*\/default\/?$/;
/** The last segment names a subject, as in /tags/node.js, /products/feed and /File:Lamp.png. */
const SUBJECT_PATH =
  /\/(?:wiki|tags?|topics?|category|packages?|products?)\/[^/]+\/?$|\/file(?::|%3a)[^/]+$/;
/** Documentation describes actions, as in /docs/cli/login, but does not perform them. */
const DOCUMENTATION_PATH =
  /^(?!.*\.php$).*\/(?:docs?|documentation|reference|manual|man|guides?|tutorials?|help|kb|learn|library|commands?|cli|components|examples)\/|.\/[^/]*\.html$/;

const CHANGE = `${SIGN_OUT}|unsubscribe|${ADD_TO_CART}`;
const TOOL = `${DELETE}|edit|print|reply|diff|revisions|history`;

const MUTATING_PATH = new RegExp(
  `/(?:(?:\\w+-)?(?:${SIGN_OUT})|${CHANGE}|(?:cart|basket|wishlist)/(?:add|change|clear|update))(?:\\.\\w+)?(?:/|$)`,
);
const TOOL_PATH = new RegExp(
  [
    `/(?:wp-)?(?:${SIGN_IN})(?:\\.\\w+)?/?$`,
    `/(?:accounts?|auth|users?|customer)/(?:(?:${SIGN_IN})/|(?:password|create)(?:/|$))`,
    `/(?:new)?(?:edit|print|reply)(?:page|post|thread|view)?\\.(?:php|aspx?|cgi|action)$`,
    '/wiki/[^/]+/_(?:edit|history)$|/threads/[^/]+/reply$',
    '/wp-admin(?:/|$)',
    '[^/]/edit/?$',
    // Next to a record ID that is not a date: /node/12/print, but not /history/1914.
    `(?<!/\\d{4}(?:/\\d\\d)?)/(?!\\d{4}/)\\d+/(?:${TOOL})(?:/|$)`,
    `/(?:${DELETE}|edit|print|reply)/(?:node/)?\\d+(?:/|$)`,
  ].join('|'),
);
const ACTION_VERB = new RegExp(
  `(?:^|[./_-]|%2f)(?:${CHANGE}|${DELETE}|${SIGN_IN}|edit|print(?:page)?|reply|diff|buy_now)$|^(?:add|vote|quote|post|submit)(?:_product)?$`,
);
const SIGNS_IN_OR_OUT = new RegExp(`^(?:${SIGN_IN}|${SIGN_OUT})$`);
/** MediaWiki's special pages that perform an action or refer to another page. */
const SPECIAL_PAGE =
  /(?:\/|title=)special(?::|%3a)(?:user(?:login|logout)|createaccount|my|change|remove|reset|password|preferences|random|[^&/]*(?:\/|%2f|&))/;
const WIKI = /wiki(?:\/|\.\w+\?)|doku\.php|[?&]title=/;

const ACTION_PARAMETER = compileParameterPattern(ACTIONS, WIKI_TOOLS);
const VERB_PARAMETER = compileParameterPattern(VERBS);
const FEED_PARAMETER = compileParameterPattern(FEEDS);

export function classifyLink({ pathname, search }: UrlParts): LinkKind {
  const path = stripSessionId(pathname).toLowerCase();
  const query = search.toLowerCase();
  const parameters = splitQuery(query);
  if (GENERATED_SOURCE.test(path)) return 'asset';
  if (SITEMAP.test(path) || /[?&](?:sitemap=|do=sitemap)/.test(query)) return 'sitemap';
  if (parameters.some((parameter) => FEED_PARAMETER.test(parameter))) return 'feed';
  if (parameters.some((parameter) => isAction(parameter, path + query))) return 'action';
  if (SPECIAL_PAGE.test(path + query)) return 'action';
  if (MEDIA_SCRIPT.test(path))
    return parameters.some((each) => ASSET.test(each)) ? 'asset' : 'page';
  const kind = classifyPath(path);
  return kind === 'page' || SUBJECT_PATH.test(path) ? 'page' : kind;
}

function classifyPath(path: string): LinkKind {
  if (ASSET.test(path)) return 'asset';
  if (FEED.test(path) && (/\.\w+$/.test(path) || !DOCUMENTATION_PATH.test(path))) return 'feed';
  const isActionPath = MUTATING_PATH.test(path) || TOOL_PATH.test(path);
  return isActionPath && !DOCUMENTATION_PATH.test(path) ? 'action' : 'page';
}

function isAction(parameter: string, pathAndQuery: string): boolean {
  if (ACTION_PARAMETER.test(parameter)) return true;
  const [name, value = ''] = parameter.split('=', 2);
  // Outside a wiki, these parameters may identify an ordinary page or a product revision.
  if (name === 'rev') return WIKI.test(pathAndQuery) || /^\d{9,}$/.test(value);
  if ((name === 'action' || name === 'do') && WIKI.test(pathAndQuery)) {
    return !/^(?:view|show|browse)$/.test(value);
  }
  // These parameters select a page, so only sign-in and sign-out are actions: ?page=print may be a
  // service.
  if (/^(?:page|view|main_page)$/.test(name ?? '')) return SIGNS_IN_OR_OUT.test(value);
  return VERB_PARAMETER.test(parameter) && ACTION_VERB.test(value);
}
