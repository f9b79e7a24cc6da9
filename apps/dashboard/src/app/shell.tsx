import { useMutation } from '@tanstack/react-query';
import { BookOpen, LogOut } from 'lucide-react';
import { Suspense, useEffect, useRef } from 'react';
import { Link, Outlet, ScrollRestoration, useLocation } from 'react-router';
import { useFailureToast } from '../api/use-failure-toast.ts';
import { IconButton } from '../design/button.tsx';
import { Skeleton } from '../design/states.tsx';
import { useSession } from '../session/session.ts';
import { Brand } from './brand.tsx';
import { HealthBanner } from './health-banner.tsx';
import { Navigation } from './navigation.tsx';
import { ThemeSwitch } from './theme-switch.tsx';
import './shell.css';

/** Layout of the authenticated pages: a sidebar, or a top bar and tabs on narrow viewports. */
export function Shell() {
  const { account, signOut } = useSession();
  const signOutMutation = useMutation({ mutationFn: signOut, onError: useFailureToast() });
  const main = useFocusOnNavigation();

  return (
    <div className="shell">
      <header className="sidebar">
        <button type="button" className="skip-link" onClick={() => main.current?.focus()}>
          Skip to content
        </button>
        <Link className="sidebar-home" to="/">
          <Brand />
        </Link>
        <Navigation />
        <div className="sidebar-tools">
          <a
            className="navigation-link"
            href="/docs"
            target="_blank"
            rel="noreferrer"
            aria-label="API reference"
          >
            <BookOpen />
            <span className="wide-only">API reference</span>
          </a>
          <ThemeSwitch />
        </div>
        <div className="sidebar-account">
          <p className="wide-only">
            <strong className="clipped">{account.workspace.name}</strong>
            <span className="clipped muted">{account.key.name}</span>
          </p>
          <IconButton
            label="Sign out"
            icon={LogOut}
            busy={signOutMutation.isPending}
            onClick={() => signOutMutation.mutate()}
          />
        </div>
      </header>
      <main ref={main} className="stack" tabIndex={-1}>
        <HealthBanner />
        <Suspense fallback={<Skeleton lines={6} />}>
          <Outlet />
        </Suspense>
      </main>
      {/* Every history entry from an external navigation has the key "default". */}
      <ScrollRestoration getKey={({ key, pathname }) => key + pathname} />
    </div>
  );
}

/**
 * Focuses `<main>` after a navigation, unless the new page has already focused one of its elements.
 */
function useFocusOnNavigation() {
  const main = useRef<HTMLElement>(null);
  const { pathname } = useLocation();
  const shownPath = useRef(pathname);

  useEffect(() => {
    if (shownPath.current === pathname) return;
    shownPath.current = pathname;
    if (!main.current?.contains(document.activeElement))
      main.current?.focus({ preventScroll: true });
  }, [pathname]);

  return main;
}
