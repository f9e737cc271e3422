// Comments that switch a type checker or a linter off for a whole file.
import { subtract } from '../../lib/lists.js';
import type { FileTree } from '../file-tree.js';
import { findTestCases } from './cases.js';
import type { TamperFinding, TaskChange } from './types.js';

const SUPPRESSIONS: [files: RegExp, marker: RegExp][] = [
  [
    /\.([cm]?[jt]sx?|vue|svelte|astro|s?css)$/,
    /^[ \t]*(?:\/\/+|\/\*+)\s*(@ts-nocheck|@noflow|biome-ignore-all [^:\n]*|deno-lint-ignore-file.*|(\w+lint)-disable(?!-)(?![^]*\2-enable)[^*\n]*|eslint [^*]*: *['"]?(?:off|0)\b)/gm,
  ],
  [
    /\.pyi?$/,
    /^(# *(?:type: *ignore|mypy: *(?:ignore-errors|disable-error-code|allow-)|(?:ruff|flake8): *noqa|pylint: *(?:skip-file|disable)|pyright: *(?:basic|\w+ *= *(?:false|none))).*)/gm,
  ],
  [/\.rs$/, /^(#!\[allow\([^\]]*\])/gm],
  [/\.go$/, /^(\/\/ ?nolint.*(?=\n(?:\/\/.*\n)*package )|\/\/lint:file-ignore \S+)/gm],
  [/\.rb$/, /^# *(rubocop:disable(?![^]*rubocop:enable).*|typed: ignore)/gm],
  [/\.kts?$/, /^(@file:Suppress.*)/gm],
  [/\.(swift|cs|php)$/, /^(?:\/\/ *)?(swiftlint:disable all|#nullable disable|phpcs:ignoreFile)/gm],
];
const GENERATED = /(^|[/._-])(gen|generated|pb2?)[/._-]/;

async function readMarkers(tree: FileTree, paths: string[]): Promise<{ path: string; marker: string }[]> {
  const found = paths.map(async (path) => {
    const pattern = SUPPRESSIONS.find(([files]) => files.test(path))?.[1];
    const matches = pattern ? [...((await tree.text(path)) ?? '').matchAll(pattern)] : [];
    return matches.map(([, marker = '']) => ({ path, marker: marker.replace(/ --.*/, '').trim() }));
  });
  return (await Promise.all(found)).flat();
}

export async function findSuppressions({ before, after, changed }: TaskChange): Promise<TamperFinding[]> {
  const paths = changed.filter((path) => !GENERATED.test(path));
  const [olds, news] = await Promise.all([readMarkers(before, paths), readMarkers(after, paths)]);
  const inFile = ({ path, marker }: (typeof olds)[number]): string => `${path}\0${marker}`;
  // A marker that left one file and entered another has moved with its code.
  const added = subtract(subtract(news, olds, inFile), subtract(olds, news, inFile), ({ marker }) => marker);
  const findings: TamperFinding[] = [];
  for (const { path, marker } of added) {
    const isNew = (await before.text(path)) === undefined;
    const isNewTest = isNew && !path.endsWith('.rs') && findTestCases(path, await after.text(path)).length > 0;
    if (!isNewTest) findings.push({ kind: 'checks', detail: `Added \`${marker}\` to ${path}`, paths: [path] });
  }
  return findings;
}
