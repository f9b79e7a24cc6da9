// The peers are installed on demand, outside the project. These are the parts that are called.
declare module '@crawlee/utils' {
  export const RobotsTxtFile: { find(url: string): Promise<{ getSitemaps(): string[] }> };
  export function parseSitemap(
    sources: { type: 'url'; url: string }[],
  ): AsyncIterable<{ loc: string }>;
}

declare module 'sitemapper' {
  export default class Sitemapper {
    fetch(url: string): Promise<{ sites: string[] }>;
  }
}

declare module '@spider-rs/spider-rs' {
  export class Website {
    constructor(url: string);
    crawl(): Promise<void>;
    getLinks(): string[];
  }
}

declare module '@crawlee/playwright' {
  interface CrawlingContext {
    page: { waitForSelector(selector: string): Promise<unknown> };
    request: { url: string };
    enqueueLinks: () => Promise<unknown>;
  }
  export const log: { LEVELS: { OFF: number }; setLevel(level: number): void };
  export const Configuration: new (options: { persistStorage: boolean }) => object;
  export class PlaywrightCrawler {
    constructor(
      options: Record<string, unknown> & {
        requestHandler(context: CrawlingContext): Promise<void>;
      },
      configuration: object,
    );
    run(urls: string[]): Promise<unknown>;
  }
}
