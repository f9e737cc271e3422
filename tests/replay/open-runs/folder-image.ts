// A folder as one JSON value, which git can hold although there are repositories in it.
import { isUtf8 } from 'node:buffer';
import { mkdirSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

type Entry = { folder: true } | { link: string } | { mode: number; text: string } | { mode: number; base64: string };
export type FolderImage = Record<string, Entry>;

export function readImage(folder: string, isLeftOut: RegExp): FolderImage {
  const image: FolderImage = {};
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const name = relative(folder, path);
    if (isLeftOut.test(name)) continue;
    if (entry.isSymbolicLink()) image[name] = { link: readlinkSync(path) };
    else if (entry.isDirectory() && !readdirSync(path).length) image[name] = { folder: true };
    else if (entry.isFile()) {
      const [content, mode] = [readFileSync(path), statSync(path).mode & 0o777];
      image[name] = isUtf8(content) ? { mode, text: String(content) } : { mode, base64: content.toString('base64') };
    }
  }
  return image;
}

export function writeImage(folder: string, image: FolderImage): void {
  for (const [name, entry] of Object.entries(image)) {
    const path = join(folder, name);
    mkdirSync('folder' in entry ? path : dirname(path), { recursive: true });
    if ('link' in entry) symlinkSync(entry.link, path);
    if ('mode' in entry)
      writeFileSync(path, 'text' in entry ? entry.text : Buffer.from(entry.base64, 'base64'), { mode: entry.mode });
  }
}
