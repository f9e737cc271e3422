// Anyone who reaches Temporal can read and send messages. So a message is encrypted with a secret that only the remote
// holds, and signed with a key that counts only once its owner has pushed it there.
import { createCipheriv, createDecipheriv, createPrivateKey, createPublicKey } from 'node:crypto';
import { generateKeyPairSync, randomBytes, sign, verify, type JsonWebKey, type KeyObject } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import * as z from 'zod';
import { readRecord, writeRecord } from '../../lib/files.js';
import { sharedEntrySchema, type SharedEntry } from './shared-entry.js';

const CIPHER = 'aes-256-gcm';
const IV_BYTES = 12;
const TAG_BYTES = 16;

const messageSchema = z.object({ signer: z.hex().length(64), signature: z.base64(), data: z.base64() });
export type Message = z.output<typeof messageSchema>;

/** A message is good for one execution only, so none can be replayed into another to change the order. */
export interface Channel {
  secret: string;
  execution: string;
}

export const createSecret = (): string => randomBytes(32).toString('hex');

export class SigningKey {
  /** The public key, in hexadecimal. */
  readonly name: string;
  private readonly key: KeyObject;

  /** Makes the key if that file does not hold one yet. */
  constructor(path: string) {
    const stored = readRecord<JsonWebKey>(path);
    const jwk = stored ?? generateKeyPairSync('ed25519').privateKey.export({ format: 'jwk' });
    if (!stored) writeRecord(path, jwk, { flush: true });
    this.key = createPrivateKey({ key: jwk, format: 'jwk' });
    this.name = Buffer.from(jwk.x ?? '', 'base64url').toString('hex');
  }

  seal(entries: SharedEntry[], { secret, execution }: Channel): Message {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv(CIPHER, Buffer.from(secret, 'hex'), iv);
    const encrypted = Buffer.concat([cipher.update(gzipSync(JSON.stringify(entries))), cipher.final()]);
    const data = Buffer.concat([iv, cipher.getAuthTag(), encrypted]).toString('base64');
    const signature = sign(null, Buffer.from(`${execution} ${data}`), this.key).toString('base64');
    return { signer: this.name, signature, data };
  }
}

/** Undefined for anything but a message that was sealed for this channel. Whether its signer may speak is left open. */
export function unseal(
  message: unknown,
  { secret, execution }: Channel,
): { signer: string; entries: SharedEntry[] } | undefined {
  try {
    const { signer, signature, data } = messageSchema.parse(message);
    const x = Buffer.from(signer, 'hex').toString('base64url');
    const key = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' });
    if (!verify(null, Buffer.from(`${execution} ${data}`), key, Buffer.from(signature, 'base64'))) return undefined;

    const bytes = Buffer.from(data, 'base64');
    const decipher = createDecipheriv(CIPHER, Buffer.from(secret, 'hex'), bytes.subarray(0, IV_BYTES));
    decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    const packed = Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]);
    const entries = z.array(z.unknown()).parse(JSON.parse(gunzipSync(packed).toString()));
    return { signer, entries: entries.flatMap((entry) => sharedEntrySchema.safeParse(entry).data ?? []) };
  } catch {
    return undefined;
  }
}
