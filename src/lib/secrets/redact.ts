// Finds secrets in text. It is apart from discover.ts, so that the supervisor need not load what reads files.
import { escape } from 'node:querystring';

export const HIDDEN = '[hidden]';
/** A pattern's length is limited, so a huge value is matched in pieces, none of them short. */
const PIECE = /.{1,2000}$|.{1000}/gs;

const KEY_BEGIN = '-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----';
const KEY_END = '-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----';
const LONGEST_KEY = 16_000;
/** Line breaks may be escaped, as in JSON. */
const KEY_GAP = String.raw`(?:\s|\\{1,2}[rn]|(?:Proc-Type|DEK-Info): [\w,-]{1,60}){1,40}`;
const KEY_WITH_BODY = `${KEY_BEGIN}(?:${KEY_GAP}[A-Za-z0-9+/=]{40,${LONGEST_KEY}}){1,200}`;
const ANY_KEY = new RegExp(`${KEY_BEGIN}[^"]{0,${LONGEST_KEY}}?${KEY_END}|${KEY_WITH_BODY}`, 'g');
const REAL_KEY = new RegExp(KEY_WITH_BODY, 'g');
const OPEN_KEY = new RegExp(String.raw`^${KEY_BEGIN}\r?\n(?:(?!.*-----END)[\w+/=:, \t-]*\r?\n)*$`);

const SHAPES = [
  String.raw`sk-(?:ant|proj|svcacct|or)-[\w-]{20,400}`, // Anthropic, OpenAI, OpenRouter
  String.raw`sk-[A-Za-z0-9]{32,200}`, // OpenAI, DeepSeek
  String.raw`[sr]k_live_[A-Za-z0-9]{20,200}`, // Stripe
  String.raw`gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{40,255}`,
  String.raw`glpat-[\w-]{20,200}`,
  String.raw`npm_[A-Za-z0-9]{36}\b`,
  String.raw`hf_[A-Za-z0-9]{34}\b`,
  String.raw`xox[abprs]-\d[\w-]{20,200}`, // Slack
  String.raw`A[KS]IA[A-Z0-9]{16}\b`, // AWS
  String.raw`AIza[\w-]{35}`, // Google
].join('|');
const KEY_SHAPES = new RegExp(String.raw`(?:\b|(?<=\\[nrt]))(?:${SHAPES})`, 'g');
/** Rules out most text several times faster, as it does not look for the start of a word. */
const MAYBE_KEY_SHAPE = new RegExp(SHAPES);
/** Unlike an AWS key's id, its secret half has no shape of its own, and is known by the name before it. */
const AWS_SECRET = /(aws_?secret_?(?:access_?)?key\W{1,6})([A-Za-z0-9/+]{40})(?![\w/+])/gi;
const SAMPLE_KEY = /example|dummy|fake|sample|placeholder|your[-_]|[-_]test[-_]|(.)\1{5}|1234567|abcdefg/i;

/** Unlike a word or a number, such a value does not turn up by chance. */
export const isDistinctive = (secret: string): boolean =>
  secret.length >= 16 || (secret.length >= 10 && /\d/.test(secret) && /[a-z]/i.test(secret));

const patterns = new WeakMap<string[], RegExp>();

/** Matches the values, also as JSON and URLs write them. The longest come first, as one secret may hold another. */
function compilePattern(secrets: string[]): RegExp {
  let pattern = patterns.get(secrets);
  if (!pattern) {
    const spellings = secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), escape(secret)]);
    const literals = [...new Set(spellings)]
      .flatMap((spelling) => spelling.match(PIECE) ?? [])
      .sort((a, b) => b.length - a.length)
      .map((literal) => literal.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    patterns.set(secrets, (pattern = new RegExp(literals.join('|') || '^(?!)', 'g')));
  }
  return pattern;
}

/** Hides the given values, private keys and the API keys of well-known services. */
export function redact(text: string, secrets: string[]): string {
  const hidden = text
    .replace(ANY_KEY, HIDDEN)
    .replace(compilePattern(secrets), HIDDEN)
    .replace(AWS_SECRET, `$1${HIDDEN}`);
  return MAYBE_KEY_SHAPE.test(hidden) ? hidden.replace(KEY_SHAPES, HIDDEN) : hidden;
}

/** A copy of JSON data, with secrets hidden in every string, or in those whose key `isFreeText`. */
export function redactDeep<T>(data: T, secrets: string[], isFreeText: (key: string) => boolean = () => true): T {
  const replace = (key: string, value: unknown): unknown =>
    typeof value === 'string' && isFreeText(key) ? redact(value, secrets) : value;
  return data && (JSON.parse(JSON.stringify(data, replace)) as T);
}

/** The secrets in a text. Stricter than `redact`: words, sample keys and a bare key header do not count. */
export function findSecret(text: string, secrets: string[]): string[] {
  const values = (text.match(compilePattern(secrets)) ?? []).filter(isDistinctive);
  const named = Array.from(text.matchAll(AWS_SECRET), ([, , key = '']) => key);
  const shaped = [...(text.match(KEY_SHAPES) ?? []), ...named].filter((key) => !SAMPLE_KEY.test(key));
  return [...new Set([...values, ...shaped, ...(text.match(REAL_KEY) ?? [])])];
}

/** Where the line begins that opens a private key which these lines leave unfinished. */
export function openKeyStart(lines: string): number | undefined {
  if (!lines.includes('PRIVATE KEY')) return undefined;
  const begin = lines.lastIndexOf('-----BEGIN ');
  const isOpen = begin >= 0 && lines.length - begin < LONGEST_KEY && OPEN_KEY.test(lines.slice(begin));
  return isOpen ? lines.lastIndexOf('\n', begin) + 1 : undefined;
}
