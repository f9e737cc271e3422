import truncate from 'cli-truncate';
import { statusOf } from '../../client.js';
import { readLastLines } from '../../reporting/tail.js';
import type { WatchEvent } from '../../reporting/watch.js';
import type { StoredRun } from '../../run/store.js';
import { write } from './output.js';
import { panelLines } from './panel.js';

const FRAME_MS = 100;
const CLOCK_MS = 1000;
const ERASE_BELOW = '\r\x1b[J';

/**
 * A panel under the scrolling output. Between frames the cursor rests on a blank line above the panel, so erasing
 * needs no count of its rows, which a resize would change, and a line that other code prints is not lost.
 */
export class LiveView {
  private readonly actions = new Map<string, string>();
  private readonly timer = setInterval(() => this.tick(), FRAME_MS);
  private readonly invalidate = (): void => void (this.drawnAt = 0);
  private pending = '';
  private drawnAt = 0;

  constructor(private readonly run: StoredRun) {
    process.stdout.on('resize', this.invalidate);
    for (const { task, log } of statusOf(run).lanes) this.actions.set(task, readLastLines(run.path(log), 1).join());
  }

  show(event: WatchEvent, lines: string[]): void {
    if (event.type === 'output' && event.text.trim()) this.actions.set(event.task, event.text);
    if (event.type === 'check-started') this.actions.set(event.task, event.command);
    if (event.type === 'agent-started') this.actions.delete(event.task);
    for (const line of lines) this.pending += `${line}\n`;
    this.invalidate();
  }

  close(): void {
    clearInterval(this.timer);
    process.stdout.off('resize', this.invalidate);
    write(ERASE_BELOW + this.pending);
  }

  private tick(): void {
    if (Date.now() - this.drawnAt < CLOCK_MS) return;
    const width = (process.stdout.columns || 80) - 1;
    const height = Math.max(1, Math.floor((process.stdout.rows || 24) * 0.6));
    const panel = panelLines(statusOf(this.run), this.actions, height).map((line) => truncate(line, width));
    write(`${ERASE_BELOW}${this.pending}\n${panel.join('\n')}\r\x1b[${panel.length}A`);
    this.pending = '';
    this.drawnAt = Date.now();
  }
}
