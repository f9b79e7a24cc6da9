import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import './tree-item.css';

interface TreeItemProps {
  name: string;
  row: ReactNode;
  startsOpen: boolean;
  /** The nested list, rendered only while expanded. An item without children is a leaf. */
  children?: ReactNode;
}

/** One item of a tree. */
export function TreeItem({ name, row, startsOpen, children }: TreeItemProps) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <li>
      <div className="tree-item">
        {children ? (
          <button
            type="button"
            className="tree-toggle"
            aria-label={`Contents of ${name}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            <ChevronRight />
          </button>
        ) : (
          <span className="tree-toggle" />
        )}
        {row}
      </div>
      {isOpen && children}
    </li>
  );
}
