import { analyse } from 'chardet';
import iconv from 'iconv-lite';
import { isUtf8 } from 'node:buffer';

export interface Decoded {
  /** Without its byte-order mark. */
  text: string;
  /** Text as this file would hold it: `encode(text)` gives back the very bytes that were read. */
  encode(text: string): Buffer;
}

const BOM = '\ufeff';

export function decode(content: Buffer): Decoded {
  const encoding = isUtf8(content) ? 'utf8' : likeliestEncoding(content);
  const whole = read(content, encoding);
  const mark = whole.startsWith(BOM) ? BOM : '';
  return { text: whole.slice(mark.length), encode: (text) => write(mark + text, encoding) };
}

const read = (content: Buffer, encoding: string): string => iconv.decode(content, encoding, { stripBOM: false });
const write = (text: string, encoding: string): Buffer => iconv.encode(text, encoding, { addBOM: false });

/** Only an encoding that loses no byte will do, and Latin-1 never loses one. */
const likeliestEncoding = (content: Buffer): string =>
  analyse(content).find(({ name }) => iconv.encodingExists(name) && write(read(content, name), name).equals(content))
    ?.name ?? 'latin1';
