import { oneLine, plural } from '../../lib/text.js';
import { duration, spendingText } from '../../reporting/format.js';
import type { LaneStatus, RunStatus } from '../../reporting/status.js';
import { PHASES, pickTone } from '../../reporting/event-text.js';
import { colors, paint, safe } from './output.js';

const BAR_WIDTH = 20;

/** The live view's lines, at most `height` of them. `actions` holds each task's latest line of output. */
export function panelLines(status: RunStatus, actions: Map<string, string>, height: number): string[] {
  const head = [progressLine(status), colors.dim(spendingText(status, status.budgetUsd))];
  const foot = footLines(status);
  const room = Math.max(1, height - head.length - foot.length);
  const { lanes } = status;
  const shown = lanes.length > room ? lanes.slice(0, room - 1) : lanes;
  const isRoomy = lanes.length * 2 <= room;
  const body = shown.flatMap((lane) => laneLines(lane, safe(oneLine(actions.get(lane.task) ?? '', 300)), isRoomy));
  if (shown.length < lanes.length) body.push(colors.dim(`  and ${plural(lanes.length - shown.length, 'more lane')}`));
  return [...head, ...body, ...foot].slice(0, height);
}

function progressLine({ state, done, total, elapsedMs, remainingMs }: RunStatus): string {
  const filled = total ? Math.floor((done / total) * BAR_WIDTH) : 0;
  const bar = colors.green('█'.repeat(filled)) + colors.dim('░'.repeat(BAR_WIDTH - filled));
  const left = remainingMs === null ? '' : `, about ${duration(Math.max(1000, remainingMs))} left`;
  return `${bar} ${colors.bold(`${done}/${total}`)} ${paint(pickTone(state), state)}  ${duration(elapsedMs)}${left}`;
}

function laneLines({ id, title, step, attempt, startedAt }: LaneStatus, action: string, isRoomy: boolean): string[] {
  const phase = `${PHASES[step]}${attempt > 1 ? ` #${attempt}` : ''}`;
  const time = duration(Date.now() - startedAt);
  const lead = `  ${colors.cyan(safe(oneLine(id, 16)).padEnd(7))} ${phase.padEnd(14)} ${time.padStart(7)} `;
  if (isRoomy) return [lead + safe(oneLine(title, 300)), colors.dim(`    ${action}`)];
  return [`${lead}${safe(oneLine(title, 20))}  ${colors.dim(action)}`];
}

function footLines({ state, tasks, waitingFor, needsPerson, resume }: RunStatus): string[] {
  const queued = tasks.filter(({ status }) => status === 'queued').map(({ id }) => id);
  const stuck = needsPerson.flatMap(({ kind, task, headline }) =>
    kind === 'approval' ? [] : `${task?.id ?? ''} ${headline}`.trim(),
  );
  const warnings = [
    ...waitingFor.map(({ message }) => message),
    ...(stuck.length ? [`Needs you: ${stuck.join('; ')}`] : []),
    ...(state === 'paused' ? [`Paused. Go on with: ${resume}`] : []),
  ];
  return [
    ...(queued.length ? [safe(oneLine(`Queue: ${queued.join(', ')}`, 300))] : []),
    ...warnings.map((text) => paint('warning', safe(oneLine(text, 300)))),
  ];
}
