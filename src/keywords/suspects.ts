import { topPositions } from "../vectors/top.ts";
import { addScaled, normalised } from "../vectors/vector.ts";
import { type Archive, type Labels, neighbourVector } from "./archive.ts";
import { chanceOfMistake } from "./faults.ts";
import type { Profile } from "./profile.ts";
import type { Vocabulary } from "./vocabulary.ts";

// A first look at every picture of a large collection, at a tenth of the cost of judging it: a plain vote of a few
// neighbours picks those that are likeliest to have a fault.

const VOTERS = 32;
/** A neighbour's weight is exp(this × its centred cosine). */
const SHARPNESS = 8;
/** No vote at all from so few is no proof. */
const LEAST_VOTE = 0.01;
const BATCH = 256;

/** What is needed of an archive that is gone through whole. */
export interface WholeArchive extends Archive {
  /** What these pictures teach, without their vectors. */
  labels(ids: readonly number[]): Labels[];
}

/** The keywords of the fully keyworded pictures, with their ancestors, packed so that millions fit in memory. */
function keywordLists(archive: WholeArchive, vocabulary: Vocabulary, pictures: readonly number[]) {
  const last = pictures.at(-1) ?? 0;
  const ends = new Uint32Array(last + 1);
  let places = new Uint32Array(1024);
  let size = 0;
  for (let first = 0; first < pictures.length; first += BATCH) {
    for (const { id, keywords, complete } of archive.labels(pictures.slice(first, first + BATCH))) {
      for (const keyword of complete ? vocabulary.withAncestors(keywords) : []) {
        if (size === places.length) {
          const longer = new Uint32Array(2 * size);
          longer.set(places);
          places = longer;
        }
        places[size++] = vocabulary.place(keyword);
      }
      ends[id] = size;
    }
  }
  for (let id = 1; id <= last; id++) ends[id] ||= ends[id - 1];
  /** As places in the vocabulary. */
  return (id: number) => places.subarray(id > last ? size : ends[id - 1], ends[id] ?? size);
}

export interface Screening {
  /** All that teach, in ascending order. */
  teachers: readonly number[];
  /** Those of them to look at. */
  pictures: readonly number[];
  /** How many to pick for each kind of fault. */
  count: { missing: number; wrong: number };
  onStep?(done: number): void;
}

/** The pictures that are likeliest to lack a keyword, and those likeliest to have a wrong one. */
export async function findSuspects(
  archive: WholeArchive,
  vocabulary: Vocabulary,
  profile: Profile,
  { teachers, pictures, count, onStep }: Screening,
): Promise<number[]> {
  const centre = profile.neighbourCentre.mean;
  const keywordsOf = keywordLists(archive, vocabulary, teachers);
  const [missing, wrong] = [new Float32Array(pictures.length), new Float32Array(pictures.length)];
  const votes = new Float32Array(vocabulary.words.length);
  for (let first = 0; first < pictures.length; first += BATCH) {
    onStep?.(first);
    const ids = pictures.slice(first, first + BATCH);
    const examples = archive.examples(ids);
    const queries = examples.map((example) => addScaled(normalised(neighbourVector(example)), centre, -1));
    const rankings = await archive.nearest(queries, VOTERS, { centre, rough: true });
    examples.forEach(({ id, keywords, rejected, complete }, row) => {
      const at = first + ids.indexOf(id, row);
      const voters = rankings[row]
        .map(({ id: voter, score }) => ({ places: keywordsOf(voter), weight: voter === id ? 0 : Math.exp(SHARPNESS * score) }))
        .filter(({ places }) => places.length > 0);
      const total = voters.reduce((sum, { weight }) => sum + weight, 0) || 1;
      for (const { places, weight } of voters) for (const place of places) votes[place] += weight / total;
      for (const keyword of keywords) {
        const vote = votes[vocabulary.place(keyword)];
        wrong[at] = Math.max(wrong[at], chanceOfMistake(profile, keyword, vote + LEAST_VOTE));
      }
      for (const keyword of [...vocabulary.withAncestors(keywords), ...rejected]) votes[vocabulary.place(keyword)] = 0;
      for (const { places } of voters) {
        for (const place of places) {
          if (complete) missing[at] = Math.max(missing[at], votes[place]);
          votes[place] = 0;
        }
      }
    });
  }
  const picked = new Set([...topPositions(missing, count.missing), ...topPositions(wrong, count.wrong)]);
  return [...picked].sort((a, b) => a - b).map((at) => pictures[at]);
}
