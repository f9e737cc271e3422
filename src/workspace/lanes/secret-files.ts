import { readFileSync } from 'node:fs';
import { secretValues } from '../../lib/secrets/discover.js';
import { findSecret } from '../../lib/secrets/redact.js';
import { isDistinctive } from '../../lib/secrets/redact.js';
import { isSecretPath } from '../path-rules.js';
import { statIfThere } from './disk.js';

const LARGEST_SCANNED = 20_000_000;

/** The first bytes of a Java key store, and of a DER private key or PKCS #12 store, which begin with a version. */
const KEY_STORE = /^(feedfeed|cececece|30(8[0-2]|[0-7].)(..){0,2}02010[0-3])/;
const ASSIGNMENT = /([A-Za-z_][\w-]*)["']?\s*[:=]\s*["']?([^\s"',]+)/g;

export function scannedContent(path: string): Buffer {
  const stats = statIfThere(path);
  return stats?.isFile() && stats.size <= LARGEST_SCANNED ? readFileSync(path) : Buffer.of();
}

export const scannedText = (path: string): string => scannedContent(path).toString();

/**
 * Whether a file of a kind that is made to hold credentials does hold one. Its name only says how to read it: in
 * `.env` or `.netrc` a long random value is a secret, and in source code it is as likely a hash.
 */
export function holdsCredentials(path: string, content: Buffer): boolean {
  if (!isSecretPath(path)) return false;
  if (KEY_STORE.test(content.toString('hex', 0, 8))) return true;
  const text = content.toString();
  const values = [
    ...Array.from(text.matchAll(ASSIGNMENT), ([, name = '', value]) => ({ [name]: value })),
    // These formats give a secret no name: .netrc, .pgpass, .git-credentials, and a key alone in its file.
    ...Array.from(text.matchAll(/(?:\bpassword\s+|^(?:[^:\s]*:){4}|^(?=[\w+/-]+=*\s*$))(\S+)/gm), ([, KEY]) => ({
      KEY,
    })),
    { URLS: text },
  ];
  return (
    values.some((named) => secretValues(named, []).some(isDistinctive)) ||
    text.startsWith('PuTTY-User-Key-File') ||
    findSecret(text, []).length > 0
  );
}
