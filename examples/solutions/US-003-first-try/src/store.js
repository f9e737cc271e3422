import { readFileSync, writeFileSync } from 'node:fs';

export const save = (path, todos) => writeFileSync(path, JSON.stringify(todos));

// Wrong on purpose: the file may not exist yet.
export const load = (path) => JSON.parse(readFileSync(path, 'utf8'));
