import { deflateSync } from 'node:zlib';
import { buildHtmlPage, type SiteFile } from './site-files.ts';
import { listManualDocuments, type ManualShape } from './site-shape.ts';

const SECTION = `<section><p>${'The function returns a <code>list</code> of items. '.repeat(20)}</p></section>\n`;
const SECTIONS_PER_PAGE = 30;

/** Builds the files of a Sphinx manual, keyed by path: pages and `objects.inv`, but no sitemap. */
export function buildManualFiles(shape: ManualShape): Map<string, SiteFile> {
  const documents = listManualDocuments(shape);
  const files = new Map(
    documents.map((name, index) => [`/${name}.html`, buildDocument(documents, name, index)]),
  );
  return files
    .set('/', buildDocument(documents, 'index', 0))
    .set('/objects.inv', buildInventory(documents));
}

/** About 30 kB. Links to the root, the previous and next documents, and its table of contents. */
function buildDocument(documents: string[], name: string, index: number): SiteFile {
  const root = name === 'index' ? './' : '../';
  const isChild = (other: string) =>
    name === 'index'
      ? other.endsWith('/index')
      : name.endsWith('/index') && other.startsWith(name.slice(0, -'index'.length));
  const neighbours = documents.slice(Math.max(0, index - 1), index + 2);
  const links = ['index', ...neighbours, ...documents.filter(isChild)].map(
    (target) => `<li><a class="reference internal" href="${root}${target}.html">${target}</a></li>`,
  );
  const head = [
    '<meta name="generator" content="Docutils 0.19: https://docutils.sourceforge.io/">',
    `<script id="documentation_options" data-url_root="${root}" src="${root}_static/documentation_options.js"></script>`,
    `<script src="${root}_static/doctools.js"></script>`,
    `<script src="${root}_static/sphinx_highlight.js"></script>`,
  ];
  const body = `<div class="sphinxsidebar"><ul>${links.join('')}</ul></div><h1>${name}</h1>`;
  return buildHtmlPage(name, body + SECTION.repeat(SECTIONS_PER_PAGE), head.join(''));
}

/** Like a real inventory, it has many more API objects than `std:doc` rows. */
function buildInventory(documents: string[]): SiteFile {
  const header = [
    '# Sphinx inventory version 2',
    '# Project: Manual',
    '# Version: 1.0',
    '# The remainder of this file is compressed using zlib.',
  ];
  const rows = documents.flatMap((name, index) => [
    `${name} std:doc -1 ${name}.html Document ${index}`,
    ...Array.from({ length: 30 }, (_, n) => `module${index}.f${n} py:function 1 ${name}.html#$ -`),
  ]);
  return {
    type: 'application/octet-stream',
    body: Buffer.concat([
      Buffer.from(`${header.join('\n')}\n`),
      deflateSync(`${rows.join('\n')}\n`),
    ]),
  };
}
