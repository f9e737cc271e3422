import { appendFileSync } from 'node:fs';
import type { SelfReport, Usage } from '../../src/agents/types.js';
import type { RawSettings } from '../../src/lib/config/schema.js';
import { privateFolder } from '../../src/lib/files.js';
import { tryLock, type Unlock } from '../../src/lib/lock.js';
import type { AttemptFailure, CheckResult, Ending, ReviewFlag, TaskOutline } from '../../src/run/event-parts.js';
import type { EventBody, TaskEventBody } from '../../src/run/events.js';
import type { Manifest } from '../../src/run/manifest.js';
import { getRecord } from '../../src/run/run-state.js';
import { StoredRun } from '../../src/run/store.js';
import { Project } from '../support/project.js';

const NOWHERE = '0'.repeat(40);
const NO_PARENT = 'f'.repeat(40);
let made = 0;

export interface RecordingOptions {
  project?: Project;
  manifest?: Partial<Manifest>;
  settings?: RawSettings;
  format?: string;
  /** By id: T1, T2 and so on. */
  tasks?: Record<string, Partial<TaskOutline>>;
}

export interface WorkDetails {
  commit?: string;
  base?: string;
  report?: Partial<SelfReport>;
  doubts?: ReviewFlag[];
}

export interface CheckDetails {
  parent?: string;
  result?: Partial<CheckResult>;
}

/** Writes a run's journal and logs as a worker would, for states that a real run reaches only slowly or by chance. */
export class Recording {
  readonly project: Project;
  readonly run: StoredRun;
  private readonly jobs = new Map<string, string>();

  constructor(count: number, { project, manifest, settings = {}, format, tasks = {} }: RecordingOptions = {}) {
    this.project = project ?? new Project({ 'README.md': 'A sample.\n' });
    process.env.RALPH_HOME = this.project.home;
    const id = `run-${++made}`;
    this.run = new StoredRun({
      ...{ id, createdAt: Date.now() + made, workflowId: `ralph/${id}`, taskQueue: id, name: 'Sample', fleet: false },
      ...{ root: this.project.root, repositoryName: 'app', folder: '', branch: 'ralph/sample', base: NOWHERE },
      planPaths: { plan: 'prd.json', progress: 'progress.txt', autoCommitted: [] },
      reading: { version: 2 },
      ...manifest,
    });
    this.run.save();
    this.run.saveSettings({ files: {}, flags: settings });
    privateFolder(this.run.path('logs'));
    const outlines = Array.from({ length: count }, (_, index) => {
      const key = `T${index + 1}`;
      const open = { done: false, leftOut: false, dependsOn: [], wording: '' };
      return { key, id: key, title: `Task ${index + 1}`, ...open, ...tasks[key] };
    });
    this.add({ type: 'run-started', agent: 'claude', parallel: 1, uiUrl: 'http://localhost:8233/run' });
    this.add({
      type: 'plan-read',
      tasks: outlines,
      format,
      declaresOrder: outlines.some((task) => task.dependsOn.length),
    });
  }

  /** Holds the worker's lock until the result is called. */
  live(): Unlock {
    return tryLock(this.run.lockPath) as Unlock;
  }

  add(...facts: EventBody[]): this {
    this.run.journal.append(...facts);
    return this;
  }

  about(task: string, fact: TaskEventBody): this {
    return this.add({ ...fact, task, job: this.jobs.get(task) ?? '' });
  }

  begin(task: string, output: string | Buffer = '', lane = 1, model?: string): this {
    const attempt = getRecord(this.run.journal.state, task).attempts + 1;
    this.jobs.set(task, String(attempt));
    const start = { base: NOWHERE, files: '', wording: '', needs: [], builtOn: [], conflicts: [] };
    const place = { tool: 'claude', model, machine: 'here', lane, log: this.log(task) };
    return this.about(task, { type: 'agent-started', step: 'implement', attempt, ...place, ...start }).say(
      task,
      output,
    );
  }

  say(task: string, output: string | Buffer): this {
    appendFileSync(this.run.path(this.log(task)), output);
    return this;
  }

  finish(task: string, usage: Usage = {}, summary = 'Did it.', details: WorkDetails = {}): this {
    const { commit = NOWHERE, base = NOWHERE, report, doubts = [] } = details;
    const where = { commit, base, ref: this.run.ref(task) };
    const work = {
      ...where,
      files: ['a.js'],
      ignored: [],
      undecided: [],
      wording: '',
      needs: [],
      builtOn: [],
      conflicts: [],
    };
    const statement = { outcome: 'finished' as const, summary, learnings: [], patterns: [], ...report };
    this.about(task, { type: 'agent-ended', log: this.log(task), usage, elapsedMs: 1000, work });
    return this.about(task, { type: 'attempt-finished', statement, doubts });
  }

  /** Leaves the check running when no outcome is given. */
  check(task: string, outcome?: 'passed' | 'failed', output = '', commit = NOWHERE, details: CheckDetails = {}): this {
    const { parent = NO_PARENT, result } = details;
    const check = { command: 'npm test', log: this.log(task, 'check') };
    appendFileSync(this.run.path(check.log), output);
    this.about(task, { type: 'stacked', commit, parent });
    this.about(task, { type: 'check-started', commit, machine: 'here', lane: 1, ...check });
    if (!outcome) return this;
    const failure =
      outcome === 'failed' ? { cause: 'check' as const, message: 'npm test failed', ...check } : undefined;
    this.about(task, {
      type: 'checked',
      commit,
      results: [{ ...check, kind: 'test', outcome, elapsedMs: 5, ...result }],
      failure,
    });
    return failure ? this.about(task, { type: 'attempt-failed', failure, charged: true, final: false }) : this;
  }

  land(task: string, { commit = NOWHERE, unchecked = false } = {}): this {
    return this.about(task, { type: 'landed', commit, unchecked });
  }

  /** A whole attempt that lands. */
  succeed(task: string, usage?: Usage): this {
    return this.begin(task, `working on ${task}\n`).finish(task, usage).check(task, 'passed', 'ok\n').land(task);
  }

  /** A whole attempt, and the task's last. */
  fail(task: string, failure: AttemptFailure = { cause: 'agent', message: 'The agent exited with 1.' }): this {
    return this.begin(task).finish(task).about(task, { type: 'attempt-failed', failure, charged: true, final: true });
  }

  end(kind: Ending['kind'], message = ''): this {
    const tasks = [...this.run.journal.state.tasks.values()];
    const totals = { done: tasks.filter(({ done }) => done).length, total: tasks.length };
    return this.add({ type: 'run-ended', ending: { kind, message, ...totals } });
  }

  private log(task: string, what = 'agent'): string {
    return `logs/${task}-${this.jobs.get(task)}.${what}.log`;
  }
}
