import type { Scope } from '@mapmill/contracts';
import { lazy, type ComponentType } from 'react';
import { Navigate, Outlet, useParams, type RouteObject } from 'react-router';
import { BatchPage } from '../batches/batch-page.tsx';
import { BatchesPage } from '../batches/batches-page.tsx';
import { KeysPage } from '../keys/keys-page.tsx';
import { MonitorPage } from '../monitors/monitor-page.tsx';
import { MonitorsPage } from '../monitors/monitors-page.tsx';
import { PlaygroundPage } from '../playground/playground-page.tsx';
import { RunPage } from '../run-detail/run-page.tsx';
import { MapsPage } from '../run-list/maps-page.tsx';
import { SessionGate } from '../session/session-gate.tsx';
import { useSession } from '../session/session.ts';
import { UsagePage } from '../usage/usage-page.tsx';
import { CrashPage, NotAllowedPage, NotFoundPage } from './error-pages.tsx';
import { PATHS } from './paths.ts';
import { getNavigationItems } from './navigation-items.ts';
import { Shell } from './shell.tsx';

// Loaded lazily because parsing site lists imports the large public suffix list.
const NewBatchPage = lazy(async () => ({
  default: (await import('../batches/new-batch-page.tsx')).NewBatchPage,
}));
const importMonitorFormPages = () => import('../monitors/monitor-form-pages.tsx');
const NewMonitorPage = lazy(async () => ({
  default: (await importMonitorFormPages()).NewMonitorPage,
}));
const EditMonitorPage = lazy(async () => ({
  default: (await importMonitorFormPages()).EditMonitorPage,
}));

export const ROUTES: RouteObject[] = [
  {
    element: (
      <SessionGate>
        <Shell />
      </SessionGate>
    ),
    errorElement: <CrashPage />,
    children: [
      { index: true, element: <Home /> },
      { path: '/playground', element: <Navigate to={PATHS.playground} replace /> },
      { path: '/runs', element: <Navigate to={PATHS.maps} replace /> },
      {
        element: <RequireScope scope="runs:write" />,
        children: [
          { path: PATHS.playground, element: <PlaygroundPage /> },
          { path: PATHS.newBatch, element: <NewBatchPage /> },
          { path: PATHS.newMonitor, element: <NewMonitorPage /> },
          { path: PATHS.editMonitor(':id'), element: <EditMonitorPage /> },
        ],
      },
      {
        element: <RequireScope scope="runs:read" />,
        children: [
          { path: PATHS.maps, element: <MapsPage /> },
          { path: PATHS.run(':id'), element: <ById page={RunPage} /> },
          { path: PATHS.batches, element: <BatchesPage /> },
          { path: PATHS.batch(':id'), element: <ById page={BatchPage} /> },
          { path: PATHS.monitors, element: <MonitorsPage /> },
          { path: PATHS.monitor(':id'), element: <ById page={MonitorPage} /> },
        ],
      },
      {
        element: <RequireScope scope="keys:manage" />,
        children: [{ path: PATHS.keys, element: <KeysPage /> }],
      },
      { path: PATHS.usage, element: <UsagePage /> },
      { path: '*', element: <NotFoundPage resourceName="page" /> },
    ],
  },
];

function Home() {
  const { can } = useSession();
  return <Navigate to={getNavigationItems(can)[0]?.path ?? PATHS.usage} replace />;
}

function RequireScope({ scope }: { scope: Scope }) {
  const { can } = useSession();
  return can(scope) ? <Outlet /> : <NotAllowedPage scope={scope} />;
}

/** `key` remounts the page when `id` changes, so that no state carries over to another resource. */
function ById({ page: Page }: { page: ComponentType<{ id: string }> }) {
  const { id = '' } = useParams();
  return <Page key={id} id={id} />;
}
