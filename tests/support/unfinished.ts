// A test that fails or times out may leave a run at work in this process, which would go on starting agents.
const unfinished = new Map<Promise<unknown>, () => unknown>();

/** Has `stop` called if the work is still under way when the test ends. */
export function stopWithTest<T>(work: Promise<T>, stop: () => unknown): Promise<T> {
  unfinished.set(work, stop);
  return work.finally(() => unfinished.delete(work));
}

export async function stopUnfinished(): Promise<void> {
  const left = [...unfinished];
  unfinished.clear();
  await Promise.allSettled(left.flatMap(([work, stop]) => [stop(), work]));
}
