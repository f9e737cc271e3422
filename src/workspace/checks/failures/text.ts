import type { Failure } from './types.js';

export const joinNames = (...names: (string | undefined)[]): string => names.filter(Boolean).join(' › ');

export const findAll = (text: string, pattern: RegExp): RegExpExecArray[] => [...text.matchAll(pattern)];

/** Adds up the number that each match captures first. */
export const sumMatches = (text: string, pattern: RegExp): number =>
  findAll(text, pattern).reduce((sum, [, count]) => sum + Number(count), 0);

export const firstLine = (text: string): string => /\S.*/.exec(text)?.[0].trimEnd() ?? '';

/** Each match of a heading, with the text between it and the next. */
export function splitSections(text: string, heading: RegExp): { match: RegExpExecArray; body: string }[] {
  const matches = findAll(text, heading);
  return matches.map((match, index) => ({
    match,
    body: text.slice(match.index + match[0].length, matches[index + 1]?.index),
  }));
}

/** Some runners list a test once for each of its errors. Only their count tells that from two tests with one name. */
export const dropExtraRepeats = (count: number, failures: Failure[]): Failure[] =>
  failures.length > count ? [...new Map(failures.map((failure) => [failure.id, failure])).values()] : failures;

/** A tool's complaint about a file. Where in the file it is changes with every edit above it, so that is left out. */
export function toDiagnostic(file: string, text: string): Failure {
  const message = text.trim().replace(/\s+/g, ' ');
  const stable = message.replace(/\b(line|column) \d+/g, '$1').replace(/(\.\w+):\d+(:\d+)?| \(\d+:\d+\)/g, '$1');
  return { id: `${file.replace(/^\.\//, '')}: ${stable}`, message };
}
