/**
 * Runs `action` for one batch of items at a time. Calls that come while it is under way share the next batch, so each
 * call is served by a run that began after it.
 */
export function coalesce<Item>(action: (items: Item[]) => Promise<void>): (...items: Item[]) => Promise<void> {
  let underWay: Promise<unknown> = Promise.resolve();
  let next: { items: Item[]; done: Promise<void> } | undefined;
  return (...items) => {
    if (!next) {
      const batch: Item[] = [];
      const done = underWay.then(() => {
        next = undefined;
        return action(batch);
      });
      next = { items: batch, done };
      underWay = done.catch(() => undefined);
    }
    next.items.push(...items);
    return next.done;
  };
}
