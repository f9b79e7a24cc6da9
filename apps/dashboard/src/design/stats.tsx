import type { ReactNode } from 'react';
import './stats.css';

export interface Stat {
  label: string;
  value: ReactNode;
  note?: string | undefined;
}

/** A row of summary statistics. */
export function Stats({ stats }: { stats: readonly Stat[] }) {
  return (
    <dl className="stats">
      {stats.map(({ label, value, note }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>
            {value} {note && <small>{note}</small>}
          </dd>
        </div>
      ))}
    </dl>
  );
}
