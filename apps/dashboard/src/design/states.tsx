import { CircleAlert, RefreshCw, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeError } from '../api/describe-error.ts';
import type { Tone } from './badge.tsx';
import { Button } from './button.tsx';
import { Notice } from './notice.tsx';
import './states.css';
import './tone.css';

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  tone?: Tone;
  action?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({
  icon: Icon,
  title,
  tone = 'neutral',
  action,
  children,
}: EmptyStateProps) {
  return (
    <div className="empty-state">
      <span className="empty-state-icon" data-tone={tone}>
        <Icon />
      </span>
      <strong>{title}</strong>
      {children && <p className="muted">{children}</p>}
      {action && <div className="cluster">{action}</div>}
    </div>
  );
}

/** The subset of a TanStack query result that `Placeholder` needs. */
export interface QueryState {
  error: Error | null;
  refetch: () => Promise<unknown>;
}

/** Renders a skeleton while `query` is loading, or its error and a retry button. */
export function Placeholder({ query, lines = 4 }: { query: QueryState; lines?: number }) {
  if (!query.error) return <Skeleton lines={lines} />;
  const tryAgain = (
    <Button icon={RefreshCw} onClick={() => void query.refetch()}>
      Try again
    </Button>
  );
  return (
    <div role="alert">
      <EmptyState
        icon={CircleAlert}
        tone="danger"
        title="This could not be loaded"
        action={tryAgain}
      >
        {describeError(query.error)}
      </EmptyState>
    </div>
  );
}

/** Warns that the displayed data is stale when a refetch of `query` fails. */
export function StaleNotice({ query }: { query: { data: unknown; error: Error | null } }) {
  if (query.data === undefined || !query.error) return null;
  return (
    <Notice tone="warning" title="This page may be out of date">
      {describeError(query.error)}
    </Notice>
  );
}

export function Skeleton({ lines }: { lines: number }) {
  return (
    <div className="skeleton" role="status" aria-label="Loading">
      {Array.from({ length: lines }, (_, index) => (
        <span key={index} className="skeleton-line" />
      ))}
    </div>
  );
}
