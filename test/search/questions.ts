import { readFileSync } from 'node:fs';
import { rankLinks } from '@mapmill/results';

const ROOTS = {
  httpx: 'https://www.python-httpx.org',
  python: 'https://docs.python.org/3',
  django: 'https://docs.djangoproject.com/en/3.2',
  flask: 'https://flask.palletsprojects.com/en/2.2.x',
  postgresql: 'https://www.postgresql.org/docs/15',
  pytest: 'https://docs.pytest.org/en/7.2.x',
  apache: 'https://httpd.apache.org/docs/2.4',
  sphinx: 'https://www.sphinx-doc.org/en/master',
  scrapy: 'https://docs.scrapy.org/en/2.8',
  git: 'https://git-scm.com/docs',
  celery: 'https://docs.celeryq.dev/en/v5.2.6',
  sqlalchemy: 'https://docs.sqlalchemy.org/en/14',
};

const readRows = (name) =>
  readFileSync(new URL(name, import.meta.url), 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => line.split('\t'));

/** Returns each question of `set` with the 1-based rank of its first expected page, or Infinity. */
export function rankQuestions(set, { withTitles }) {
  return readRows('questions.tsv')
    .filter(([name]) => name === set)
    .map(([, site, question, expectedPaths]) => {
      const links = readRows(`sites/${site}.tsv`).map(([path, title]) => ({
        url: ROOTS[site] + path,
        source: 'sitemap' as const,
        title: withTitles ? title : undefined,
      }));
      const expectedUrls = expectedPaths.split(' ').map((path) => ROOTS[site] + path);
      const unknown = expectedUrls.find((url) => !links.some((link) => link.url === url));
      if (unknown) throw new Error(`${unknown} is not in the list of ${site}.`);
      const rank =
        rankLinks(links, question).findIndex(({ url }) => expectedUrls.includes(url)) + 1;
      return { question, rank: rank || Infinity };
    });
}
