// Must be the first import, because zod reads `jitless` when the schemas are created.
import './app/no-eval.ts';
import './design/base.css';
import './design/layout.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { createBrowserRouter } from 'react-router';
import { RouterProvider } from 'react-router/dom';
import { ROUTES } from './app/routes.tsx';
import { reloadRestoredPages } from './session/session-events.ts';

const root = document.querySelector('#root');
if (!root) throw new Error('index.html has no #root.');

reloadRestoredPages();
createRoot(root).render(
  <StrictMode>
    <RouterProvider router={createBrowserRouter(ROUTES)} />
  </StrictMode>,
);
