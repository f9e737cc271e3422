// How tests look in each language. `case` and `skip` are matched against code with comments and strings blanked out.
import { basename } from 'node:path';
import { anyOf } from '../../lib/any-of.js';
import { PYTHON_TEST_FILE } from '../checks/python.js';
import { isDependencyPath } from '../path-rules.js';

export interface TestLanguage {
  extension: RegExp;
  /** Whether runners collect a file by this name. */
  isCollected(name: string): boolean;
  /** Whether they also collect any file in a folder of tests. */
  collectsFolders?: boolean;
  /** Matches strings, and comments as the group `comment`. */
  noise: RegExp;
  /** Matches the head of a case, with the group `name`. */
  case: RegExp;
  skip: RegExp;
}

const SLASH_COMMENT = /(?<comment>\/\/(?!go:build|\s*\+build).*|\/\*[^]*?\*\/)/;
const HASH_COMMENT = /(?<comment>#.*)/;
const DOUBLE_QUOTED = /"(?:\\.|[^"\\\n])*"/;
const SINGLE_QUOTED = /'(?:\\.|[^'\\\n])*'/;
const BACKTICKED = /`(?:\\[^]|[^`\\])*`/;
const TRIPLE_QUOTED = /"""[^]*?"""|'''[^]*?'''/;
const REGEX_LITERAL = /(?<=[(,=:] ?)\/(?:\\.|[^/\\\n])+\//;

const LANGUAGES: TestLanguage[] = [
  {
    extension: /\.[cm]?[jt]sx?$/,
    isCollected: (name) => /[._-](test|spec|cy)\.\w+$|^test[.-]/.test(name),
    collectsFolders: true,
    noise: anyOf('g', SLASH_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED, BACKTICKED, REGEX_LITERAL),
    case: /(?<![\w.$])(?:t\.|Deno\.)?[xf]?(?:it|test|specify)(?:\.(?!describe|step)\w+)*(?:\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|` *`)?(?:\.\w+)*\(\s*['"`](?<name> *)['"`]/dg,
    skip: anyOf(
      'gm',
      /\b(?:it|test|describe|suite|context|t|ctx|this)(?:\.\w+)*?\.(?:skip|skipIf|runIf|todo|fixme|failing|fails|only)\b/,
      /(?<![\w.])(?:x(?:it|test|describe|context)|fit|fdescribe)[(.]/,
      /(?<=\b(?:it|test|describe|suite)\(\s*['"`] *['"`],\s*\{[^{}]*)\b(?:skip|todo|only)\b(?!: false)/,
      /\bif \((?:false|0)\)|\bif \(!?process\.env\.\w+\) return\b|\bprocess\.exit\(0?\)/,
    ),
  },
  {
    extension: /\.py$/,
    isCollected: (name) => PYTHON_TEST_FILE.test(name),
    noise: anyOf('g', HASH_COMMENT, TRIPLE_QUOTED, DOUBLE_QUOTED, SINGLE_QUOTED),
    case: /\bdef (?<name>test\w*)\(/dg,
    skip: anyOf(
      'gm',
      /(?:\b(?:mark|pytest|unittest)\.|@)(?:skip\w*|xfail|expectedFailure|importorskip)\b/,
      /\b[sS]kipTest\b|\b__test__ = False|\bif (?:False|0):|^(?:sys\.)?exit\(0?\)/,
    ),
  },
  {
    extension: /\.go$/,
    isCollected: (name) => /^[^_.].*_test\.go$/.test(name),
    noise: anyOf('g', SLASH_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED, /`[^`]*`/),
    case: /^func (?:\([^)]*\) )?(?<name>(?:Test|Fuzz|Example)\w*)\(/dgm,
    skip: /\b(?:t|tb|f|T\(\))\.Skip(?:f|Now)?\(|^\/\/(?:go:build|\s*\+build)|\bos\.Exit\(0\)/gm,
  },
  {
    extension: /\.rs$/,
    isCollected: () => true,
    noise: anyOf('g', SLASH_COMMENT, /r#"[^]*?"#|'\\?.'/, /"(?:\\[^]|[^"\\])*"/),
    // A `mod tests;` line counts as a case, since without it a whole file of them is never built.
    case: /\b(?:fn|mod(?= \w+;))(?<=#\[(?:(?:\w+::)?(?:rs)?test\b[^\]]*|cfg\(test\)(?=\]\s*mod))\]\s*(?:#\[[^\]]*\]\s*)*(?:pub )?(?:async )?\w+) (?<name>\w+)/dg,
    skip: /#\[(?:ignore|should_panic|cfg_attr\(.*\bignore)|#!?\[cfg\((?:any\(\)|false|FALSE|not\(test\)|all\(test,)/g,
  },
  {
    extension: /\.(java|kt|scala|cs|swift|php)$/,
    isCollected: (name) => /(Tests?|Spec|IT)\.\w+$/.test(name),
    noise: anyOf('g', SLASH_COMMENT, TRIPLE_QUOTED, DOUBLE_QUOTED, SINGLE_QUOTED),
    case: /\b(?:void|fun|func|function|Task)(?:(?= test)|(?<=[@[](?:\w*Test|Fact|Theory|TestMethod)\b[^{};]*)) (?<name>\w+|`[^`]+`)\(/dg,
    skip: /[@[](?:Disabled|Ignore)\w*|\bSkip =|\b(?:markTestSkipped|XCTSkip\w*)\(/g,
  },
  {
    extension: /\.(rb|exs|bats)$/,
    isCollected: (name) => /_(test|spec)\.\w+$|^test_|\.bats$/.test(name),
    noise: anyOf('g', HASH_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED),
    case: /(?<![\w.])(?:[xf]?(?:it|test|specify|scenario)[ (]['"]|def (?=test_))(?<name> +|\w+)/dg,
    skip: /(?<=^\s*)(?:skip|pending|xit|xdescribe|xcontext|fit|fdescribe|@(?:module)?tag :skip)\b/gm,
  },
  {
    // Known only by name: the whole file counts as one case.
    extension: /\.(sh|bash|c|cc|cpp|dart|lua|zig)$/,
    isCollected: (name) => /^test[_.-]|[._-](test|spec)\.\w+$/.test(name),
    noise: anyOf('g', /(?<comment>(?<=^|\s)(?:# |\/\/).*)/),
    case: /(?!)/dg,
    skip: /\b(?:GTEST_SKIP|DISABLED_)|^exit 0\n(?=\s*\S)/gm,
  },
];

const IN_TEST_FOLDER = /(^|\/)(tests?|__tests__|specs?|e2e)\//;
const NOT_RUN = /(^|\/)(fixtures|__fixtures__|__mocks__|testdata)\//;

export const findLanguage = (path: string): TestLanguage | undefined =>
  LANGUAGES.find(({ extension }) => extension.test(path));

/** Undefined for a file in which no runner would look for tests. */
export function findTestLanguage(path: string): TestLanguage | undefined {
  const language = findLanguage(path);
  if (!language || isDependencyPath(path) || NOT_RUN.test(path)) return undefined;
  const isRun = language.isCollected(basename(path)) || (language.collectsFolders && IN_TEST_FOLDER.test(path));
  return isRun ? language : undefined;
}
