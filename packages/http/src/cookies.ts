import { headerValueSchema } from '@mapmill/contracts';
import type { CookieJar } from 'tough-cookie';

const MAX_COOKIE_LENGTH = 4096;
const MAX_COOKIES = 200;

/** One map's cookies. The jar is imported on demand, because most maps receive none. */
export class Cookies {
  #jar: Promise<CookieJar> | undefined;
  readonly #names = new Set<string>();

  get isEmpty(): boolean {
    return !this.#jar;
  }

  async store(url: URL, setCookie: readonly string[]): Promise<void> {
    this.#jar ??= import('tough-cookie').then(
      ({ CookieJar }) => new CookieJar(undefined, { looseMode: true }),
    );
    const jar = await this.#jar;
    for (const cookie of setCookie) {
      const name = `${url.host} ${cookie.split('=', 1)[0]}`;
      const hasCapacity = this.#names.has(name) || this.#names.size < MAX_COOKIES;
      if (!hasCapacity || cookie.length > MAX_COOKIE_LENGTH) continue;
      // A value that Node rejects in a header would fail every later request.
      if (!headerValueSchema.safeParse(cookie).success) continue;
      this.#names.add(name);
      await jar.setCookie(cookie, url.href, { ignoreError: true }).catch(() => {});
    }
  }

  async getHeader(url: URL): Promise<string> {
    const jar = await this.#jar;
    return jar ? jar.getCookieString(url.href).catch(() => '') : '';
  }
}

/** Joins two `Cookie` headers. A cookie in `current` replaces those of its name in `previous`. */
export function mergeCookies(previous: string | undefined, current: string | undefined) {
  if (!previous || !current) return previous || current;
  const getName = (pair: string) => pair.split('=', 1)[0]?.trim();
  const names = new Set(current.split(';').map(getName));
  const retained = previous.split(';').filter((pair) => pair.trim() && !names.has(getName(pair)));
  return [...retained.map((pair) => pair.trim()), current].join('; ');
}
