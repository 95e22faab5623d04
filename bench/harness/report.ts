const shown = (value: number) =>
  value.toLocaleString("en", { maximumSignificantDigits: Math.abs(value) < 1000 ? 3 : 6 });

export function heading(text: string): void {
  console.log(`\n${text}`);
}

/** Prints one figure, and whether it meets its target if it has one. */
export function report(label: string, value: number, { unit = "", atLeast, atMost }: Target = {}): void {
  const bounds = [
    atLeast !== undefined && `at least ${shown(atLeast)}`,
    atMost !== undefined && `at most ${atMost}`,
  ].filter(Boolean);
  const met = value >= (atLeast ?? -Infinity) && value <= (atMost ?? Infinity);
  const verdict = bounds.length > 0 ? `${met ? "met" : "MISSED"}: ${bounds.join(", ")}` : "";
  console.log(`  ${label.padEnd(66)} ${`${shown(value)}${unit}`.padStart(12)}  ${verdict}`.trimEnd());
}

interface Target {
  /** Printed after the value: "×", " s". */
  unit?: string;
  atLeast?: number;
  atMost?: number;
}

/** Runs `work`, and gives its result and the seconds that it took. */
export async function timed<Result>(work: () => Promise<Result> | Result): Promise<[Result, number]> {
  const start = performance.now();
  const result = await work();
  return [result, (performance.now() - start) / 1000];
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
