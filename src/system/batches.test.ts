import fc from "fast-check";
import { expect, it } from "vitest";
import { inBatches } from "./batches.ts";

it("answers each item, runs one batch at a time, and fails only the batch that fails", async () => {
  const rounds = fc.array(fc.array(fc.integer({ min: 0, max: 9 }), { minLength: 1 }));
  const property = fc.asyncProperty(rounds, async (sent) => {
    const batches = [];
    let running = 0;
    const double = inBatches(async (items) => {
      expect(++running).toBe(1);
      batches.push(items);
      await new Promise(setImmediate);
      running--;
      if (items.includes(0)) throw new Error("zero");
      return items.map((item) => 2 * item);
    });
    const answers = [];
    for (const round of sent) {
      answers.push(...round.map((item) => double(item).catch(({ message }) => message)));
      await new Promise(setImmediate);
    }
    const given = await Promise.all(answers);
    expect(batches.flat()).toEqual(sent.flat());
    expect(batches.length).toBeLessThanOrEqual(sent.length);
    expect(given).toEqual(batches.flatMap((items) => items.map((item) => (items.includes(0) ? "zero" : 2 * item))));
  });
  await fc.assert(property, { seed: 1 });
});
