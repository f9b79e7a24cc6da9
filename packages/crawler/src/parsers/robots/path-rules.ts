/** An `Allow` or `Disallow` line. */
interface PathRule {
  pattern: string;
  allows: boolean;
}

/** The part of a pattern after its prefix, which is the text before the first `*`. */
interface Suffix {
  allows: boolean;
  /** The longest pattern has precedence. At equal length, `Allow` does. */
  rank: number;
  /** The text after each `*`. */
  literals: string[];
  isAnchored: boolean;
}

interface Prefix {
  text: string;
  suffixes: Suffix[];
  /** The longest other prefix that this one starts with. */
  parent: Prefix | undefined;
}

/** Percent-escapes, and the characters that may appear either escaped or unescaped. */
const OPTIONALLY_ESCAPED = /%[\dA-Fa-f]{2}|[^\w\-.~/?:@!&()+,;=%]+/g;

/**
 * Implements the matching of RFC 9309. A site can have thousands of rules and millions of pages, so
 * a path is tested only against the rules whose prefix it starts with.
 */
export function compilePathRules(rules: readonly PathRule[]): (path: string) => boolean {
  const prefixes = buildSortedPrefixes(rules);
  return (rawPath) => {
    const path = normalizeEscapes(rawPath);
    let best: Suffix | undefined;
    for (let prefix = findLastPrefixUpTo(prefixes, path); prefix; prefix = prefix.parent) {
      if (!path.startsWith(prefix.text)) continue;
      for (const suffix of prefix.suffixes) {
        if (suffix.rank > (best?.rank ?? 0) && matches(suffix, path, prefix.text.length))
          best = suffix;
      }
    }
    return best?.allows ?? true;
  };
}

function buildSortedPrefixes(rules: readonly PathRule[]): Prefix[] {
  const suffixesByPrefix = new Map<string, Suffix[]>();
  for (const { pattern, allows } of rules) {
    const isAnchored = pattern.endsWith('$');
    const parts = (isAnchored ? pattern.slice(0, -1) : pattern).split('*').map(normalizeEscapes);
    const rank = 2 * (parts.join('*').length + Number(isAnchored)) + Number(allows);
    const [prefix = '', ...literals] = parts;
    const suffixes = suffixesByPrefix.get(prefix) ?? [];
    suffixes.push({ allows, rank, literals, isAnchored });
    suffixesByPrefix.set(prefix, suffixes);
  }

  let last: Prefix | undefined;
  return [...suffixesByPrefix]
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([text, suffixes]) => {
      let parent = last;
      while (parent && !text.startsWith(parent.text)) parent = parent.parent;
      return (last = { text, suffixes, parent });
    });
}

/** Binary search. Every prefix of `path` is the result or one of its ancestors. */
function findLastPrefixUpTo(prefixes: readonly Prefix[], path: string): Prefix | undefined {
  let [low, high] = [0, prefixes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (prefixes[middle]!.text <= path) low = middle + 1;
    else high = middle;
  }
  return prefixes[low - 1];
}

function matches({ literals, isAnchored }: Suffix, path: string, from: number): boolean {
  let position = from;
  for (const literal of literals) {
    const found = path.indexOf(literal, position);
    if (found === -1) return false;
    position = found + literal.length;
  }
  if (!isAnchored) return true;
  // The last literal may occur again at the end of the path.
  return literals.length > 0 ? path.endsWith(literals.at(-1)!) : position === path.length;
}

/** `%7E` is `~`, and `[` is `%5B`. A delimiter such as `/` stays distinct from its escape. */
function normalizeEscapes(text: string): string {
  return text.replace(OPTIONALLY_ESCAPED, (found) => {
    if (!found.startsWith('%')) {
      return Buffer.from(found).toString('hex').toUpperCase().replace(/../g, '%$&');
    }
    const character = String.fromCharCode(Number.parseInt(found.slice(1), 16));
    return /[\w.~-]/.test(character) ? character : found.toUpperCase();
  });
}
