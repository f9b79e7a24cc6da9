import type { IncomingHttpHeaders } from 'node:http';

const SEARCHED_LENGTH = 64 * 1024;
const SCRIPTS_AND_TAGS = /<script\b[^]*?(?:<\/script|$)|<[^<>]*>/gi;

/** These match an entire title or heading, so "Access denied: a memoir" is not a bot check. */
const TITLES = [
  'access denied',
  'access to this page has been denied',
  'are you (?:a )?(?:human|robot)',
  'attention required! \\| cloudflare',
  'attention required',
  '(?:ro)?bot (?:check|verification)',
  'captcha(?: challenge| verification)?',
  'checking your browser(?: before [^<]{0,100})?',
  'client challenge',
  'ddos-guard',
  'human verification',
  'just a moment',
  'making sure you\\S{1,8}re not a bot',
  'one moment, please',
  'pardon our interruption',
  'radware (?:bot manager )?captcha(?: page)?',
  'request rejected',
  'robot challenge screen',
  'security check(?: required)?',
  'sucuri website firewall[^<]{0,100}',
  'vercel security checkpoint',
  '(?:please )?(?:verify|verifying|confirm|prove) (?:that )?you(?: are|\\S{1,8}re) (?:(?:a )?human|not a (?:ro)?bot)',
];

/** Markup specific to each vendor's interstitial. Ordinary pages load the vendors' sensors too. */
const MARKUP = {
  akamai: /sec-if-cpt-container|\/_sec\/cp_challenge\/|[?&]bm-verify=/,
  anubis: /anubis_challenge|\/\.within\.website\/x\/cmd\/anubis\//,
  aws: /gokuProps|AwsWafIntegration\.(?:checkForceRefresh|saveReferrer)/,
  cloudflare: /_cf_chl_opt|cf-browser-verification/,
  dataDome: /captcha-delivery\.com/,
  ddosGuard: /\/ddos-guard\/js-challenge/,
  imperva: /_Incapsula_Resource\?(?:SWUDNSAI|CWUDNSAI)/,
  perimeterX: /px-captcha/,
  siteGround: /\/\.well-known\/sgcaptcha/,
  sucuri: /sucuri_cloudproxy_js/,
};

const TITLE = new RegExp(`<(title|h1)[^<>]*>\\s*(?:${TITLES.join('|')})[\\s.…!?]*</\\1`, 'i');

/** A CAPTCHA widget, image or frame. The script of a vendor is not one: any page may load it. */
const CAPTCHA_TAG =
  /^<(?!script|link|meta|a\b|html|body)[^]*(?:captcha|cf-turnstile|altcha|data-sitekey|challenges\.cloudflare\.com|arkoselabs\.com|geetest)/i;
/** A menu, or a form field other than a hidden one, a button or the response to the CAPTCHA. */
const CONTENT_TAG =
  /^<(?:nav\b|(?:input|textarea|select)\b(?![^]*(?:captcha|\btype=["']?(?:hidden|submit|button|image|checkbox)|\bname=["']?(?:code|answer|solution)\b)))/i;

/** Whether a CAPTCHA is the only content of a page that has little text and no menu. */
export function hasOnlyCaptcha(html: string): boolean {
  const tags = html.slice(0, SEARCHED_LENGTH).match(SCRIPTS_AND_TAGS) ?? [];
  return tags.some((tag) => CAPTCHA_TAG.test(tag)) && !tags.some((tag) => CONTENT_TAG.test(tag));
}

export function hasChallengeHeader(headers: IncomingHttpHeaders): boolean {
  const mitigations = [headers['cf-mitigated'], headers['x-vercel-mitigated']];
  return mitigations.includes('challenge') || 'x-amzn-waf-action' in headers;
}

/**
 * Whether a response is a bot check instead of the requested resource. With `hasMenu`, both the
 * title and the markup must match.
 */
export function isChallenge(
  headers: IncomingHttpHeaders,
  text: string,
  { hasMenu = false } = {},
): boolean {
  if (hasChallengeHeader(headers)) return true;
  const start = text.slice(0, SEARCHED_LENGTH);
  if (hasMenu) return TITLE.test(start) && hasVendorMarkup(start);
  return TITLE.test(start) || hasVendorMarkup(start);
}

function hasVendorMarkup(html: string): boolean {
  // Text is excluded, because an article may mention these identifiers.
  const markup = html.match(SCRIPTS_AND_TAGS)?.join('') ?? '';
  return Object.values(MARKUP).some((pattern) => pattern.test(markup));
}
