export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

export interface MakeRule {
  prerequisites: string[];
  recipe: string[];
}

/** Enough of a Makefile to tell what a target runs: its rules, with plain variables filled in. */
export function parseMakefile(text: string): Map<string, MakeRule> {
  const lines = text.replace(/\\\n\s*/g, ' ').split('\n');
  const variables = new Map([['MAKE', 'make']]);
  for (const line of lines) {
    const [, name, operator, value] = /^(?:export |override )?(\w+)\s*([:?+]*)=\s*(.*)/.exec(line) ?? [];
    if (name) variables.set(name, `${operator === '+' ? `${variables.get(name) ?? ''} ` : ''}${value}`);
  }
  const expand = (line: string, depth = 0): string =>
    line.replace(/\$[({](\w+)[)}]/g, (reference, name: string) =>
      depth < 4 ? expand(variables.get(name) ?? reference, depth + 1) : reference,
    );
  const splitWords = (part: string): string[] => expand(part).split(/\s+/).filter(Boolean);

  const rules = new Map<string, MakeRule>();
  let current: MakeRule[] = [];
  for (const line of lines) {
    if (line.startsWith('\t')) {
      for (const rule of current) rule.recipe.push(expand(line.trim()));
      continue;
    }
    const [, targets, prerequisites = '', inline] = /^([^#:=]+)::?(?![:=])([^#;]*)(?:;(.*))?/.exec(line) ?? [];
    if (!targets) continue;
    current = splitWords(targets).map((target) => {
      const rule = rules.get(target) ?? { prerequisites: [], recipe: [] };
      rule.prerequisites.push(...splitWords(prerequisites));
      if (inline) rule.recipe.push(expand(inline.trim()));
      rules.set(target, rule);
      return rule;
    });
  }
  return rules;
}
