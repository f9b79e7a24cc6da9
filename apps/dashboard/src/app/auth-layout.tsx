import type { ReactNode } from 'react';
import { Brand } from './brand.tsx';
import { ThemeSwitch } from './theme-switch.tsx';
import './auth-layout.css';

/** Layout of the pages that are rendered without a session. */
export function AuthLayout({ title, children }: { title: string; children: ReactNode }) {
  return (
    <main className="auth-layout">
      <title>{`${title} · mapmill`}</title>
      <Brand />
      <div className="card">
        <h1>{title}</h1>
        {children}
      </div>
      <ThemeSwitch />
    </main>
  );
}
