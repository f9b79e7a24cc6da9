import type { ReactNode } from 'react';
import './description-list.css';

export type DescriptionItem = [label: string, value: ReactNode];

/** Renders labels and values in two columns, omitting items whose value is null or undefined. */
export function DescriptionList({ items }: { items: DescriptionItem[] }) {
  return (
    <dl className="card-body description-list">
      {items
        .filter(([, value]) => value !== null && value !== undefined)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
