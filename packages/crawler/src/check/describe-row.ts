import { redactCredentials, type CheckedUrl, type CheckOutcome } from '@mapmill/contracts';
import {
  isDeadChain,
  isRedirectLoop,
  MAX_REDIRECTS,
  type PageResult,
} from '../model/page-record.ts';
import { describeLink } from '../output/check-queue.ts';

export function describeInvalidRow(row: string, problem: string): CheckedUrl {
  return { url: redactCredentials(row), outcome: 'invalid', error: `it ${problem}` };
}

/** `chain` has the result for the row's URL, and then those for the targets of its redirects. */
export function describeRow(row: string, chain: readonly PageResult[]): CheckedUrl {
  const {
    source: _source,
    url: _url,
    ...fields
  } = describeLink({ url: row, source: 'page' }, chain);
  const checked: CheckedUrl = { url: row, outcome: getOutcome(chain), ...fields };
  const last = chain.at(-1);
  if (last?.status !== undefined) checked.final_status_code = last.status;
  if (last?.error) checked.error = last.error;
  if (isRedirectLoop(chain)) {
    checked.error = `it redirects in a loop, or more than ${MAX_REDIRECTS} times`;
  }
  return checked;
}

function getOutcome(chain: readonly PageResult[]): CheckOutcome {
  if (isDeadChain(chain)) return 'dead';
  const outcome = chain.at(-1)?.outcome ?? 'interrupted';
  if (outcome === 'interrupted') return 'unchecked';
  if (outcome === 'blocked' || outcome === 'failed' || outcome === 'disallowed') return outcome;
  return chain.length > 1 ? 'redirect' : 'ok';
}
