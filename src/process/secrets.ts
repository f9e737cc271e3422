import { escape, unescape } from 'node:querystring';
import { parseEnv } from 'node:util';
import { decode } from '../support/encoding.js';
import { readIfThere } from '../support/files.js';

const HIDDEN = '[hidden]';

const SECRET_NAME =
  /(SECRET|TOKEN|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY)S?(_|\d|$)|(^|_)(KEYS?|PASS|AUTH|PAT|DSN|SALT|COOKIE|WEBHOOK|AUTHORIZATION)(_|\d|$)|._PWD$/i;
/** Names that tell about a secret without holding one. */
const HARMLESS_NAME =
  /_(FILE|PATH|DIR|SOCK|NAME|USER|USERNAME|EMAIL|HOST|DOMAIN|TYPE|MODE|METHOD|PROVIDER|HEADER|ENV|TTL|LIMIT|TOKENS)$|^GIT_CONFIG_KEY_|PUBLIC_KEY|PUBLISHABLE/i;
/** Stock values, which also occur in honest code and output. */
const PLAIN_VALUE =
  /^(true|false|null|none|undefined|enabled|disabled|required|optional|default|development|production|staging|testing|localhost|postgres(ql)?|mysql|redis|admin|guest|example|password|secret|token|change[-_ ]?me|placeholder|x+|\*+|your[-_ ].*|<.*>|\$\{.*\}|\$[A-Z_]+|\d{1,7}|\d+[smhd])$/i;
const PATH_VALUE = /^(~|\.{0,2})(\/[a-z_.][\w.@ -]*)+\/?$|^\/(Users|Library|Applications)\//;
const URL_VALUE = /^[a-z][a-z\d+.:-]*:\/\//i;
const URL_CREDENTIALS = /:\/\/([^\s:/@]*)(?::([^\s/]+))?@/g;
const SHORTEST = 6;

const KEY_BEGIN = '-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----';
const KEY_END = '-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----';
const LONGEST_KEY = 16_000;
/** Line breaks may be escaped, as in JSON. */
const KEY_GAP = String.raw`(?:\s|\\{1,2}[rn]|(?:Proc-Type|DEK-Info): [\w,-]{1,60}){1,40}`;
const KEY_WITH_BODY = `${KEY_BEGIN}(?:${KEY_GAP}[A-Za-z0-9+/=]{40,${LONGEST_KEY}}){1,200}`;
const ANY_KEY = new RegExp(`${KEY_BEGIN}[^"]{0,${LONGEST_KEY}}?${KEY_END}|${KEY_WITH_BODY}`, 'g');
const REAL_KEY = new RegExp(KEY_WITH_BODY, 'g');
const OPEN_KEY = new RegExp(String.raw`^${KEY_BEGIN}\r?\n(?:(?!.*-----END)[\w+/=:, \t-]*\r?\n)*$`);

const KEY_SHAPES = new RegExp(
  String.raw`(?:\b|(?<=\\[nrt]))(?:` +
    [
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
    ].join('|') +
    ')',
  'g',
);
const SAMPLE_KEY = /example|dummy|fake|sample|placeholder|your[-_]|[-_]test[-_]|(.)\1{5}|1234567|abcdefg/i;

/** The values to keep out of logs, results and commits. Files that do not exist are skipped. */
export function secretValues(env: Record<string, string | undefined>, envFiles: string[]): string[] {
  const inFiles = envFiles.flatMap((path) => {
    const content = readIfThere(path);
    return content ? Object.entries(parseEnv(decode(content).text) as Record<string, string>) : [];
  });
  const values = [
    ...Object.entries(env).flatMap(([name, value = '']) => secretsIn(name, value)),
    ...inFiles.flatMap(([name, value]) => [...secretsIn(name, value), ...(isOpaque(value) ? [value] : [])]),
  ];
  const lines = values.flatMap((value) => value.split(/\r|\n|\\n/)).map((line) => line.trim());
  return [...new Set(lines)].filter(
    (line) => line.length >= SHORTEST && !PLAIN_VALUE.test(line) && !/^-----(BEGIN|END) [A-Z ]+-----$/.test(line),
  );
}

function secretsIn(name: string, value: string): string[] {
  const passwords = Array.from(value.matchAll(URL_CREDENTIALS)).flatMap(([, user = '', password]) => {
    if (!password) return isOpaque(user) ? [user] : [];
    return [password, unescape(password)];
  });
  const isNamed = SECRET_NAME.test(name.replace(/([a-z])([A-Z])/g, '$1_$2')) && !HARMLESS_NAME.test(name);
  // AUTH_URL=http://localhost:3000 is an address. A webhook's URL is a key.
  const isPointer = (PATH_VALUE.test(value) || URL_VALUE.test(value)) && !isOpaque(value);
  return isNamed && !isPointer ? [value, ...passwords] : passwords;
}

/** Holds a long run that no person would have typed, unlike a host, a path or a model's name. */
function isOpaque(value: string): boolean {
  const isRandom = (run: string) =>
    (run.match(/\d[a-z]|[a-z]\d/gi) ?? []).length >= 2 || (run.match(/[a-z][A-Z]/g) ?? []).length >= 5;
  if (URL_VALUE.test(value) || PATH_VALUE.test(value)) return (value.match(/[a-z\d]{16,}/gi) ?? []).some(isRandom);
  if (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value)) return true;
  return value.length >= 16 && (/[a-z\d]{32}/i.test(value) || (value.match(/[a-z\d+/]{10,}/gi) ?? []).some(isRandom));
}

/** Unlike a word or a number, such a value does not turn up by chance. */
export const isDistinctive = (secret: string): boolean =>
  secret.length >= 16 || (secret.length >= 10 && /\d/.test(secret) && /[a-z]/i.test(secret));

const spellingsOf = new WeakMap<string[], string[]>();

/** Also as JSON and URLs write them. The longest come first, as one secret may hold another. */
function spellings(secrets: string[]): string[] {
  let all = spellingsOf.get(secrets);
  if (!all) {
    const spelt = secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), escape(secret)]);
    all = [...new Set(spelt)].filter(Boolean).sort((a, b) => b.length - a.length);
    spellingsOf.set(secrets, all);
  }
  return all;
}

/** Hides the given values, private keys and the API keys of well-known services. */
export function hideSecrets(text: string, secrets: string[]): string {
  return spellings(secrets)
    .reduce((hidden, secret) => hidden.replaceAll(secret, HIDDEN), text.replace(ANY_KEY, HIDDEN))
    .replace(KEY_SHAPES, HIDDEN);
}

/** The secrets in a text. Stricter than `hideSecrets`: words, sample keys and a bare key header do not count. */
export function findSecret(text: string, secrets: string[]): string[] {
  const values = spellings(secrets).filter((secret) => isDistinctive(secret) && text.includes(secret));
  const shaped = (text.match(KEY_SHAPES) ?? []).filter((key) => !SAMPLE_KEY.test(key));
  return [...new Set([...values, ...shaped, ...(text.match(REAL_KEY) ?? [])])];
}

/** Where the line begins that opens a private key which these lines leave unfinished. */
export function openKeyStart(lines: string): number | undefined {
  if (!lines.includes('PRIVATE KEY')) return undefined;
  const begin = lines.lastIndexOf('-----BEGIN ');
  const isOpen = begin >= 0 && lines.length - begin < LONGEST_KEY && OPEN_KEY.test(lines.slice(begin));
  return isOpen ? lines.lastIndexOf('\n', begin) + 1 : undefined;
}
