import {
  firecrawlV1ResponseSchema,
  createFirecrawlV1Schema,
  firecrawlV2ResponseSchema,
  createFirecrawlV2Schema,
} from '@mapmill/contracts';
import { defineRoute, type Route } from '../http/route.ts';
import { CREATE_ROUTE } from '../runs/admit.ts';
import { toSitemapMode } from '../runs/sitemap-mode.ts';
import type { Services } from '../services.ts';
import { handleFirecrawlMap } from './firecrawl-map.ts';

const FIRECRAWL = {
  ...CREATE_ROUTE,
  tag: 'Firecrawl',
  errors: [...CREATE_ROUTE.errors, 'RUN_NOT_FOUND', 'REQUEST_TIMEOUT', 'MAP_FAILED'],
} satisfies Partial<Route>;

export function createFirecrawlRoutes(services: Services): Route[] {
  const v2Schema = createFirecrawlV2Schema(services.settings);
  const v1Schema = createFirecrawlV1Schema(services.settings);
  return [
    defineRoute({
      ...FIRECRAWL,
      operation: 'firecrawlMapV2',
      path: '/v2/map',
      summary: "Map a site, as Firecrawl's v2 does",
      body: v2Schema,
      responses: { 200: firecrawlV2ResponseSchema },
      handle: (context) =>
        handleFirecrawlMap(services, context, {
          knownFields: v2Schema.shape,
          sitemapMode: context.body.sitemap ?? 'include',
          formatLink: ({ url, title }) => ({ url, title }),
        }),
    }),
    defineRoute({
      ...FIRECRAWL,
      operation: 'firecrawlMapV1',
      path: '/v1/map',
      summary: "Map a site, as Firecrawl's v1 does",
      body: v1Schema,
      responses: { 200: firecrawlV1ResponseSchema },
      handle: (context) =>
        handleFirecrawlMap(services, context, {
          knownFields: v1Schema.shape,
          sitemapMode: toSitemapMode(!!context.body.ignoreSitemap, !!context.body.sitemapOnly),
          formatLink: ({ url }) => url,
        }),
    }),
  ];
}
