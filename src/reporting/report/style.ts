export const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1c2128; --quiet: #5f6975; --line: #dde1e6;
  --good: #1a7f43; --bad: #c9302f; --warning: #96620a; --plain: #3563d4 }
@media (prefers-color-scheme: dark) { :root { --page: #111418; --card: #1a1e24; --ink: #e3e7ec; --quiet: #97a1ad;
  --line: #2f363f; --good: #4cbb7a; --bad: #f47671; --warning: #dcaa45; --plain: #7ba2f7 } }
.good, .passed { --tone: var(--good) } .bad, .failed { --tone: var(--bad) } .plain, .agent { --tone: var(--plain) }
.warning, .excused, .interrupted { --tone: var(--warning) } .quiet { --tone: var(--quiet) }

* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
main { max-width: 1060px; margin: auto; padding: 28px 20px 64px }
h1 { margin: 0; font-size: 26px } h2 { margin: 28px 0 10px; font-size: 17px }
h3 { margin: 0; font-size: 15px } h4 { margin: 14px 0 4px } p { margin: 6px 0 }
a { color: inherit } code, pre { font: 13px/1.45 ui-monospace, Menlo, monospace }
pre, .command { background: var(--page); border: 1px solid var(--line); border-radius: 6px }
pre { margin: 4px 0 8px; padding: 8px 10px; white-space: pre-wrap }
.command { display: inline-block; margin: 2px 0; padding: 2px 8px; user-select: all }
.lead { margin-top: 14px; font-size: 18px } .text { white-space: pre-wrap }
.note { color: var(--quiet); font-size: 13px; font-weight: 400 }
.card { padding: 12px 16px; background: var(--card); border: 1px solid var(--line); border-radius: 8px }
.badge { padding: 1px 9px; border-radius: 99px; color: var(--tone); font-size: 12px; font-weight: 600; white-space: nowrap;
  background: color-mix(in srgb, var(--tone) 14%, transparent) }
h1 .badge { padding: 3px 12px; font-size: 14px; vertical-align: middle }

.strip { display: grid; grid-template-columns: repeat(auto-fit, minmax(8px, 1fr)); gap: 2px; margin: 12px 0 }
.strip a { height: 10px; border-radius: 2px; background: var(--tone) } .strip .quiet { background: var(--line) }
.totals { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 10px; color: var(--quiet); font-size: 13px }
.totals b { display: block; color: var(--ink); font-size: 18px; white-space: nowrap }
.need { margin-bottom: 10px; border-left: 4px solid var(--tone) } .need h3 span, summary.bad { color: var(--tone) }

.timeline { display: grid; grid-template-columns: max-content 1fr; gap: 4px 12px; color: var(--quiet); font-size: 12px; line-height: 22px }
.lane { position: relative; height: 22px; background: var(--page) }
.lane a { position: absolute; height: 100%; min-width: 2px; overflow: hidden; border-radius: 3px; background: var(--tone);
  color: var(--card); text-align: center; text-decoration: none; white-space: nowrap }
.lane a:not(:empty) { border-right: 1px solid var(--card) } .lane .failed { z-index: 1 }
.axis { display: flex; line-height: 16px } .axis span { flex: 1; padding-right: 4px; border-right: 1px solid var(--line); text-align: right }
.legend i { display: inline-block; width: 10px; height: 10px; margin: 0 5px 0 14px; border-radius: 2px; background: var(--tone) }
.legend i:first-child { margin-left: 0 }

.graph { max-height: 560px; overflow: auto } .graph > svg { display: block }
.graph rect { fill: color-mix(in srgb, var(--tone) 9%, var(--card)); stroke: var(--tone) }
.graph text { fill: var(--ink); font-size: 11px } .graph .id { fill: var(--tone); font-weight: 600 } .graph a { text-decoration: none }
.graph polyline { fill: none; stroke: var(--quiet); stroke-linejoin: round; marker-end: url(#arrow) } .graph path { fill: var(--quiet) }

.tasks { padding: 0 } .tasks > details { border-top: 1px solid var(--line) } summary { cursor: pointer }
.row { display: grid; grid-template-columns: 90px 1fr 96px 64px 100px 70px 104px; gap: 10px; padding: 8px 16px; font-size: 14px }
.row > :nth-child(n + 4) { text-align: right; font-variant-numeric: tabular-nums } .row.note { font-size: 12px }
summary.row:hover { background: var(--page) } .body { padding: 0 16px 14px 116px; scroll-margin-top: 80px; font-size: 14px }
@media (max-width: 760px) { .row { grid-template-columns: 70px 1fr 90px } .row > :nth-child(n + 4) { display: none } .body { padding-left: 16px } }
`;
