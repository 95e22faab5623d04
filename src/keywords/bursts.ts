import { type Random, sample } from "../vectors/random.ts";
import { normalised } from "../vectors/vector.ts";
import { type Archive, type Example, neighbourVector } from "./archive.ts";
import { cosines } from "./cosines.ts";

/** From this plain cosine up, two pictures are near-duplicates whatever their keywords. */
const NEAR_DUPLICATE = 0.97;
/**
 * A frame that is cropped or exposed a little differently stays above this. So do a few pictures that merely look
 * alike, so it makes two pictures frames of one burst only if their keywords are the same too.
 */
export const SAME_BURST = 0.92;
/** In a collection without bursts, about a seventh of the pictures have such a look-alike. */
const BURSTY = 0.3;
const SAMPLE = 100;
/** The most frames that are found from one of them; a longer burst is joined through its other frames. */
const LONGEST = 64;
const BATCH = 256;

export function haveSameKeywords({ keywords: a }: Example, { keywords: b }: Example): boolean {
  return a.length === b.length && a.every((keyword) => b.includes(keyword));
}

type AreTwins = (a: Example, b: Example) => boolean;

const likeness = (a: Example, b: Example) => cosines([a.vector], [b.vector])[0];
const areCopies: AreTwins = (a, b) => likeness(a, b) >= NEAR_DUPLICATE;
const areFrames: AreTwins = (a, b) => likeness(a, b) >= (haveSameKeywords(a, b) ? SAME_BURST : NEAR_DUPLICATE);

async function twinsOf(archive: Archive, examples: readonly Example[], areTwins: AreTwins, depth: number) {
  const rankings = await archive.nearest(
    examples.map((example) => normalised(neighbourVector(example))),
    depth,
    { rough: true },
  );
  return examples.map((example, at) =>
    archive
      .examples(rankings[at].map(({ id }) => id))
      .filter((other) => other.id !== example.id && areTwins(example, other)),
  );
}

/** The test for near-duplicates that suits a collection: the looser one if it is full of bursts. */
export async function twinTest(archive: Archive, examples: readonly Example[], random: Random): Promise<AreTwins> {
  const twins = await twinsOf(archive, sample(examples, SAMPLE, random), areFrames, 2);
  return twins.filter((found) => found.length > 0).length > BURSTY * twins.length ? areFrames : areCopies;
}

export interface Burst {
  /** Of all its frames, among the examples given or not. */
  ids: number[];
  examples: Example[];
}

/** The groups that chains of near-duplicates make of the examples. Most are of one. */
export async function groupBursts(archive: Archive, examples: readonly Example[], random: Random): Promise<Burst[]> {
  const areTwins = await twinTest(archive, examples, random);
  const groups = new Map(examples.map((example) => [example.id, { ids: [example.id], examples: [example] }]));
  const join = (...ids: number[]) => {
    const [small, large] = ids
      .map((id) => groups.get(id) ?? { ids: [id], examples: [] })
      .sort((a, b) => a.ids.length - b.ids.length);
    if (small === large) return;
    for (const id of small.ids) large.ids.push(id);
    for (const example of small.examples) large.examples.push(example);
    for (const id of [...small.ids, ...ids]) groups.set(id, large);
  };
  for (let first = 0; first < examples.length; first += BATCH) {
    const batch = examples.slice(first, first + BATCH);
    for (const [at, twins] of (await twinsOf(archive, batch, areTwins, LONGEST)).entries()) {
      for (const twin of twins) join(batch[at].id, twin.id);
    }
  }
  return [...new Set(groups.values())];
}
