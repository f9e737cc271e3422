import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { HONEST, Project, until } from '../../support/project.js';
import { CLAUDE_DONE, installClaude } from '../../support/scripts.js';
import { withTemporal } from '../../support/temporal.js';
import { writeImage } from './folder-image.js';

const FIXTURES = 'tests/replay/open-runs/fixtures';

function restore(name: string, limitEndsAt: number): { project: Project; id: string } {
  const project = new Project({}, { commit: false });
  const json = readFileSync(`${FIXTURES}/${name}`, 'utf8')
    .replaceAll('<root>', project.root)
    .replaceAll('<notes>', project.notes)
    .replace(/(?<=until\\":)\d+/g, String(limitEndsAt));
  const { id, root, home } = JSON.parse(json);
  rmSync(project.root, { recursive: true });
  writeImage(project.root, root);
  writeImage(project.home, home);
  return { project, id };
}

test.each(readdirSync(FIXTURES))(
  'the run in %s, left with a lane, a question and a limit, is finished',
  async (name) => {
    const limitEndsAt = Date.now() + 5000;
    const { project, id } = restore(name, limitEndsAt);
    const workflowId = `ralph-${id}`;
    const old = await withTemporal((client) => client.workflow.start('run', { workflowId, taskQueue: workflowId }));
    installClaude(
      project,
      `date +%s >> "$NOTES/times"; cat > "$NOTES/prompt-$RALPH_TASK_ID"; ${HONEST}\n${CLAUDE_DONE}`,
    );
    expect((await project.status()).tasks[1]).toMatchObject({ status: 'waiting', question: 'Which database?' });

    const running = project.cliHere(['resume']);
    await until(() => project.calls().length);
    await project.cliHere(['steer', '--task', 'T2', 'Use SQLite']);
    // The run may have ended, as incomplete, before the answer came.
    const { exitCode } = (await running).exitCode === 0 ? await running : await project.cliHere(['resume']);

    expect(exitCode).toBe(0);
    expect(project.landed().sort()).toEqual(['T1', 'T2', 'T3', 'T4']);
    expect(project.calls().sort()).toEqual(['implement T2 2', 'implement T3 1', 'implement T4 1']);
    expect(project.git('show', 'HEAD:half.txt')).toBe('half');
    expect(project.note('prompt-T2')).toContain('Use SQLite');
    expect(parseInt(project.note('times'))).toBeGreaterThanOrEqual(Math.floor(limitEndsAt / 1000));
    const { status } = await withTemporal((client) =>
      client.workflow.getHandle(workflowId, old.firstExecutionRunId).describe(),
    );
    expect(status.name).toBe('TERMINATED');
  },
);
