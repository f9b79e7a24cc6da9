import { useId, type ReactNode } from 'react';
import './card.css';

interface CardProps {
  title: string;
  /** Secondary text beside the title, such as a count. */
  note?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** A titled region of a page. Only content inside a `card-body` element has padding. */
export function Card({ title, note, actions, children }: CardProps) {
  const titleId = useId();
  return (
    <section className="card" aria-labelledby={titleId}>
      <header className="card-header">
        <div className="card-title">
          <h2 id={titleId}>{title}</h2>
          {note !== undefined && <span className="muted">{note}</span>}
        </div>
        {actions && <div className="cluster">{actions}</div>}
      </header>
      {children}
    </section>
  );
}
