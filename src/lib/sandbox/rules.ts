import type { Rule } from './types.js';

const EVERYTHING: Rule = { path: '/', access: 'read' };

export const isBelow = (folder: string, path: string): boolean =>
  path !== folder && path.startsWith(folder === '/' ? '/' : `${folder}/`);

export const isAtOrBelow = (folder: string, path: string): boolean => path === folder || isBelow(folder, path);

/** The rule that decides for a real path. */
export const ruleFor = (rules: Rule[], path: string): Rule =>
  rules.findLast((rule) => isAtOrBelow(rule.path, path)) ?? EVERYTHING;

/** The rule that would decide for a rule's path without that rule. */
export const ruleAround = (rules: Rule[], { path }: Rule): Rule =>
  rules.findLast((rule) => isBelow(rule.path, path)) ?? EVERYTHING;
