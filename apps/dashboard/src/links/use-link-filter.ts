import type { Finding } from '@mapmill/contracts';
import { useSearchFields } from '../app/use-search-fields.ts';
import { AGE_ORDER } from '../charts/freshness.ts';
import type { LinkFilter } from './search.ts';

/** The run page's link filter, stored in the query string. */
export function useLinkFilter(findings: readonly Finding[] = []) {
  const { fields, update } = useSearchFields();
  const filter: LinkFilter = {
    text: fields.get('q') ?? '',
    section: fields.get('section') ?? undefined,
    age: AGE_ORDER.find((age) => age === fields.get('age')),
    finding: findings.find(({ kind }) => kind === fields.get('finding')),
  };

  function updateFilter(change: Partial<LinkFilter>) {
    const { text, section, age, finding } = { ...filter, ...change };
    // Text changes replace the history entry; other changes push one.
    const isTyping = Object.keys(change).join() === 'text';
    update({ q: text, section, age, finding: finding?.kind }, { replace: isTyping });
  }

  return { filter, updateFilter };
}
