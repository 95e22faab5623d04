// For a longer run, give a multiple and a seed: KITH_FUZZ=200 KITH_FUZZ_SEED=2 npx vitest run test/fuzz/fuzz
import { expect, it } from "vitest";
import { seededRandom } from "../../src/vectors/random.ts";
import { scratchFolder } from "../pictures.ts";
import { mutated } from "./mutate.ts";
import { isClearRefusal, saver, TARGETS } from "./targets.ts";

const { KITH_FUZZ = 1, KITH_FUZZ_SEED = 1 } = process.env;

it.each(Object.keys(TARGETS))("reads or clearly refuses %s, however it is damaged", async (name) => {
  const { folder } = scratchFolder();
  const target = TARGETS[name];
  const seeds = await target.seeds(folder);
  const random = seededRandom(Number(KITH_FUZZ_SEED));
  const faults = new Map<string, string>();
  let read = 0;
  for (let run = 0; run < target.runs * Number(KITH_FUZZ); run++) {
    const bytes = mutated(seeds, random, target.isText);
    try {
      await target.read(bytes, saver(folder, bytes));
      read++;
    } catch (error) {
      if (!isClearRefusal(error)) faults.set(error.message, `Run ${run}: ${(error.cause ?? error).stack}`);
    }
  }
  expect([...faults.values()]).toEqual([]);
  // Inputs that were all refused at the door would show nothing.
  expect(read).toBeGreaterThan(target.runs / 20);
});
