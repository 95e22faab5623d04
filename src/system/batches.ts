import { setImmediate as breathe } from "node:timers/promises";

/** Turns a function of many items into one of a single item. It runs once at a time, on all that is waiting by then. */
export function inBatches<Item, Result>(work: (items: Item[]) => Promise<Result[]>): (item: Item) => Promise<Result> {
  let gathering: { items: Item[]; results: Promise<Result[]> } | undefined;
  let last: Promise<unknown> = Promise.resolve();
  return async (item) => {
    if (!gathering) {
      const items: Item[] = [];
      const results = last.then(breathe).then(() => {
        gathering = undefined;
        return work(items);
      });
      gathering = { items, results };
      last = results.then(
        () => {},
        () => {},
      );
    }
    const at = gathering.items.push(item) - 1;
    return (await gathering.results)[at];
  };
}
