import type { ComponentProps } from 'react';
import { Page } from './page.tsx';
import { Placeholder } from './states.tsx';

type LoadingPageProps = Pick<ComponentProps<typeof Page>, 'title' | 'parent'> &
  ComponentProps<typeof Placeholder>;

/** Placeholder page that is rendered until `query` has data. */
export function LoadingPage({ title, parent, query, lines = 8 }: LoadingPageProps) {
  return (
    <Page title={title} parent={parent}>
      <div className="card">
        <Placeholder query={query} lines={lines} />
      </div>
    </Page>
  );
}
