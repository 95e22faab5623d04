import { topPositions } from "../vectors/top.ts";
import { addScaled, normalised } from "../vectors/vector.ts";
import { type Archive, type Labels, neighbourVector } from "./archive.ts";
import { cosines } from "./cosines.ts";
import { WORTH_A_LOOK } from "./faults.ts";
import type { Profile } from "./profile.ts";
import type { Vocabulary } from "./vocabulary.ts";

// A first look at every picture of a large collection, at a tenth of the cost of judging it: a plain vote of a few
// neighbours, and the keywords' texts, pick those that are likeliest to have a fault.

const VOTERS = 32;
/** A neighbour's weight is exp(this × its centred cosine). */
const SHARPNESS = 8;
/** Log odds for each unit of cosine by which a keyword's text fits a picture better than it fits pictures in general. */
const TEXT_WEIGHT = 20;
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
  const [missing, wrong] = [0, 1].map(() => new Float32Array(pictures.length).fill(-Infinity));
  const votes = new Float32Array(vocabulary.words.length);
  for (let first = 0; first < pictures.length; first += BATCH) {
    onStep?.(first);
    const ids = pictures.slice(first, first + BATCH);
    const examples = archive.examples(ids);
    const queries = examples.map((example) => addScaled(normalised(neighbourVector(example)), centre, -1));
    const rankings = await archive.nearest(queries, VOTERS, { centre, rough: true });
    examples.forEach(({ id, vector, keywords, rejected, complete }, row) => {
      const at = first + ids.indexOf(id, row);
      const voters = rankings[row]
        .map(({ id: voter, score }) => ({
          places: keywordsOf(voter),
          weight: voter === id ? 0 : Math.exp(SHARPNESS * score),
        }))
        .filter(({ places }) => places.length > 0);
      const total = voters.reduce((sum, { weight }) => sum + weight, 0) || 1;
      for (const { places, weight } of voters) for (const place of places) votes[place] += weight / total;
      const own = keywords.map((keyword) => ({
        place: vocabulary.place(keyword),
        vote: votes[vocabulary.place(keyword)],
      }));
      for (const keyword of [...vocabulary.withAncestors(keywords), ...rejected]) votes[vocabulary.place(keyword)] = 0;
      const lacking: typeof own = [];
      for (const { places } of voters) {
        for (const place of places) {
          if (complete && votes[place] >= WORTH_A_LOOK) lacking.push({ place, vote: votes[place] });
          votes[place] = 0;
        }
      }
      const texts = [...own, ...lacking].map(({ place }) => vocabulary.words[place].vector);
      const fits = cosines(texts, [vector, profile.centre.direction]);
      const textGain = (text: number) => TEXT_WEIGHT * (fits[2 * text] - profile.centre.length * fits[2 * text + 1]);
      own.forEach(({ vote }, text) => {
        // Mistakes fall on common keywords.
        const others = Math.max((profile.tallies.get(keywords[text])?.count ?? 0) - 1, 0);
        wrong[at] = Math.max(wrong[at], Math.log(Math.sqrt(others) / (vote + 0.01)) - textGain(text));
      });
      lacking.forEach(({ vote }, text) => {
        missing[at] = Math.max(missing[at], Math.log(vote / (1.05 - vote)) + textGain(own.length + text));
      });
    });
  }
  const picked = new Set([...topPositions(missing, count.missing), ...topPositions(wrong, count.wrong)]);
  return [...picked].sort((a, b) => a - b).map((at) => pictures[at]);
}
