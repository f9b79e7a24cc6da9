import type { DiagnosticCode } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { getUndecodableLinksIssue } from '../download/page-issues.ts';
import { ExampleCounter } from '../model/example-counter.ts';
import type { Issue } from '../model/issue.ts';
import type { PageRecord } from '../model/page-record.ts';

interface Template extends Pick<Issue, 'makesIncomplete' | 'isNote'> {
  code: DiagnosticCode;
  format: (pages: string) => string;
}

const TEMPLATES = {
  blocked: {
    code: 'page_blocked',
    format: (pages) =>
      `${pages} rejected the request or showed a bot check, so links may be missing`,
    makesIncomplete: true,
  },
  failed: {
    code: 'page_failed',
    format: (pages) =>
      `${pages} failed repeatedly or could not be read completely, so links may be missing`,
    makesIncomplete: true,
  },
  needs_browser: {
    code: 'pages_need_browser',
    format: (pages) => `${pages} had no links without JavaScript, so links may be missing`,
    makesIncomplete: true,
  },
  renderFailed: {
    code: 'browser_failed',
    format: (pages) => `The browser could not render all of ${pages}, so links may be missing`,
    makesIncomplete: true,
  },
  unexpanded: {
    code: 'pages_not_expanded',
    format: (pages) => `Scrolling or "load more" could show more links on ${pages}`,
    makesIncomplete: true,
  },
  rendered: {
    code: 'browser_used',
    format: (pages) => `Rendered ${pages} besides the seed page in a browser`,
    isNote: true,
  },
  nofollow: {
    code: 'pages_nofollow',
    format: (pages) => `Did not follow the links on ${pages} marked nofollow`,
  },
  unsafe: {
    code: 'pages_not_fetched',
    format: (pages) => `Did not fetch ${pages} whose URL may sign out or change state`,
  },
  duplicate: {
    code: 'pages_duplicate',
    format: (pages) => `Omitted ${pages} with the same content as another page under a related URL`,
    isNote: true,
  },
  soft404: {
    code: 'pages_soft_404',
    format: (pages) =>
      `Treated ${pages} as dead, for responding "not found" without an error status`,
    isNote: true,
  },
} satisfies Record<string, Template>;

type Reason = keyof typeof TEMPLATES;

/** Counts the pages of a crawl that were not read or listed as usual. */
export class PageIssueCounter {
  readonly #counters = new Map<Reason, ExampleCounter>();
  #browserUnavailableCause: string | undefined;
  readonly #undecodable = { count: 0, firstUrl: '' };

  add(reason: Reason, example: string): void {
    this.#counters.getOrInsertComputed(reason, () => new ExampleCounter()).add(example);
  }

  addRecord({
    url,
    outcome,
    status,
    error,
    isNofollow,
    wasRendered,
    renderIssue,
    undecodableLinkCount = 0,
  }: PageRecord): void {
    if (outcome === 'blocked' || outcome === 'failed') {
      this.add(outcome, `${url} (${error ?? `HTTP ${status}`})`);
    } else if (outcome === 'needs_browser') this.add(outcome, url);
    if (wasRendered) this.add('rendered', url);
    if (renderIssue?.kind === 'unavailable') this.#browserUnavailableCause ??= renderIssue.cause;
    else if (renderIssue) {
      const reason = renderIssue.kind === 'failed' ? 'renderFailed' : 'unexpanded';
      this.add(reason, `${url} (${renderIssue.cause})`);
    }
    if (isNofollow) this.add('nofollow', url);
    if (undecodableLinkCount > 0) this.#undecodable.firstUrl ||= url;
    this.#undecodable.count += undecodableLinkCount;
  }

  *getIssues(): Generator<Issue | undefined, void> {
    for (const [reason, { count, examples, suchAs }] of this.#counters) {
      const { format, ...fields }: Template = TEMPLATES[reason];
      const message = `${format(formatCount(count, 'page'))}, ${suchAs}.`;
      yield { ...fields, message, count, examples };
    }
    if (this.#browserUnavailableCause) {
      const message = `No browser could render the pages that need JavaScript. ${this.#browserUnavailableCause}.`;
      yield { code: 'browser_unavailable', message };
    }
    yield getUndecodableLinksIssue(this.#undecodable.count, this.#undecodable.firstUrl);
  }
}
