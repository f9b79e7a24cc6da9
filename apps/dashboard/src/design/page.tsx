import { ChevronLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Parent } from '../app/use-parent.ts';
import './page.css';

interface PageProps {
  title: string;
  /** The target of the back link. */
  parent?: Parent;
  badge?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, parent, badge, description, actions, children }: PageProps) {
  return (
    <div className="stack">
      <title>{`${title} · mapmill`}</title>
      <header className="page-header">
        {parent && (
          <Link className="page-parent" to={parent.to} state={parent.state}>
            <ChevronLeft />
            {parent.label}
          </Link>
        )}
        <div className="page-heading">
          <div className="page-title">
            <h1 title={title}>{title}</h1>
            {badge}
          </div>
          {description && <p className="muted">{description}</p>}
        </div>
        {actions && <div className="cluster">{actions}</div>}
      </header>
      {children}
    </div>
  );
}
