import { notify } from '../announce/notify.js';
import { openPullRequest } from '../announce/pull-request.js';
import { wantedTasks } from '../plan/order.js';
import type { Plan } from '../plan/types.js';
import type { Ending } from '../run/events.js';
import { messageOf } from '../support/errors.js';
import { plural } from '../support/text.js';
import { Checker, checksAt } from './check.js';
import { causeOf } from './fault.js';
import { hasPassed } from './lane-jobs.js';
import { budgetsLeft, limitsOf } from './limits.js';
import { catchUp } from './look.js';
import type { OpenRun } from './open-run.js';
import { orderOptions } from './standing.js';

/** Gives the run its ending, from git and the journal and from nothing else. */
export function finishRun(run: OpenRun, { cancelled }: { cancelled: boolean }): Promise<Ending> {
  return run.once('/finish', async () => {
    if (run.ledger.ending) return run.ledger.ending;
    const verdict = await catchUp(run).then(
      ({ tip, plan }) => judgeRun(run, plan, tip, cancelled),
      (error: unknown) => ({ kind: 'halted' as const, message: run.ledger.halt?.message ?? causeOf(error) }),
    );
    const ending: Ending = { ...verdict, ...run.ledger.counts() };
    if (ending.kind === 'complete') await tidyUp(run);
    if (ending.kind !== 'stopped') await announce(run, ending);
    run.note({ type: 'run-ended', ending });
    return ending;
  });
}

async function judgeRun(
  run: OpenRun,
  plan: Plan,
  tip: string,
  cancelled: boolean,
): Promise<Pick<Ending, 'kind' | 'message'>> {
  const { ledger, settings } = run;
  const open = wantedTasks(plan, orderOptions(settings));
  const remaining = `${plural(open.length, 'task')} not done.`;
  if (!open.length) {
    if (plan.losesTasks) return { kind: 'incomplete', message: `Part of the plan was not read. ${plan.doubts[0]}` };
    const red = await redTests(run, tip);
    if (!red.length) return { kind: 'complete', message: 'Every task is done.' };
    return {
      kind: 'incomplete',
      message: `Every task has landed, but tests that failed before the run still fail: ${red.join(', ')}`,
    };
  }
  if (ledger.halt && !ledger.stopRequested) return { kind: 'halted', message: ledger.halt.message };
  if (cancelled || run.isStopping) return { kind: 'stopped', message: `Stopped with ${remaining}` };

  const { iterationsLeft = Infinity, budgetSpent } = limitsOf(run);
  const halt = (limit: string, flag: string): Pick<Ending, 'kind' | 'message'> => ({
    kind: 'halted',
    message: `${limit}, with ${remaining} Raise it with \`ralph-temporal resume ${flag}\`.`,
  });
  if (open.every(({ key }) => ledger.record(key).rest)) return { kind: 'incomplete', message: remaining };
  if (budgetSpent)
    return halt('The budget is spent', (budgetsLeft(run).budgetUsd ?? 1) <= 0 ? '--budget USD' : '--token-budget N');
  if (iterationsLeft <= 0)
    return halt(`The limit of ${plural(ledger.iterations, 'iteration')} is reached`, '--max-iterations N');
  return { kind: 'incomplete', message: remaining };
}

/** The tests that were still excused at the last landing. Commits since then may have mended them. */
async function redTests(run: OpenRun, tip: string): Promise<string[]> {
  const last = run.ledger.landings.at(-1);
  const red =
    last?.results
      .filter(({ kind, outcome }) => kind === 'test' && outcome === 'excused')
      .map(({ command }) => command) ?? [];
  if (!red.length || last?.commit === tip || run.isStopping) return red;
  return run.lanes.borrow(tip, async (lane) => {
    const checker = new Checker(run, lane, { logs: 'logs' }, run.stopping.signal);
    const stillRed = [];
    for (const check of (await checksAt(run, tip)).filter(({ name }) => red.includes(name))) {
      if ((await checker.prepare(tip)) || !hasPassed((await checker.execute(tip, check, true)).result))
        stillRed.push(check.name);
    }
    return stillRed;
  });
}

/** Removes the lanes, and the refs of work that is on the branch now. Failed attempts stay until `clean`. */
async function tidyUp(run: OpenRun): Promise<void> {
  const landed = [...run.ledger.records.values()].flatMap(({ landed, work }) => (landed && work ? [work.ref] : []));
  const candidates = await run.repository.listRefs(run.stored.ref('candidates'));
  await run.site.forget([...landed, ...candidates.keys()]);
  await removeLanes(run);
}

export async function removeLanes(run: OpenRun): Promise<void> {
  const keep = run.stored.path('kept');
  const saved = await run.lanes.removeAll(keep);
  if (saved.length)
    run.tellOnce(`What only the lanes held is kept in ${keep}: ${[...new Set(saved)].slice(0, 10).join(', ')}`);
}

async function announce(run: OpenRun, ending: Ending): Promise<void> {
  const { stored, settings, secrets } = run;
  if (settings.pr && run.ledger.landings.length) {
    try {
      run.note({
        type: 'notice',
        message: `Pull request: ${await openPullRequest(stored, secrets, ending.kind === 'complete')}`,
      });
    } catch (error) {
      ending.trouble = run.hide(
        `The pull request failed, and \`ralph-temporal resume\` tries it again. ${messageOf(error)}`,
      );
    }
  }
  await notify(stored, settings, secrets, {
    kind: 'ended',
    ending: ending.kind,
    message: [ending.message, ending.trouble].join(' ').trim(),
  });
}
