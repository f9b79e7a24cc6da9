import { compilePathRules } from './path-rules.ts';

/**
 * The keys, with the misspellings that Google accepts. Other lines, such as `Sitemap`, neither
 * belong to a group nor end one.
 */
const KEYS = Object.entries({
  'user-agent': /^user[- ]?agent/i,
  allow: /^allow/i,
  disallow: /^(?:diss?all?ow|diasllow|disallaw)/i,
  'crawl-delay': /^crawl[- ]?delay/i,
});
/** The colon is optional in a line of exactly two words. */
const KEY_AND_VALUE = /^([\w \t-]+):(.*)|^(\S+)\s+(\S+)$/;
/** Product tokens in the user agents of browsers. */
const BROWSER_PRODUCT =
  /^(?:mozilla|applewebkit|gecko|(?:headless)?chrom(?:e|ium)|safari|firefox|version|mobile|edge?|opr)$/;

/** The rules of one robots.txt for one user agent. */
export interface RobotsRules {
  allows(href: string): boolean;
  crawlDelayMs: number;
}

interface Line {
  key: string;
  value: string;
}

export function compileRules(
  file: { text: string; isUnreachable: boolean },
  userAgent: string,
): RobotsRules {
  if (file.isUnreachable) return { allows: () => false, crawlDelayMs: 0 };
  const lines = readLines(file.text);
  const token = getProductToken(userAgent);
  // RFC 9309 has no Crawl-delay, so such a line does not separate the `User-agent` lines of a
  // group.
  const rules = getLinesForAgent(
    token,
    lines.filter((line) => !isDelay(line)),
  );
  const delays = getLinesForAgent(token, lines).filter(isDelay);

  const allowsPath = compilePathRules(
    rules
      .filter(({ value }) => value !== '')
      .map(({ key, value }) => ({ pattern: value, allows: key === 'allow' })),
  );
  return {
    allows(href) {
      const [path = ''] = href.slice(href.indexOf('/', 'https://'.length)).split('#', 1);
      return path === '/robots.txt' || allowsPath(path);
    },
    crawlDelayMs: delays.reduce(
      (maximum, { value }) => Math.max(maximum, Number(value) * 1000 || 0),
      0,
    ),
  };
}

const isDelay = ({ key }: Line) => key === 'crawl-delay';

function readLines(text: string): Line[] {
  return text.split(/[\r\n]+/).flatMap((line) => {
    const match = KEY_AND_VALUE.exec(line.split('#', 1)[0]!.trim());
    if (!match) return [];
    const [key] = KEYS.find(([, pattern]) => pattern.test(match[0])) ?? [];
    return key ? { key, value: (match[2] ?? match[4]!).trim() } : [];
  });
}

/** The lines of all groups for `token`, or of the `*` groups if there are none. */
function getLinesForAgent(token: string, lines: Line[]): Line[] {
  const groups: { agents: string[]; lines: Line[] }[] = [];
  for (const line of lines) {
    if (line.key === 'user-agent') {
      if (groups.at(-1)?.lines.length !== 0) groups.push({ agents: [], lines: [] });
      groups.at(-1)?.agents.push(/^(?:[\w-]+|\S*)/.exec(line.value.toLowerCase())![0]);
    } else groups.at(-1)?.lines.push(line);
  }
  const findGroups = (agent: string) => groups.filter(({ agents }) => agents.includes(agent));
  const ownGroups = findGroups(token);
  return (ownGroups.length > 0 ? ownGroups : findGroups('*')).flatMap((group) => group.lines);
}

/**
 * The name that a `User-agent` line would use: "acmebot" of "AcmeBot/1.0", of
 * "Mozilla/5.0 (compatible; AcmeBot/1.0)" and of "Mozilla/5.0 (X11) Chrome/140 AcmeBot/1.0".
 */
function getProductToken(userAgent: string): string {
  const text = userAgent.toLowerCase();
  const products = text.replace(/\([^()]*\)/g, ' ').match(/(?<![^\s;])[\w-]+/g) ?? [];
  if (products[0] && !BROWSER_PRODUCT.test(products[0])) return products[0];

  const compatible = text.match(/(?<=compatible; ?)(?!msie)[\w-]+/) ?? [];
  const versioned = text.match(/(?<![^\s;(])[\w-]+(?=\/\d)/g) ?? [];
  const names = [...compatible, ...products, ...versioned].filter(
    (name) => !BROWSER_PRODUCT.test(name),
  );
  return names.find((name) => /bot|crawl|spider/.test(name)) ?? names[0] ?? products[0] ?? '*';
}
