import { setTimeout } from "node:timers/promises";

interface Pace<Value> {
  /** Milliseconds for which a result is reused. */
  fresh: number;
  /** Callers wait until the work has taken this many milliseconds, and then get `late`. The work goes on. */
  patience: number;
  late: Value;
}

/** Lets any number of callers ask for `work`, while it runs only once at a time, and only now and then. */
export function sparing<Value>(
  work: () => Promise<Value>,
  { fresh, patience, late }: Pace<Value>,
): () => Promise<Value> {
  let answer: Promise<Value>;
  let staleAt = 0;
  return () => {
    if (performance.now() < staleAt) return answer;
    staleAt = Infinity;
    const result = work().finally(() => {
      staleAt = performance.now() + fresh;
      answer = result;
    });
    answer = Promise.race([result, setTimeout(patience, late, { ref: false })]);
    return answer;
  };
}
