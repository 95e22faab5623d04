import { normalised } from "../vectors/vector.ts";
import { cosines } from "./cosines.ts";
import type { Profile } from "./profile.ts";
import { oneSlipApart } from "./spelling.ts";
import { SCANNED_WORDS, type Vocabulary } from "./vocabulary.ts";

/** Two keywords that may be one. */
export interface WordPair {
  kind: "spelling" | "synonym";
  /** The one on fewer pictures first. */
  keywords: [number, number];
  /** A rough one, from 0 to 1: unlike a suggestion's, it is not fitted to anything. */
  confidence: number;
}

/** Cosines of two words' texts. "grey" and "gray" pass the first, "boat" and "goat" don't; "sea" and "ocean" pass both. */
const SAME_WORD = 0.955;
const SAME_MEANING = 0.978;

const textCosine = (vocabulary: Vocabulary, a: number, b: number) =>
  cosines([vocabulary.word(a).vector], [vocabulary.word(b).vector])[0];

/** "Maria" and "Mario" are two people, however alike the model finds them. */
const areNames = (vocabulary: Vocabulary, ...ids: number[]) => ids.every((id) => /^\p{Lu}/u.test(vocabulary.name(id)));

/** "close-up" is "closeup", though the model reads the two differently. "1-2" is not "12". */
const runTogether = (name: string) => name.replace(/(?<=\p{L})[ -](?=\p{L})/gu, "");

export function areSpellingsOfOneWord(vocabulary: Vocabulary, a: number, b: number): boolean {
  if (runTogether(vocabulary.name(a)) === runTogether(vocabulary.name(b))) return true;
  const [first, second] = [vocabulary.spelling(a), vocabulary.spelling(b)];
  const looksAlike = first === second || (oneSlipApart(first, second) && !areNames(vocabulary, a, b));
  return looksAlike && textCosine(vocabulary, a, b) >= SAME_WORD;
}

/** Pairs that share a spelling with at most one letter left out: all that are one slip apart, and a few more. */
function* spelledAlike(vocabulary: Vocabulary, ids: readonly number[]): Generator<[number, number]> {
  const shortened = new Map<string, number[]>();
  for (const id of ids) {
    const spelling = vocabulary.spelling(id);
    const cuts = spelling.length < 4 || spelling.length > 40 || /\p{N}/u.test(spelling) ? 0 : spelling.length;
    for (const key of new Set([
      spelling,
      ...Array.from({ length: cuts }, (_, at) => spelling.slice(0, at) + spelling.slice(at + 1)),
    ])) {
      for (const other of shortened.get(key) ?? []) yield [other, id];
      if (!shortened.get(key)?.push(id)) shortened.set(key, [id]);
    }
  }
}

/** Each word with the one whose text is nearest. */
function* meantAlike(vocabulary: Vocabulary, ids: readonly number[]): Generator<[number, number]> {
  const wanted = new Set(ids);
  const scanned = ids.slice(0, SCANNED_WORDS);
  const scoresOfEach = vocabulary.texts.scores(scanned.map((id) => normalised(vocabulary.word(id).vector)));
  for (const id of scanned) {
    const scores = scoresOfEach.next().value as Float32Array;
    let [nearest, best] = [id, SAME_WORD];
    for (let at = 0; at < scores.length; at++) {
      const other = scores[at] > best ? vocabulary.words[at].id : id;
      if (other !== id && wanted.has(other)) [nearest, best] = [other, scores[at]];
    }
    if (nearest !== id) yield [id, nearest];
  }
}

/** Misspellings and near-synonyms among the keywords in use. `uses` has each one's number of pictures. */
export function similarWords(
  vocabulary: Vocabulary,
  { tallies }: Profile,
  uses: ReadonlyMap<number, number>,
): WordPair[] {
  const ids = vocabulary.words.map(({ id }) => id).filter((id) => uses.has(id));
  const usesOf = (id: number) => uses.get(id) as number;
  const pairs = new Map<string, WordPair>();
  for (const pair of [...spelledAlike(vocabulary, ids), ...meantAlike(vocabulary, ids)]) {
    const keywords = pair.sort((a, b) => usesOf(a) - usesOf(b) || b - a);
    const [rare, common] = keywords;
    // The tree already says how these relate.
    const isNamesake = vocabulary.name(rare) === vocabulary.name(common);
    if (isNamesake || vocabulary.ancestors(rare).includes(common) || vocabulary.ancestors(common).includes(rare))
      continue;
    const looks = keywords.flatMap((id) => tallies.get(id)?.direction ?? []);
    const picturesAgree = looks.length === 2 ? cosines(looks)[1] : 0.5;
    const [first, second] = keywords.map((id) => vocabulary.spelling(id));
    // The model can't read every typing error, but a rare slip on pictures like the common word's is one.
    const isSlip = oneSlipApart(first, second) && usesOf(common) >= 5 * usesOf(rare) && picturesAgree >= 0.4;
    if (areSpellingsOfOneWord(vocabulary, rare, common) || isSlip) {
      pairs.set(keywords.join(), {
        kind: "spelling",
        keywords,
        confidence: first === second ? 0.99 : isSlip ? 0.95 : 0.85,
      });
    } else if (!/\p{N}/u.test(first + second)) {
      const logit = (textCosine(vocabulary, rare, common) - SAME_MEANING) / 0.005 + 3 * (picturesAgree - 0.5);
      pairs.set(keywords.join(), { kind: "synonym", keywords, confidence: 0.95 / (1 + Math.exp(-logit)) });
    }
  }
  return [...pairs.values()].sort((a, b) => b.confidence - a.confidence);
}
