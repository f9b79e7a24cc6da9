import { CircleAlert, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import './notice.css';
import './tone.css';

const ICONS = { neutral: Info, accent: Info, warning: TriangleAlert, danger: CircleAlert };

interface NoticeProps {
  tone: keyof typeof ICONS;
  title?: string;
  action?: ReactNode;
  children?: ReactNode;
}

/** An inline message with an optional action. */
export function Notice({ tone, title, action, children }: NoticeProps) {
  const Icon = ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === 'danger' ? 'alert' : undefined}>
      <Icon />
      <div className="notice-content">
        <div className="notice-text">
          {title && <strong>{title}</strong>}
          {children}
        </div>
        {action}
      </div>
    </div>
  );
}
