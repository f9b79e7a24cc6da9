// Finds the fenced examples in the documentation.
//
// A comment before a fence changes how it is treated:
//   <!-- not run: needs Docker -->   <!-- exits 1 -->   <!-- keeps running -->   <!-- file: a.csv -->
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/cli.ts';

const FENCE = /^((?:[ \t]*<!--.*-->\s*)*)^([ \t]*)(`{3,})(\w*).*\n([\s\S]*?)^\2\3[ \t]*$/gm;
const LANGUAGES = {
  sh: 'sh',
  bash: 'sh',
  shell: 'sh',
  console: 'sh',
  ts: 'ts',
  typescript: 'ts',
  js: 'ts',
  javascript: 'ts',
  python: 'python',
  py: 'python',
};
const SERVICE_TOOLS = /\b(?:curl|jq|python3?|pip|psql|openssl)\b/;

/** Each step is `{ line, code }` with a `file` to save it as, or a `language` to run it in. */
export function parseSteps(markdown) {
  const steps = [];
  for (const match of markdown.matchAll(FENCE)) {
    const [, markers, indent, , tag, body] = match;
    const line = (markdown.slice(0, match.index) + markers).split('\n').length;
    const code = body.replace(new RegExp(`^${indent}`, 'gm'), '');
    const file = /<!-- file: (\S+) -->/.exec(markers)?.[1];
    const language = LANGUAGES[tag];
    if (file) steps.push({ line, code, file });
    if (file || !language || /<!-- not run: \S/.test(markers)) continue;

    const exitCode = Number(/<!-- exits (\d+) -->/.exec(markers)?.[1] ?? 0);
    const step = {
      line,
      code,
      language,
      exitCode,
      keepsRunning: markers.includes('<!-- keeps running -->'),
    };
    const continues = language !== 'sh' && !/^(?:import|from) /m.test(code);
    const previousStep =
      continues && steps.findLast((candidate) => candidate.language === language);
    if (previousStep) previousStep.continuations.push(code);
    else steps.push({ ...step, continuations: [] });
  }
  return steps;
}

/** Lists the pages with runnable examples. `needsServices` is true if one uses Python or `SERVICE_TOOLS`. */
export function findPagesWithExamples() {
  return globSync(['README.md', 'sdks/*/README.md', 'docs/**/*.md'], { cwd: ROOT })
    .map((name) => ({ name, steps: parseSteps(readFileSync(join(ROOT, name), 'utf8')) }))
    .filter(({ steps }) => steps.some((step) => step.language))
    .map((page) => ({ ...page, needsServices: page.steps.some(needsServices) }));
}

function needsServices({ language, code }) {
  return language === 'python' || (language === 'sh' && SERVICE_TOOLS.test(code));
}
