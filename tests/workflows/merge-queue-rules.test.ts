import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import {
  nextMove,
  findSoundStack,
  findStack,
  type QueueEntry,
  type Queue,
} from '../../src/workflows/merge-queue-rules.js';

const LANES = 3;
const tasks = fc.array(
  fc.record({ needs: fc.array(fc.nat(), { maxLength: 3 }), badVersions: fc.nat(3), isHookBad: fc.boolean() }),
  { minLength: 1, maxLength: 12 },
);

/** A commit is the list of the task versions that it holds. A task's first `badVersions` fail, and three is final. */
test('over random graphs, failures and timings, only green stacks land, in order, and only the guilty are blamed', () => {
  const property = fc.property(tasks, fc.infiniteStream(fc.nat()), (graph, chance) => {
    const needsOf = graph.map(({ needs }, task) => (task ? needs.map((need) => String(need % task)) : []));
    const blamed = graph.map(() => 0);
    const queue: Queue = { tip: 'base', entries: [], landed: new Set(), depth: 4 };
    const working = new Map<string, QueueEntry>();
    const passed = new Set<string>();
    const isBad = (version: string) => Number(version.split('.')[1]) < graph[parseInt(version)]!.badVersions;
    const leave = (entry: QueueEntry) => (queue.entries = queue.entries.filter((other) => other !== entry));

    function make(entry: QueueEntry) {
      const move = nextMove(queue, entry);
      const task = Number(entry.task);
      const version = `${task}.${blamed[task]}`;
      if (move.kind === 'stack') {
        const isRefused = graph[task]!.isHookBad && isBad(version);
        Object.assign(entry, {
          parent: move.onto,
          commit: isRefused ? undefined : `${move.onto} ${version}`,
          verdict: undefined,
        });
      } else if (move.kind === 'check' || move.kind === 'check-alone') {
        const isGreen = !move.commit.split(' ').slice(1).some(isBad);
        const ranConcurrently = move.kind === 'check' && chance.next().value % 4 === 0;
        entry.verdict = ranConcurrently ? 'failed-concurrently' : isGreen ? 'passed' : 'failed';
        if (entry.verdict === 'passed') passed.add(move.commit);
      } else {
        if (move.kind === 'land') {
          expect([passed.has(move.commit), move.commit]).toEqual([true, `${queue.tip} ${version}`]);
          expect(needsOf[task]!.filter((need) => !queue.landed.has(need))).toEqual([]);
          queue.tip = move.commit;
          queue.landed.add(entry.task);
        }
        if (move.kind === 'reject') {
          expect(isBad(version)).toBe(true);
          blamed[task]!++;
        }
        leave(entry);
      }
    }

    for (let steps = 0; ; steps++) {
      expect(steps).toBeLessThan(20_000);
      expect(findStack(queue).length).toBeLessThanOrEqual(queue.depth);
      const stacked = findSoundStack(queue).map(({ task }) => task);
      const isFree = (task: string) =>
        !queue.landed.has(task) && !working.has(task) && !queue.entries.some((entry) => entry.task === task);
      const ready = needsOf
        .map((needs, task) => ({ task: String(task), needs: needs.filter((need) => !queue.landed.has(need)) }))
        .filter(
          ({ task, needs }) =>
            working.size < LANES &&
            isFree(task) &&
            blamed[Number(task)]! < 3 &&
            needs.every((need) => stacked.includes(need)),
        );
      const events = [
        ...ready.map((entry) => () => working.set(entry.task, entry)),
        ...[...working.values()].map((entry) => () => working.delete(entry.task) && queue.entries.push(entry)),
        ...queue.entries.filter((entry) => nextMove(queue, entry).kind !== 'wait').map((entry) => () => make(entry)),
      ];
      if (!events.length) break;
      events[chance.next().value % events.length]!();
    }

    const canLand = (task: number): boolean =>
      graph[task]!.badVersions < 3 && needsOf[task]!.every((need) => canLand(Number(need)));
    expect(queue.entries).toEqual([]);
    expect(
      queue.tip
        .split(' ')
        .slice(1)
        .map((version) => parseInt(version))
        .sort((a, b) => a - b),
    ).toEqual([...graph.keys()].filter(canLand));
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
});
