import {
  createEntries,
  createSource,
  findDeclaredRoot,
  loadHtmlParser,
  type InventoryReader,
} from './reader.ts';

const ROOT_PATH = /\b(?:data-root-path=|window\.rootPath = )"([./]*)"/;
const CURRENT_CRATE = /\b(?:data-current-crate=|window\.currentCrate = )"(\w+)"/;
/** `module/struct.Name.html` */
const ITEM_PAGE = /^((?:[^/:.]+\/){0,32})[a-z]+\.[^/]+\.html$/;

export const rustdoc: InventoryReader = {
  // all.html omits other crates, and modules that have documentation but no items.
  isExhaustive: false,
  navigationPages: /^all\.html/,

  detect(page) {
    if (!/^rustdoc$/m.test(page.generators)) return undefined;
    const documentationRoot = findDeclaredRoot(page, ROOT_PATH);
    const crate = CURRENT_CRATE.exec(page.html)?.[1];
    if (!documentationRoot || !crate) return undefined;
    return createSource('rustdoc', new URL(`${crate}/`, documentationRoot), 'all.html');
  },

  async parse({ root }, { url, body }) {
    const { readLinks } = await loadHtmlParser();
    const crate = root.split('/').at(-2);
    const pages = (await readLinks(body.toString(), url)).flatMap(([href, name]) => {
      const modules = ITEM_PAGE.exec(href)?.[1]?.split('/');
      if (!modules) return [];
      const modulePages = modules.map((_, depth) => {
        const path = modules.slice(0, depth);
        return [[...path, 'index.html'].join('/'), [crate, ...path].join('::')] as const;
      });
      return [...modulePages, [href, `${crate}::${name}`] as const];
    });
    return { entries: createEntries(pages, root), next: [] };
  },
};
