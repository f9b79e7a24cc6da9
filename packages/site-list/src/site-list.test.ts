import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseSiteList } from './site-list.ts';

const read = (input, column?) => parseSiteList(input, { name: 'sites.csv', column });
const parseUrls = (input, column?) => read(input, column).sites.map((site) => site.typed);
const parseInvalidRows = (input) => read(input).skipped.filter((row) => row.kind === 'invalid');

describe('parses the same sites from', () => {
  test.for(
    Object.entries({
      'a plain list': 'a.example\nb.example',
      'Windows line ends': 'a.example\r\nb.example\r\n',
      'old Mac line ends': 'a.example\rb.example\r',
      'blank rows and spaces': '\n\n  a.example \n,,\n\u00a0b.example\u200b\n\n',
      'comments after the sites': 'a.example  # main shop\nb.example\t#second',
      'comments that contain delimiters and sites':
        'a.example # was x.example, y.example\nb.example # c; d, z.example',
      'lines that are comments':
        '# Shops, 2026\na.example\n#x.example\n  # https://y.example\nb.example',
      'a comment in a table': 'Name,Site\n# Shops\nA,a.example # main\nB,b.example',
      'cells with a number sign': '#,Name,Site\n#1,Shop #1,a.example\n#2,Shop #2,b.example',
      'a header': 'url\na.example\nb.example',
      'a header in another language': 'Firma;Netzauftritt\nA;a.example\nB;b.example',
      'a title above the header': 'Customers, 2026\n\nName;Website\nA;a.example\nB;b.example',
      'tabs and empty cells': 'Name\tNote\tDomain\n\t\ta.example\nB\t\tb.example',
      "Excel's sep line": 'sep=;\nName;Site\nA, Inc;a.example\nB, Inc;b.example',
      'a Markdown table': '| Name | URL |\n|---|:---:|\n| A | a.example |\n| B | b.example |',
      'quoted cells': '"A, ""the"" firm","a.example"\n"two\nlines", "b.example"',
      'a stray quote': '12" Pizza,a.example\n"B" Ltd,b.example',
      'decimal commas': '1,5;a.example\n2,25;b.example',
      'rows of several lengths': 'a.example\nb.example,a note,another',
      'numbers and times': '1,10.5,12:30,1.2.2026,a.example\n2,7,9:15,3.4.2026,b.example',
      'an e-mail column': 'jo@a.example,a.example\nal@b.example,b.example',
      'a column of user names': 'jo.smith,a.example\nal.jones,b.example',
      'a column of files': 'logo.png,a.example\nplan.pdf,b.example',
      'files that look like domains': 'notes.md,a.example\nphotos.zip,b.example',
      'a column of links beside the sites':
        'Profile,Website\nhttps://p.example/a,a.example\nhttps://p.example/b,b.example',
      'a company named like a site': 'Name,Website\nShop.com,a.example\nB,b.example',
      'trailing commas': 'a.example,\nb.example',
      'a cell with two URLs': 'Name,URL\nA,"a.example, b.example"',
      'a cell with two lines': 'Name,URL\nA,"a.example\nb.example"',
      'one column with two URLs in a row': 'URL\na.example,b.example',
      'one column with a quoted pair': 'Website\n"a.example; b.example"',
      'URLs joined by a word': 'a.example and b.example',
      'an unclosed quote in a note': 'a.example\t"big shop\nb.example\tsmall',
      'two stray quotes in notes': 'a.example\t"big shop\nb.example\t"small shop',
      'stray quotes that form a pair': 'URL\tNote\na.example\t"big\nb.example\tsells 12"',
      'a stray quote before the URL': '"Big,a.example\nB,b.example',
      'a multi-line note with a URL': 'a.example,"see\nx.example\nfor more"\nb.example,B',
      'multi-line notes before the URL': 'A,"x, y\nz",a.example\nB,"x\ny",b.example',
      'a code fence': '```csv\nurl\na.example\nb.example\n```',
      'Markdown bullets': '# Shops\n\n* Shop #1, Inc: a.example.\n  - [x] Node.js (b.example)',
      'a numbered list': '1. a.example\n2) `b.example`',
      'Markdown links': '[A, Inc](a.example)\n- **[B](b.example "B")** - see [notes](notes.md)',
      'links in a Markdown table':
        '| Shop | Note |\n|--|--|\n| [A](a.example) | x |\n| [B](b.example) | y |',
      "a spreadsheet's wrappers": '=HYPERLINK("a.example";"A")\n\'b.example',
    }),
  )('%s', ([, text]) => {
    expect(parseUrls(text)).toEqual(['a.example', 'b.example']);
    expect(parseInvalidRows(text)).toEqual([]);
  });

  const table = 'Name,Website\r\nMüller,a.example\r\nB,b.example\r\n';
  test.for([
    ['UTF-8 with a BOM', Buffer.from(`\ufeff${table}`)],
    ['UTF-16', Buffer.from(`\ufeff${table}`, 'utf16le')],
    ['Windows-1252', Buffer.from(table, 'latin1')],
  ])('%s', ([, bytes]) => {
    expect(parseUrls(bytes)).toEqual(['a.example', 'b.example']);
  });
});

test('keeps commas and semicolons inside the URLs of a plain list', () => {
  const urls = ['https://a.example/x,y', 'https://b.example/;v=1', 'c.example', 'd.example'];
  expect(parseUrls(urls.join('\n'))).toEqual(urls);
});

test('does not append other columns to a URL with a path', () => {
  expect(parseUrls('https://a.example/,A\nhttps://b.example/x,B')).toEqual([
    'https://a.example/',
    'https://b.example/x',
  ]);
});

test('accepts local hosts, IP addresses and international domain names', () => {
  const urls = [
    'localhost:3000',
    '127.0.0.1:8080/x',
    '[::1]',
    'http://wiki:80',
    'bücher.de',
    'notes.md',
  ];
  expect(parseUrls(urls.join('\n'))).toEqual(urls);
});

test('deduplicates URL variants and keeps distinct paths', () => {
  const list = read(
    'a.example\nhttp://WWW.A.example/\nhttps://a.example/#top\na.example/x\na.example/X',
  );
  expect(list.sites.map((site) => site.typed)).toEqual(['a.example', 'a.example/x', 'a.example/X']);
  expect(list.skipped).toMatchObject([
    { row: 2, kind: 'duplicate', text: 'http://WWW.A.example/', reason: 'repeats row 1' },
    { row: 3, kind: 'duplicate', of: { typed: 'a.example' } },
  ]);
});

test.for([
  'n/a',
  'TBD',
  '-',
  'http://n/a',
  'https://none/',
  'https://https://b.example',
  'https://www.',
  'http://no',
  'http://no./',
  'https://www.none',
  'http://0',
  'https://',
  'https://.com',
])('%s is an invalid row, even as the first', (text) => {
  const { skipped, otherColumns } = read(`1001,${text}\n1002,a.example`);
  expect(skipped).toMatchObject([{ row: 1, kind: 'invalid', text }]);
  expect(otherColumns).toEqual([{ index: 0, name: 'column_1' }]);
});

test('a row that is not a site is reported with its number', () => {
  const rows = [
    'Name,URL',
    'A,',
    'B,b.example',
    'C,n/a',
    'D,jo@d.example',
    'E,e.con',
    'F,ftp://f.example',
  ];
  const { skipped } = read([...rows, '', 'G,g.example is old', '# later', '#N/A,#N/A'].join('\n'));
  expect(skipped.map(({ row, kind, text }) => `${row} ${kind} ${text}`)).toEqual([
    '1 heading Name, URL',
    '2 invalid A',
    '4 invalid n/a',
    '5 invalid jo@d.example',
    '6 invalid e.con',
    '7 invalid ftp://f.example',
    '9 invalid g.example is old',
    '10 comment # later',
    '11 invalid #N/A',
  ]);
});

test.for([
  ['Accounts\nId;Website;;Owner\n007;a.example;;"Jo; Al"', { Id: '007', Owner: 'Jo; Al' }],
  ['007,a.example,Jo', { column_1: '007', column_3: 'Jo' }],
  ['| Id | URL |\n| 007 | a.example |', { Id: '007' }],
  ['a.example # main, old', {}],
])('the other columns of %j are kept', ([text, expected]) => {
  const { sites, otherColumns } = read(text);
  const kept = otherColumns.map(({ name, index }) => [name, sites[0].cells[index]]);
  expect(Object.fromEntries(kept)).toEqual(expected);
});

test.for([
  ['HTTP://WWW.A.example./', 'a.example'],
  ['a.example:8080/x/?q=%c3%a9#top', 'a.example:8080/x?q=%C3%A9'],
  ['a.example/#/shop/', 'a.example#/shop'],
  ['a.example//x/index.html', 'a.example//x/index.html'],
])('%s has the key that batch directories store', ([typed, key]) => {
  expect(read(typed).sites[0].key).toBe(key);
});

test('does not treat a mistyped first URL as a header', () => {
  expect(parseInvalidRows('htp://a.example\nb.example')).toMatchObject([{ row: 1 }]);
});

test('redacts the credentials in an invalid URL', () => {
  const invalid = parseInvalidRows('a.example\nhttps://jo:sec/ret@b.example/\njo:secret@c.example');
  expect(invalid.map((row) => row.text)).toEqual(['https://…@b.example/', '…@c.example']);
});

test('returns the credentials of a URL only in typedWithCredentials', () => {
  const seed = 'https://jo:sec,ret@a.example/';
  const { entries } = parseSiteList(`url\tnote\n${seed}\tWas ${seed}\n${seed}\tAgain`);
  expect(entries[1]).toMatchObject({ typed: 'https://a.example/', typedWithCredentials: seed });
  expect(JSON.stringify(entries).replaceAll(`"typedWithCredentials":"${seed}"`, '')).not.toContain(
    'sec',
  );
});

test('does not read a URL and an e-mail address in adjacent cells as credentials', () => {
  const { sites } = parseSiteList(
    'https://a.example,info@b.example\nhttps://c.example:81,jo@d.example',
  );
  expect(sites.map((site) => site.typedWithCredentials)).toEqual([
    'https://a.example',
    'https://c.example:81',
  ]);
});

test('reports a URL in a legacy code page as invalid', () => {
  const invalid = parseInvalidRows(Buffer.from('a.example\nhttps://b.example/bücher', 'latin1'));
  expect(invalid).toMatchObject([{ row: 2, reason: expect.stringContaining('UTF-8') }]);
});

describe('two columns of sites', () => {
  const text = 'Old site,New site\na.example,b.example\nc.example,d.example';

  test('are rejected with the choices', () => {
    expect(() => read(text)).toThrow('"Old site" (a.example), "New site" (b.example)');
    expect(() => read('a.example,b.example')).toThrow(
      expect.objectContaining({
        choices: [
          { number: 1, label: '1', example: 'a.example' },
          { number: 2, label: '2', example: 'b.example' },
        ],
      }),
    );
  });

  test.for(['new SITE', '2'])('are resolved by the column %s', (column) => {
    expect(parseUrls(text, column)).toEqual(['b.example', 'd.example']);
  });

  test('are listed when the column option names neither', () => {
    expect(() => read(text, 'url')).toThrow('It has: "Old site", "New site"');
  });
});

test.for([
  ['nothing', ' \n', 'is empty'],
  ['only e-mail addresses', 'Name,Email\nA,jo@a.example', 'no column of URLs'],
  ['only file names', 'Name,File\nA,notes.md\nB,photos.zip', 'no column of URLs'],
  ['an .xlsx', 'PK\u0003\u0004\u0014\0\u0006\0xl/workbook.xml', 'save the sheet as "CSV UTF-8"'],
])('rejects a file that contains %s with the cause', ([, text, message]) => {
  expect(() => read(text)).toThrow(message);
});

test.for([
  [['http://a.example/a,b.html']],
  [['https://a.example/wiki/Washington,_D.C.']],
  [['http://a.example/a,b.html', 'http://b.example/c,d.html']],
  [['http://a.example/', 'http://b.example/?m=0,0,9', 'http://c.example/a,b']],
  [['http://a.example/x;v=1', 'http://b.example/y;v=2']],
  [['http://a.example/a|b', 'http://b.example/a,b', 'http://c.example/a;b']],
])('keeps the delimiters in the URLs %j, with and without a header', ([urls]) => {
  expect(parseUrls(urls.join('\n'))).toEqual(urls);
  expect(parseUrls(['url', ...urls].join('\n'))).toEqual(urls);
});

test('keeps a comma in a URL when another line has a note', () => {
  const text = 'a.example\nb.example, a note\nhttp://c.example/a,b.html';
  expect(parseUrls(text)).toEqual(['a.example', 'b.example', 'http://c.example/a,b.html']);
});

test('rejects an ambiguous comma, until a header or the column option resolves it', () => {
  const text = 'http://a.example/x,1\nhttp://b.example/y,2';
  expect(() => read(text)).toThrow('is ambiguous');
  expect(parseUrls(text, '1')).toEqual(['http://a.example/x', 'http://b.example/y']);
  expect(parseUrls(`url\n${text}`)).toEqual(text.split('\n'));
});

test.for(['B,http://b.example/a,b.html', 'B,b.example,c.example'])(
  'reports the row %s, whose URL cell has an unquoted delimiter',
  (row) => {
    expect(parseInvalidRows(`Name,URL\nA,a.example\n${row}`)).toMatchObject([{ row: 3 }]);
  },
);

test.for([
  '* Shop A https://a.example/x,y\n* Shop B, Inc (https://b.example/z_(1)).',
  'My shops, by size\n\n- [A](https://a.example/x,y) [![CI](https://c.example/i)](https://c.example)\n- [B](https://b.example/z_(1))',
  'Shop A https://a.example/x,y\nShop B: https://b.example/z_(1)',
])('extracts complete URLs from %j', (text) => {
  expect(parseUrls(text)).toEqual(['https://a.example/x,y', 'https://b.example/z_(1)']);
});

test.for(['\t', ','])('reports invalid rows between stray quotes, delimited by %j', (delimiter) => {
  const text = 'n/a,"x\na.example,5"\nb.example,"y\nn/a,4"'.replaceAll(',', delimiter);
  expect(parseUrls(text)).toEqual(['a.example', 'b.example']);
  expect(parseInvalidRows(text)).toMatchObject([{ row: 1 }, { row: 4 }]);
});

test('splits a table whose rows omit trailing empty cells', () => {
  const text = 'a.example,A\nhttp://b.example/x,B\nhttp://c.example/y,C\nd.example';
  expect(parseUrls(text)).toEqual([
    'a.example',
    'http://b.example/x',
    'http://c.example/y',
    'd.example',
  ]);
});

test('entries lists every row in input order, including duplicates', () => {
  const text = 'URL\na.example\n\n"b.example\nhttp://a.example/\nc.example d.example\n* no URL';
  expect(read(text).entries.map(({ row, kind, typed }) => [row, kind, typed])).toEqual([
    [1, 'heading', undefined],
    [2, 'site', 'a.example'],
    [4, 'invalid', undefined],
    [5, 'duplicate', 'http://a.example/'],
    [6, 'site', 'c.example'],
    [6, 'site', 'd.example'],
    [7, 'invalid', undefined],
  ]);
});

test('maps every row with its number, whatever quotes the notes contain', async () => {
  const note = fc.string({ unit: fc.constantFrom('"', '"', 'x', ' ', "'"), maxLength: 5 });
  const notes = fc.array(note, { minLength: 1, maxLength: 8 });
  const property = fc.property(notes, fc.constantFrom('\t', ',', ';'), (texts, delimiter) => {
    const lines = texts.map((text, index) => `s${index}.example${delimiter}n${delimiter}${text}`);
    expect(read(lines.join('\n')).sites.map(({ row, typed }) => [row, typed])).toEqual(
      texts.map((_, index) => [index + 1, `s${index}.example`]),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
