import type { OnProgress } from "../progress.ts";
import { matrixOf } from "../vectors/matrix.ts";
import { type Random, seededRandom } from "../vectors/random.ts";
import type { Archive, Example } from "./archive.ts";
import { gatherEvidence, type Sources } from "./evidence.ts";
import { FEATURES } from "./features.ts";
import { type Cases, chance, fitNetwork, type Network } from "./network.ts";
import { shippedPrior } from "./prior.ts";
import { type Profile, profileOf } from "./profile.ts";
import { planRehearsals, type Rehearsal } from "./rehearsal.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** All that is learned from a collection. Plain data, so it can be stored. Neighbours are looked up afresh. */
export interface Lesson {
  profile: Profile;
  network: Network;
  /** Where one shoot is most of the collection: the one for pictures whose own shoot has no keywords. */
  apart?: Network;
}

export interface LearnOptions {
  /** The most pictures to calibrate on. With 0, the prior's weights stay. */
  rehearsals?: number;
  /** Which examples may be calibrated on: not those that a tuned network was trained on. */
  fresh?: (example: Example) => boolean;
  onProgress?: OnProgress;
}

/** The cases that a collection's rehearsals gave, and how much they count against the prior. */
interface Rehearsed {
  profile: Profile;
  cases: Cases;
  apart?: Cases;
  stiffness: number;
}

const BATCH = 128;
/** Steps of fitting for each case: about eight passes over them. */
const STEPS = 1 / 16;

/** `examples` are the archive's, or an even sample of them. */
export async function learn(
  archive: Archive,
  vocabulary: Vocabulary,
  examples: readonly Example[],
  options?: LearnOptions,
): Promise<Lesson> {
  return calibrate(await rehearse(archive, vocabulary, examples, options));
}

export async function rehearse(
  archive: Archive,
  vocabulary: Vocabulary,
  examples: readonly Example[],
  { rehearsals = 3_000, fresh, onProgress }: LearnOptions = {},
): Promise<Rehearsed> {
  const [prior, random] = [shippedPrior(), seededRandom(1)];
  const sources = { archive, vocabulary, profile: profileOf(examples, vocabulary, prior.centre) };
  const asked = examples.filter((example) => example.complete && (fresh?.(example) ?? true));
  // A small collection is gone through up to three times, in different situations.
  const count = Math.min(rehearsals, Math.max(asked.length, Math.min(3 * asked.length, 600)));
  const planned = await planRehearsals(sources, { examples, asked, count }, random);
  const cases = await casesOf(sources, planned, prior.network, random, onProgress);
  // A few pictures are often few subjects too, so they count for less than their number, and no more for being repeated.
  const stiffness = (1 + 3_000 / (asked.length + 150)) * Math.max(1, count / (asked.length || 1));
  const outside = await planRehearsals(sources, { examples, asked, count: Math.ceil(count / 2), apart: true }, random);
  const apart = outside.length > 0 ? await casesOf(sources, outside, prior.network, random, onProgress) : undefined;
  return { profile: sources.profile, cases, apart, stiffness };
}

export function calibrate({ profile, cases, apart, stiffness }: Rehearsed): Lesson {
  const fitted = (start: Network, some: Cases) =>
    fitNetwork(start, some, {
      stiffness,
      steps: 200 + Math.round(STEPS * some.outcomes.length),
      random: seededRandom(1),
    });
  const network = fitted(shippedPrior().network, cases);
  return { profile, network, ...(apart && { apart: fitted(network, apart) }) };
}

/** Every candidate of every rehearsal, but only some of the wrong ones that `network` already finds unlikely. */
export async function casesOf(
  sources: Sources,
  planned: readonly Rehearsal[],
  network: Network,
  random: Random,
  onProgress?: OnProgress,
): Promise<Cases> {
  const [rows, outcomes, weights]: [Float32Array[], number[], number[]] = [[], [], []];
  for (let done = 0; done < planned.length; done += BATCH) {
    onProgress?.({ stage: "Learning keywords", done, total: planned.length, unit: "pictures" });
    const batch = planned.slice(done, done + BATCH);
    (await gatherEvidence(sources, batch)).forEach(({ candidates, features }, at) => {
      candidates.forEach((keyword, row) => {
        const outcome = Number(batch[at].truth.includes(keyword));
        const weight = outcome || chance(network, features, row) > 0.02 ? 1 : 3;
        if (random() * weight >= 1) return;
        rows.push(features.subarray(row * FEATURES.length, (row + 1) * FEATURES.length));
        outcomes.push(outcome);
        weights.push(weight);
      });
    });
  }
  return { features: matrixOf(rows, FEATURES.length).values, outcomes, weights };
}
