import { unescape } from 'node:querystring';
import { parseEnv } from 'node:util';
import { decode } from '../encoding.js';
import { readIfThere } from '../files.js';

const SECRET_NAME =
  /(SECRET|TOKEN|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY)S?(_|\d|$)|(^|_)(KEYS?|PASS|AUTH|PAT|DSN|SALT|COOKIE|WEBHOOK|AUTHORIZATION)(_|\d|$)|._PWD$/i;
/** Names that tell about a secret without holding one. */
const HARMLESS_NAME =
  /_(FILE|PATH|DIR|SOCK|NAME|USER|USERNAME|EMAIL|HOST|DOMAIN|TYPE|MODE|METHOD|PROVIDER|HEADER|ENV|TTL|LIMIT|TOKENS)$|^GIT_CONFIG_KEY_|PUBLIC_KEY|PUBLISHABLE/i;
const SETTING_NAME = /(^|_)(TITLE|MODEL|REGION|LEVEL|LOCALE|LANG|TZ|TIMEZONE|VERSION|BUCKET|DB|DATABASE|PUBLIC)(_|$)/i;
/** Stock values, which also occur in honest code and output. */
const PLAIN_VALUE =
  /^(true|false|null|none|undefined|enabled|disabled|required|optional|default|development|production|staging|testing|localhost|postgres(ql)?|mysql|redis|admin|guest|example|password|secret|token|change[-_ ]?me|placeholder|x+|\*+|your[-_ ].*|<.*>|\$\{.*\}|\$[A-Z_]+|\d{1,7}|\d+[smhd])$/i;
const PATH_VALUE = /^(~|\.{0,2})(\/[a-z_.][\w.@ -]*)+\/?$|^\/(Users|Library|Applications)\//;
const URL_VALUE = /^[a-z][a-z\d+.:-]*:\/\//i;
const URL_CREDENTIALS = /:\/\/([^\s:/@]*)(?::([^\s/]+))?@/g;
const SHORTEST = 6;

/**
 * The values to keep out of logs, results and commits. Files that do not exist are skipped. `doubtful` adds .env
 * values that merely may be secret: hiding those costs a log little, but would garble a prompt or a file.
 */
export function secretValues(
  env: Record<string, string | undefined>,
  envFiles: string[],
  { doubtful = false } = {},
): string[] {
  const isWithheld = (name: string, value: string): boolean =>
    isOpaque(value) || (doubtful && mayBeSecret(name, value));
  const inFiles = envFiles.flatMap((path) => {
    const content = readIfThere(path);
    return content ? assignmentsIn(decode(content).text) : [];
  });
  const values = [
    ...Object.entries(env).flatMap(([name, value = '']) => secretsIn(name, value)),
    ...inFiles.flatMap(([name, value]) => [...secretsIn(name, value), ...(isWithheld(name, value) ? [value] : [])]),
  ];
  const lines = values.flatMap((value) => value.split(/\r|\n|\\n/)).map((line) => line.trim());
  return [...new Set(lines)].filter(
    (line) => line.length >= SHORTEST && !PLAIN_VALUE.test(line) && !/^-----(BEGIN|END) [A-Z ]+-----$/.test(line),
  );
}

/** In a .env file, a value is taken for a secret unless its name or its form says that it is none. */
const mayBeSecret = (name: string, value: string): boolean =>
  value.length >= 8 &&
  !/^[A-Z]?[a-z]+$/.test(value) &&
  !HARMLESS_NAME.test(`_${name}`) &&
  !SETTING_NAME.test(name) &&
  !URL_VALUE.test(value) &&
  !PATH_VALUE.test(value);

/** Lines are also read one by one, since a value that is commented out or overridden may be a key that still works. */
const assignmentsIn = (text: string): [string, string][] =>
  [text, ...(text.match(/\b\w+=.+/g) ?? [])].flatMap((part) =>
    Object.entries(parseEnv(part) as Record<string, string>),
  );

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
