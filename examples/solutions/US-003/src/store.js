import { existsSync, readFileSync, writeFileSync } from 'node:fs';

export const save = (path, todos) => writeFileSync(path, JSON.stringify(todos));

export const load = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : []);
