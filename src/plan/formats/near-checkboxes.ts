// What a person would take for an open task in a checklist, though Markdown makes no box of it.
import type { PlanWarning } from '../unread-tasks.js';
import type { Block } from './markdown.js';

const OPEN_ITEM = /(?:[-*+]|\d+[.)])[ \t]+(?:\*\*|__)?\[(?: *|[-~/])\].*\S/.source;
const LISTED_BOX = new RegExp(`^[ \t>]*${OPEN_ITEM}`);
const INDENTED_BOX = new RegExp(`^(?: {4}| *\t)[ \t]*${OPEN_ITEM}`);
const BARE_BOX = /^[ \t]*(?:\*\*|__)?(?:\[[ -]\]|☐)[ *_]+\S/;
/** Not `[P]` or a footnote's `[1]`, and no link. */
const ODD_BOX =
  /^[*_]*(?:\\?\[ \\?\]|[☐⬜]|\[(?:[^\]px✓✔✅\d]|wip|to ?do|doing|open|pending|blocked|in[ _-]progress)\](?![([])).*[\p{L}\d]/iu;
/** Comments and code, within HTML or a paragraph. */
const QUOTED = /<!--[^]*?-->|<(pre|code|script|style|textarea)\b[^]*?<\/\1>|(`+)[^]*?\2/gi;
const AS_A_TASK = 'If it is a task, begin its line with "- [ ] ".';

/** At most one doubt for each block. `boxes` are the items that were read as boxes. */
export function findNearCheckboxes(blocks: Block[], boxes: ReadonlySet<Block>): PlanWarning[] {
  return blocks.flatMap((block, index) => {
    const doubt = doubtAbout(block, blocks[index - 1]);
    if (doubt || block.kind !== 'item' || boxes.has(block) || !ODD_BOX.test(block.text)) return doubt ?? [];
    return { line: block.line, message: `this item has no box that can be read. ${AS_A_TASK}` };
  });
}

function doubtAbout({ kind, text, line }: Block, before: Block | undefined): PlanWarning | undefined {
  if (!/[[☐]/.test(text)) return undefined;
  const shown = kind.endsWith('fence') ? text : text.replace(QUOTED, (quoted) => quoted.replace(/.+/g, '…'));
  const lines = shown.split('\n');
  const find = (pattern: RegExp, message: string, isLost = false): PlanWarning | undefined => {
    const offset = lines.findIndex((each) => pattern.test(each));
    return offset < 0 ? undefined : { line: line + offset, message, isLost };
  };

  switch (kind) {
    case 'html':
      return /^\s*<!--/.test(shown)
        ? find(LISTED_BOX, `this box is in a comment that is never closed. End the comment with "-->".`, true)
        : find(LISTED_BOX, 'this box is read as part of the HTML above it. Put a blank line before it.', true);
    case 'unclosed-fence':
    case 'overrun-fence':
      return find(
        LISTED_BOX,
        `this box is read as code, since the fence on line ${line - 1} is not closed before it. Close that fence.`,
        kind === 'unclosed-fence',
      );
    case 'indented': {
      // After prose, or with other text first, it may well be an example.
      const isAccident = LISTED_BOX.test(lines[0] ?? '') && before?.kind !== 'paragraph';
      return find(LISTED_BOX, 'this box is indented so far that it is read as code. Indent it less.', isAccident);
    }
    case 'heading':
      return find(BARE_BOX, `a box in a heading is not read. ${AS_A_TASK}`);
    case 'cell':
      return find(/^\[ \]/, `a box in a table is not read. ${AS_A_TASK}`);
    default:
      if (kind === 'item') lines[0] = '';
      return (
        find(
          INDENTED_BOX,
          'this box is indented so far that it is read as part of the text above. Indent it less.',
          true,
        ) ??
        find(LISTED_BOX, 'this box is read as part of the text above. Put a blank line before it.') ??
        find(BARE_BOX, `this box is not a list item. ${AS_A_TASK}`)
      );
  }
}
