import type { Files } from '../support/folders.js';
import { planOf, Project } from '../support/project.js';
import { Recording, type RecordingOptions, type WorkDetails } from './recording.js';

/** A recording whose attempts are real commits, on a branch that was forked from main. */
export class BranchRecording extends Recording {
  constructor(count: number, { files = {}, ...options }: RecordingOptions & { files?: Files } = {}) {
    const project = new Project({ 'prd.json': planOf(count), ...files });
    const manifest = { base: project.git('rev-parse', 'HEAD'), forkedFrom: 'main', ...options.manifest };
    project.git('switch', '-qc', manifest.branch ?? 'ralph/sample');
    super(count, { ...options, project, manifest });
  }

  /** A whole attempt that lands these files. */
  landFiles(task: string, files: Files, details: WorkDetails = {}): this {
    const { commit, base } = this.commit(files);
    this.begin(task).finish(task, {}, 'Did it.', { commit, base, ...details });
    return this.check(task, 'passed', 'ok\n', commit, { parent: base }).land(task, { commit });
  }

  /** A whole attempt whose check fails. Its files stay off the branch. */
  failFiles(task: string, files: Files, output: string, failing?: string[]): this {
    const { commit, base } = this.commit(files);
    this.project.git('reset', '-q', '--hard', base);
    this.begin(task).finish(task, {}, 'Tried it.', { commit, base });
    const result = { failing, failingCount: failing?.length };
    return this.check(task, 'failed', output, commit, { parent: base, result });
  }

  commit(files: Files): { commit: string; base: string } {
    this.project.commit('Work', files);
    const [commit = '', base = ''] = this.project.git('rev-parse', 'HEAD', 'HEAD^').split('\n');
    return { commit, base };
  }

  commitToMain(files: Files): this {
    this.project.git('switch', '-q', 'main');
    this.project.commit('Other work', files);
    this.project.git('switch', '-q', '-');
    return this;
  }
}

/** What Jest prints for these failing tests, each given as its name and its message. */
export function jestOutput(failures: Record<string, string>): string {
  const count = Object.keys(failures).length;
  const blocks = Object.entries(failures).map(([name, message]) => `  ● ${name}\n\n    ${message}\n\n`);
  return `FAIL tests/cart.test.js\n${blocks.join('')}Test Suites: 1 failed, 1 total\nTests:       ${count} failed, ${count} total\n`;
}
