// The script of the `APP` site: a React catalog whose routes load their data from a JSON API.
import { createElement as h } from 'react';
import { createRoot } from 'react-dom/client';
import { createBrowserRouter, Link, Outlet, RouterProvider, useLoaderData } from 'react-router';

declare const document: { getElementById(id: string): Parameters<typeof createRoot>[0] };

interface PageData {
  title: string;
  text: string;
  links: string[];
}

function Layout() {
  return h('div', null, h('nav', null, h(Link, { to: '/' }, 'Home')), h('main', null, h(Outlet)));
}

function Page() {
  const { title, text, links } = useLoaderData<PageData>();
  const items = links.map((to) => h('li', { key: to }, h(Link, { to }, `Open ${to}`)));
  return h(
    'article',
    null,
    h('title', null, title),
    h('h1', null, title),
    h('p', null, text),
    h('ul', null, items),
  );
}

async function loadPage({ params }: { params: Record<string, string | undefined> }) {
  const response = await fetch(`/api/${params['id'] ?? 0}.json`);
  return response.json();
}

const router = createBrowserRouter([
  {
    Component: Layout,
    children: [
      { index: true, Component: Page, loader: loadPage },
      { path: 'items/:id', Component: Page, loader: loadPage },
      { path: '*', element: h('h1', null, 'Page not found') },
    ],
  },
]);
createRoot(document.getElementById('root')).render(h(RouterProvider, { router }));
