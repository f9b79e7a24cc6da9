import { FetchError, type HttpResponse, type HttpSession, type Redirect } from '@mapmill/http';
import { BodyText } from '../parsers/body/body-text.ts';
import { isChallenge } from '../parsers/html/challenge.ts';
import { isNotFoundStatus, type Issue } from '../model/issue.ts';
import { parseSitemapLines } from '../parsers/robots/sitemap-lines.ts';

const MAX_ROBOTS_BYTES = 4 * 1024 * 1024;

export interface RobotsFile {
  /** Where it was found, after redirects. */
  url: URL;
  redirects: Redirect[];
  status: number | null;
  /** Its complete lines; empty if there is no such file. */
  text: string;
  sitemaps: URL[];
  /** RFC 9309's "unreachable": a server or network error, which disallows everything. */
  isUnreachable: boolean;
  error?: FetchError;
  issue?: Issue;
}

function createEmptyFile(url: URL): RobotsFile {
  return { url, redirects: [], status: null, text: '', sitemaps: [], isUnreachable: false };
}

/** Fetches the robots.txt of `site`'s origin. A failure is reported in the result, and not thrown. */
export async function fetchRobotsFile(
  session: Pick<HttpSession, 'request'>,
  site: URL,
  cookiesReady?: Promise<unknown>,
): Promise<RobotsFile> {
  const url = new URL('/robots.txt', site);
  let partial: RobotsFile | undefined;
  try {
    return await session.request(
      url,
      { accept: 'text/plain,*/*;q=0.8', cookiesReady },
      async (response) => {
        response.retryIfTransient();
        partial = await readRobotsFile(response);
        if (partial.error) throw partial.error;
        return partial;
      },
    );
  } catch (error) {
    if (!(error instanceof FetchError)) throw error;
    // The RFC lets a crawler treat endless redirects as a missing file.
    const file = {
      ...(partial ?? createEmptyFile(url)),
      error,
      isUnreachable: error.kind !== 'redirect',
    };
    return {
      ...file,
      issue: error.kind === 'closed' ? undefined : createFailedIssue(url, error.message),
    };
  }
}

async function readRobotsFile(response: HttpResponse): Promise<RobotsFile> {
  const { url, redirects, status, headers } = response;
  const file: RobotsFile = { ...createEmptyFile(url), redirects, status };
  const body = new BodyText(response, MAX_ROBOTS_BYTES);
  let text = '';
  for await (const chunk of body) text += chunk;
  const { error } = body;
  if (error) text = text.slice(0, text.lastIndexOf('\n') + 1);
  // Some CMSs serve a valid file with an error status. Its sitemaps are used, but not its rules.
  file.sitemaps = parseSitemapLines(text, url);

  if (isNotFoundStatus(status)) return file;
  if (status >= 300) {
    file.isUnreachable = status >= 500 || status === 429;
    file.issue = createFailedIssue(url, `it responded with HTTP ${status}`);
  } else if (isChallenge(headers, text)) {
    file.issue = createFailedIssue(url, 'it responded with a bot check');
  } else {
    file.text = text;
    if (error) file.issue = createFailedIssue(url, error.cause);
    if (error?.kind === 'network') file.error = error.error;
  }
  return file;
}

function createFailedIssue({ origin, pathname }: URL, cause: string): Issue {
  const url = origin + pathname;
  const message = `${url} could not be read, so sitemaps that it names may be missing: ${cause}.`;
  return { code: 'robots_failed', url, message, truncates: 'error' };
}
