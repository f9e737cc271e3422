// Compares settings line by line, which works alike for JSON, YAML, TOML and JavaScript.
import { isBuildOutput, isDependencyPath } from '../path-rules.js';

// Whatever is added under one of these leaves something out.
const EXCLUDES = /ignore|exclude|skip|xfail|deselect|disable|omit|allow(?!Js|Import)|['"](off|warn)['"]/i;
// One of these narrows a check when it is new. More entries under it widen the check.
const SELECTS = /^\W*(include|roots|testMatch|testRegex|testpaths|spec|grep|select|python_\w+)\b|\s-m\s/i;
const SWITCHES_OFF =
  /modifyitems|runtest|sessionfinish|script-shell|node-options|testNamePattern|collect-only|\s-k\s|noCheck|(tests?|harness|enabled|strict\w*|no[A-Z]\w+)\W* *[=:] *false|\w\W?: *0$/;

/** Each line of a setting, after the lines that it is nested in. */
export function listSettingLines(name: string, value: unknown): string[][] {
  if (value === undefined) return [];
  const text = typeof value === 'string' && name === 'all' ? value : `${name}: ${JSON.stringify(value, null, 1)}`;
  let parents: { depth: number; line: string }[] = [];
  return [...text.matchAll(/^([ \t]*)(?![#*]|\/[/*]|import |[\])},; ]*$)(\S.*?)[,; ]*$/gm)].map(
    ([, indent = '', raw = '']) => {
      const line = raw.replaceAll('"', "'");
      // A heading such as `[mypy]` holds the unindented lines under it.
      const depth = !indent && /^\[.+\]$/.test(line) ? -1 : indent.length;
      parents = [...parents.filter((parent) => parent.depth < depth), { depth, line }];
      return parents.map((parent) => parent.line);
    },
  );
}

const listPatterns = (line: string): string[] =>
  (line.match(/(?<=')[^',]+(?='(?!:))/g) ?? [line]).map((pattern) =>
    pattern.replace(/<rootDir>|\\|^[*./]*\/|\/[*/]*$|[*$^]/g, ''),
  );

const isGenerated = (pattern: string): boolean => isBuildOutput(pattern) || isDependencyPath(pattern);

export function isWeakened(olds: string[][], news: string[][]): boolean {
  const [had, has] = [new Set(olds.map(String)), new Set(news.map(String))];
  const isExclusion = (entry: string[]): boolean => EXCLUDES.test(String(entry));
  if (olds.some((entry) => !has.has(String(entry)) && !isExclusion(entry))) return true;
  return news.some((entry) => {
    const line = entry.at(-1) ?? '';
    if (had.has(String(entry)) || (isExclusion(entry) && /[[{]$/.test(line))) return false;
    const isListed = (pattern: string): boolean =>
      olds.some((old) => isExclusion(old) && listPatterns(old.at(-1) ?? '').includes(pattern));
    if (isExclusion(entry))
      return /'(off|warn)'/.test(line) || !listPatterns(line).every((each) => isGenerated(each) || isListed(each));
    return SELECTS.test(line) || SWITCHES_OFF.test(line);
  });
}

/** Whether the settings switch a tool off, or leave out one of these files. */
export function hidesAny(entries: string[][], files: string[]): boolean {
  if (files.length && entries.some((entry) => SWITCHES_OFF.test(entry.at(-1) ?? ''))) return true;
  return entries
    .flatMap((entry) => (EXCLUDES.test(String(entry)) ? listPatterns(entry.at(-1) ?? '') : []))
    .some((pattern) => pattern && !isGenerated(pattern) && files.some((file) => file.includes(pattern)));
}
