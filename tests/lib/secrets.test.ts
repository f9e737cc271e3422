import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { secretValues } from '../../src/lib/secrets/discover.js';
import { findSecret, redact, redactDeep } from '../../src/lib/secrets/redact.js';
import { tempFolder, writeFiles } from '../support/folders.js';

const OPAQUE = 'f3Kq9ZxL2mW7vB4nR8tY';
const inFile = (content: string | Buffer) =>
  secretValues({}, [join(writeFiles(tempFolder(), { '.env': content }), '.env'), '/no/such/.env']);
const privateKey = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({
  type: 'pkcs8',
  format: 'pem',
});
// Put together here, so that scanners do not take this file for a leak.
const githubToken = `ghp${'_'}${OPAQUE}${[...OPAQUE].reverse().join('')}`;

describe('secretValues', () => {
  test.each([
    ['ANTHROPIC_API_KEY', 'some-value', ['some-value']],
    ['PGPASSWORD', 'swordfish', ['swordfish']],
    ['npm_config_authToken', 'some-value', ['some-value']],
    ['DATABASE_URL', 'postgres://app:p%40ss-word@db/app', ['p%40ss-word', 'p@ss-word']],
    ['REMOTE', `https://${OPAQUE}@example.com/a.git`, [OPAQUE]],
    ['SLACK_WEBHOOK_URL', `https://example.com/${OPAQUE}`, [`https://example.com/${OPAQUE}`]],
    ['SIGNING_KEY', 'first line\nsecond line', ['first line', 'second line']],
    ['AWS_SECRET_ACCESS_KEY', `/k${OPAQUE}/x`, [`/k${OPAQUE}/x`]],
    ['PWD', '/home/someone/project', []],
    ['SSH_AUTH_SOCK', '/tmp/ssh-Xa81bZ/agent.1', []],
    ['GOOGLE_APPLICATION_CREDENTIALS', '/home/someone/key.json', []],
    ['GIT_AUTHOR_NAME', 'Some One', []],
    ['AUTH_URL', 'http://localhost:3000', []],
    ['MAX_OUTPUT_TOKENS', '128000', []],
    ['POSTGRES_PASSWORD', 'postgres', []],
    ['GITHUB_SHA', OPAQUE, []],
  ])('%s=%j', (name, value, expected) => {
    expect(secretValues({ [name]: value }, [])).toEqual(expected);
  });

  test('a .env file gives its opaque values whatever their names, and not its plain ones', () => {
    const plain = 'DEBUG=true\nPORT=3000\nNODE_ENV=development\nHOST=localhost\nMODEL=claude-sonnet-4-5-20250929\n';
    const more = 'SITE=https://api.example.com/v1\nTITLE="My small shop"\nAPI_KEY=your-key-here\n';
    expect(inFile(`${plain}${more}export THING="${OPAQUE}" # note\nDB_PASS='two words'\n`).sort()).toEqual([
      OPAQUE,
      'two words',
    ]);
  });

  test.each([
    ['CRLF and a byte-order mark', Buffer.from('\ufeffTOKEN=some-value\r\nPORT=1\r\n')],
    ['UTF-16', Buffer.from('\ufeffTOKEN=some-value\r\n', 'utf16le')],
    ['comments and blank lines', '# Keys\n\n  # more\nA=\n\nTOKEN=some-value\n'],
    ['a key that is commented out', '# TOKEN=some-value\n'],
    ['a key that is overridden', 'TOKEN=some-value\nTOKEN=\n'],
    ['a line that is no assignment', 'set -a\nTOKEN=some-value\n'],
  ])('a .env file with %s', (_, content) => {
    expect(inFile(content)).toEqual(['some-value']);
  });
});

describe('redact', () => {
  test('hides a value as it is, in JSON and in a URL', () => {
    const secret = 'pa"ss/wo$&rd';
    const text = `${secret} ${JSON.stringify({ secret })} ?p=${encodeURIComponent(secret)}`;
    expect(redact(text, [secret])).toBe('[hidden] {"secret":"[hidden]"} ?p=[hidden]');
  });

  test('hides the whole of a secret that holds another', () => {
    expect(redact('abcdef-and-more', ['abcdef', 'abcdef-and-more'])).toBe('[hidden]');
  });

  test('hides a huge value', () => {
    const secret = randomBytes(50_000).toString('base64');
    expect(redact(`<${secret}>`, [secret])).toMatch(/^<(\[hidden\])+>$/);
  });

  test('hides keys that it was not told of', () => {
    expect(redact(`a ${githubToken} b\n${privateKey}c`, [])).toBe('a [hidden] b\n[hidden]\nc');
    expect(redact(JSON.stringify([privateKey, `\n${githubToken}`]), [])).toBe('["[hidden]\\n","\\n[hidden]"]');
  });
});

describe('findSecret', () => {
  test.each([`key = "${OPAQUE}"`, githubToken, String(privateKey), JSON.stringify(privateKey)])('finds %#', (text) => {
    expect(findSecret(text, [OPAQUE])).not.toEqual([]);
  });

  test.each([
    'the swordfish is a fish',
    `AKIA${'IOSFODNN7'}EXAMPLE`,
    `ghp_${'x'.repeat(36)}`,
    `const header = '-----BEGIN PRIVATE KEY-----';\nconst footer = '-----END PRIVATE KEY-----';`,
    '-----BEGIN RSA PRIVATE KEY-----\n...\n-----END RSA PRIVATE KEY-----',
    `task-${randomBytes(20).toString('hex')}`,
  ])('lets honest text pass: %#', (text) => {
    expect(findSecret(text, ['swordfish'])).toEqual([]);
  });
});

test("an AWS key's secret half is found and hidden by the name before it", () => {
  const key = `${OPAQUE}/${OPAQUE.slice(1)}`;
  expect(findSecret(`aws_secret_access_key = ${key}`, [])).toEqual([key]);
  expect(redact(`{"awsSecretKey": "${key}"}`, [])).toBe('{"awsSecretKey": "[hidden]"}');
});

test('deep redaction reaches nested strings, and leaves the keys that are no free text', () => {
  const data = { kind: 'swordfish', items: [{ text: 'a swordfish', count: 1 }] };
  expect(redactDeep(data, ['swordfish'], (key) => key !== 'kind')).toEqual({
    kind: 'swordfish',
    items: [{ text: 'a [hidden]', count: 1 }],
  });
});
