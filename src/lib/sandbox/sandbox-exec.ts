import type { Access, Rule } from './types.js';

const OPERATIONS: Record<Access, (filter: string) => string> = {
  write: (filter) => `(allow file-read-data file-write* ${filter})`,
  read: (filter) => `(allow file-read-data ${filter}) (deny file-write* ${filter})`,
  none: (filter) => `(deny file-read-data file-write* ${filter})`,
};

/** In a macOS profile the last rule that matches decides. Paths go in as parameters, so that none needs quoting. */
export function sandboxExecArgs(rules: Rule[]): string[] {
  const profile = [
    '(version 1) (allow default) (deny file-write*)',
    '(deny signal) (allow signal (target same-sandbox))',
    // Apple's tools keep their caches in /var/folders, whatever TMPDIR says.
    '(allow file-write* (subpath "/dev") (subpath "/private/var/folders"))',
    ...rules.map(({ access }, index) => OPERATIONS[access](`(subpath (param "P${index}"))`)),
  ];
  return ['-p', profile.join('\n'), ...rules.flatMap(({ path }, index) => ['-D', `P${index}=${path}`]), '--'];
}
