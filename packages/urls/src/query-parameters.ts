// Patterns for common query parameters. Each matches an entire name, case-insensitively. A pattern
// with `=` also constrains the value.

/** Identify the source of a visit. */
export const TRACKING = [
  '(?:utm|itm|pk|mtm|hsa|oly|matomo|piwik)_\\w*',
  '[gdf]b?clid|[gw]braid|gad_\\w+|gclsrc|msclkid|ys?clid|ttclid|twclid|li_fat_id|epik|srsltid',
  'igsh(?:id)?|mibextid|mc_[ce]id|mkt_tok|_ga|_gl|_hs\\w+|__hs\\w+|hsctatracking|_kx|vero_\\w+',
  '[ino]cid|(?:sc|rdt)_?cid|_openstat|elqtrack(?:id)?|wickedid|rb_clickid',
  'cmpid|campaign_?id|s_k?w?cid|ef_id|click_?id|irclickid|aff(?:iliate)?_?id|wt[._]mc(?:_id)?',
  'spm|trk|ref_|ref_src|refer+er|_pos|_sid|_ss|_psq|_fid|pr_(?:prod_strat|rec_p?id|ref_pid|seq)',
  // With digits, it may be the reference number of an item.
  'ref=[^\\d]*',
];

/** Carry a session ID instead of a cookie. */
export const SESSION = [
  '(?:php|j|asp)?sess(?:ion)?[_-]?id\\w*=(?!\\d{1,6}$).*',
  'phpsessid|jsessionid|cfid|cftoken|oscsid|zenid|xtcsid|modsid|force_sid',
  // With a short value, these are article IDs or search terms.
  'sid=(?:[a-z\\d,-]{20,}|(?=\\d*[a-f])[a-f\\d]{12,})',
  '(?:s|session)=[a-f\\d]{32}',
];

/** Identify an item, on any path. */
export const IDENTIFIERS = [
  '[a-z]{0,12}id|.+[_.-]id|id[_-].+|\\w*(?:uuid|guid)',
  'p|v|t|cat|category|tag|author|sku|ean|isbn|asin|no|nr|slug|title|variant',
  'item|product|article|post|story|news|topic|thread|doc|document|event|job|entry|node',
  'page=.*[^\\d].*',
];

/** Select a translation. */
export const LANGUAGES = ['lang(?:uage)?|lng|hl|locale|(?:use|set)lang'];

/** Select a different presentation of the same items. */
export const VIEWS = [
  // Order
  '(?:sort|order)(?:[_-]?(?:by|order|dir|direction|field|way))?|sorting|dir|direction',
  'product_list_\\w+|[co]=[a-z]',
  // Page number and size
  '(?:paged?|pg|pagina|seite|start|offset|skip|limitstart)=\\d*',
  '(?:page[_-]?(?:num(?:ber)?|no|nr|index|size)|[\\w-]+[_-]page|perpage|limit)=\\d*',
  // Filter
  'filters?(?:[._[%-].*)?|facets?(?:[._[%-].*)?|f(?:\\[|%5b).*|query_type_\\w+',
  'colou?r|size|brand|material|rating|availability|in_?stock|(?:m(?:in|ax)_?)?price(?:_\\w+)?',
  // Language and appearance
  ...LANGUAGES,
  'currency|highlight',
  '(?:view|display|layout|mode)=(?:grid|list|table|compact|all)',
];

/** Make the request change state, or return a tool instead of the page. */
export const ACTIONS = [
  '(?:log|sign)[_-]?(?:in|out|off)|returnto|returntoquery',
  'oldid|diff|veaction|printable|printview|print(?!=(?:0|false)$)|(?:format|output|view)=print|tmpl=component',
  'replytocom|share=[a-z-]+|like_comment|unsubscribe|delete|remove(?:_item)?',
  'add[_-]?to[_-]?(?:cart|basket|bag|wishlist|compare)',
  // A link with a CSRF token changes state.
  '_?wpnonce|nonce|sectok|sesskey|[cx]srf\\w*|_csrf\\w*|authenticity_token|form_key',
];

/** Select the operation of a script. */
export const VERBS = ['action|do|act|a|mode|task|op|cmd|route|controller'];

/** A wiki's page tools, which are recognised on any path. */
export const WIKI_TOOLS = [
  'action=(?:history|info|raw|purge|(?:un)?watch|(?:un)?protect|rollback|revert|recall|attachfile)',
  'do=(?:history|revisions|backlink|recent|index|media|(?:un)?subscribe|admin|resendpwd|revert)',
  '(?:do|action)=export_\\w+',
];

/** Request a feed instead of the page. */
export const FEEDS = ['feed|feedformat|(?:format|type|output|action|a)=(?:feed|rss2?|atom|opml)'];

/** Compiles a pattern that matches a `name=value` pair against any of `patterns`. */
export function compileParameterPattern(...patterns: string[][]): RegExp {
  const alternatives = patterns.flat().map((pattern) => `(?:${pattern})(?:=|$)`);
  return new RegExp(`^(?:${alternatives.join('|')})`, 'i');
}
