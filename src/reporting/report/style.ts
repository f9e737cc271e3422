/** Every tone has a contrast of 4.5 or more on the page, on a card and on its own tint. */
export const COLOURS = {
  light: {
    ...{ page: '#f6f7f9', card: '#ffffff', ink: '#1c2128', line: '#dde1e6' },
    ...{ quiet: '#505a66', good: '#116332', bad: '#a8201f', warning: '#774c00', plain: '#2550b8' },
  },
  dark: {
    ...{ page: '#111418', card: '#1a1e24', ink: '#e3e7ec', line: '#2f363f' },
    ...{ quiet: '#a5aeb9', good: '#5cc788', bad: '#ff8f8a', warning: '#e2b352', plain: '#8db0fa' },
  },
};
export const TINT_PERCENT = 12;

const declare = (colours: Record<string, string>): string =>
  Object.entries(colours)
    .map(([name, colour]) => `--${name}: ${colour}`)
    .join('; ');
const tint = (percent = TINT_PERCENT): string => `color-mix(in srgb, var(--tone) ${percent}%, var(--card))`;

export const STYLE = `
:root { color-scheme: light dark; --mono: ui-monospace, Menlo, monospace; ${declare(COLOURS.light)} }
@media (prefers-color-scheme: dark) { :root { ${declare(COLOURS.dark)} } }
.good, .d2h-ins { --tone: var(--good) } .bad, .d2h-del { --tone: var(--bad) } .plain { --tone: var(--plain) }
.warning { --tone: var(--warning) } .quiet { --tone: var(--quiet) }

* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
main { max-width: 1240px; margin: auto; padding: 28px 20px 64px }
h1 { margin: 0; font-size: 24px } h2 { margin: 28px 0 10px; font-size: 17px } h3 { margin: 0; font-size: 15px } p { margin: 6px 0 }
a { color: inherit } code, pre { font: 13px/1.45 var(--mono) }
pre, .command { background: var(--page); border: 1px solid var(--line); border-radius: 6px; color: var(--ink) }
pre { margin: 4px 0 8px; padding: 8px 10px; white-space: pre-wrap }
.command { display: inline-block; margin: 2px 0; padding: 2px 8px; user-select: all }
.command + .note { display: inline-block }
.text { white-space: pre-wrap } .note, .cut { color: var(--quiet); font-size: 13px; font-weight: 400 }
.card { padding: 12px 16px; background: var(--card); border: 1px solid var(--line); border-radius: 8px }
.badge { display: inline-block; padding: 0 9px; border-radius: 10px; background: ${tint()}; color: var(--tone); font-size: 12px; font-weight: 600 }
h1 .badge { padding: 2px 12px; border-radius: 14px; font-size: 14px; vertical-align: middle }
summary { cursor: pointer }

.verdict, .need, .cautions { margin-bottom: 10px; border-left: 4px solid var(--tone) }
.verdict { margin-top: 14px } .verdict h2 { margin: 0; font-size: 22px } .verdict h2, .need h3 span { color: var(--tone) }
.strip { display: grid; grid-template-columns: repeat(auto-fit, minmax(8px, 1fr)); gap: 2px; margin: 12px 0 }
.strip a { height: 10px; border-radius: 2px; background: var(--tone) } .strip .quiet { background: var(--line) }
.cautions { display: grid; grid-template-columns: max-content 1fr; gap: 6px 12px } .cautions p { margin: 0 }

.tasks { padding: 0 } .tasks > details { border-top: 1px solid var(--line) }
.row { position: relative; display: grid; grid-template-columns: 110px 1fr 110px 64px 110px 70px 104px; gap: 10px; padding: 8px 16px 8px 34px; font-size: 14px }
.row > :nth-child(n + 4) { text-align: right; font-variant-numeric: tabular-nums } .row.note { font-size: 12px }
summary.row::-webkit-details-marker { display: none } summary.row:hover { background: var(--page) }
summary.row::before { content: ''; position: absolute; top: 15px; left: 14px; width: 6px; height: 6px; border: solid var(--quiet); border-width: 0 2px 2px 0; rotate: -45deg }
[open] > summary.row::before { top: 13px; rotate: 45deg }
.body { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 2.6fr); gap: 8px 24px; padding: 4px 16px 16px 34px; scroll-margin-top: 80px; font-size: 14px }
.body h3 { font-size: 14px } .asked { position: sticky; top: 12px; align-self: start; max-height: 95vh; overflow: auto }
.asked ul { margin: 6px 0; padding-left: 18px } .asked p + h3 { margin-top: 12px }
.attempt { margin-top: 14px; padding-top: 10px; border-top: 1px solid var(--line) }
.log:not(.plain), .failure b { color: var(--tone) } .failure { margin: 8px 0; padding-left: 10px; border-left: 3px solid var(--tone) }

.file { margin: 8px 0; border: 1px solid var(--line); border-radius: 6px; overflow: hidden }
.file > summary, .d2h-info { background: var(--page) } .file > summary { padding: 4px 10px } .file .cut { margin: 0; padding: 4px 10px; border-top: 1px solid var(--line) }
.diff { font: 12px/1.5 var(--mono); white-space: pre-wrap; tab-size: 4 }
.diff p { display: grid; grid-template-columns: 5ch 5ch 1fr; margin: 0 }
.diff .d2h-info { display: block; padding: 1px 10px; color: var(--quiet) }
.diff i { color: var(--quiet); font-style: normal; text-align: right; white-space: nowrap; user-select: none }
.diff p > span { position: relative; padding: 0 6px 0 3ch } .diff p > span::before { position: absolute; left: 1ch }
.d2h-ins, .d2h-del { background: ${tint()} } .d2h-ins > span::before { content: '+' } .d2h-del > span::before { content: '−' }
.diff ins, .diff del { border-radius: 2px; background: ${tint(30)}; text-decoration: none }

.totals { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 10px; color: var(--quiet); font-size: 13px }
.totals b { display: block; color: var(--ink); font-size: 18px; white-space: nowrap }
.models { margin-top: 10px; font-size: 14px } table { width: 100%; border-collapse: collapse } th { color: var(--quiet); font-size: 12px; font-weight: 400 }
th, td { padding: 2px 0 2px 8px; text-align: right; overflow-wrap: normal } tr > :first-child { padding-left: 0; text-align: left; overflow-wrap: anywhere }

.timeline { display: grid; grid-template-columns: fit-content(30%) 1fr; gap: 4px 12px; color: var(--quiet); font-size: 12px; line-height: 22px }
.lane { position: relative; height: 22px; background: var(--page) }
.lane a { position: absolute; display: flex; flex-wrap: wrap; justify-content: center; height: 100%; min-width: 2px; overflow: hidden; border-radius: 3px;
  background: var(--tone); box-shadow: 1px 0 var(--card), -1px 0 var(--card); color: var(--card); text-decoration: none; white-space: nowrap }
/* An id that does not fit beside this wraps out of sight, so none is ever shown in part. */
.lane a::before { content: ''; width: 1px; height: 100% } .lane .bad { z-index: 1 }
.axis { display: flex; line-height: 16px } .axis span { flex: 1; padding-right: 4px; border-right: 1px solid var(--line); text-align: right }
.legend { display: flex; flex-wrap: wrap; grid-column: 1 / -1; column-gap: 14px }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 5px; border-radius: 2px; background: var(--tone) }

.graph { max-height: 560px; overflow: auto } .graph > svg { display: block }
.graph rect { fill: ${tint()}; stroke: var(--tone) }
.graph text { fill: var(--ink); font: 12px var(--mono) } .graph .id { fill: var(--tone); font-weight: 600 } .graph a { text-decoration: none }
.graph polyline { fill: none; stroke: var(--quiet); stroke-linejoin: round; marker-end: url(#arrow) } .graph path { fill: var(--quiet) }

@media (max-width: 860px) {
  main { padding: 16px 10px 40px }
  .row { grid-template-columns: 64px 1fr auto; padding-right: 10px } .row > :nth-child(n + 4) { display: none }
  .body { grid-template-columns: minmax(0, 1fr); padding: 4px 10px 14px } .asked { position: static; max-height: none }
  .cautions { grid-template-columns: 1fr; gap: 2px } .cautions p { margin-bottom: 8px }
  .diff p { grid-template-columns: 4ch 4ch 1fr }
}
`;
