import type { Scope } from '@mapmill/contracts';
import { CircleAlert, Lock, SearchX } from 'lucide-react';
import { Button, ButtonLink } from '../design/button.tsx';
import { Page } from '../design/page.tsx';
import { EmptyState } from '../design/states.tsx';
import { AuthLayout } from './auth-layout.tsx';

export function NotFoundPage({
  resourceName,
}: {
  resourceName: 'page' | 'run' | 'batch' | 'monitor';
}) {
  return (
    <Page title="Not found">
      <div className="card">
        <EmptyState
          icon={SearchX}
          title={`There is no such ${resourceName}`}
          action={<ButtonLink to="/">Go to the home page</ButtonLink>}
        >
          {resourceName === 'page'
            ? 'Check the URL for a typo.'
            : 'It may have been deleted, or belong to another workspace.'}
        </EmptyState>
      </div>
    </Page>
  );
}

export function NotAllowedPage({ scope }: { scope: Scope }) {
  return (
    <Page title="Not allowed">
      <div className="card">
        <EmptyState icon={Lock} title="Your key cannot access this page">
          It needs the <code>{scope}</code> scope. Sign in with a key that has it.
        </EmptyState>
      </div>
    </Page>
  );
}

export function CrashPage() {
  const reload = <Button onClick={() => location.reload()}>Reload</Button>;
  return (
    <AuthLayout title="Something went wrong">
      <EmptyState icon={CircleAlert} title="The dashboard ran into an error" action={reload}>
        Your runs are on the server and are not affected.
      </EmptyState>
    </AuthLayout>
  );
}
