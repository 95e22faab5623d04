import type { Neighbour } from "../../catalog/vector-index.ts";
import { builtInConcepts } from "../../model/concepts.ts";
import { WIDTH } from "../../model/shape.ts";
import { type Candidate, corrected, expanded, scoreOf } from "../../retrieval/aim.ts";
import { detailOf, pictureTopics, textTopic } from "../../retrieval/topics.ts";
import { centred, type Matrix, matrixOf, rowOf, rowsOf } from "../../vectors/matrix.ts";
import { addScaled, dot, meanOf, normalised } from "../../vectors/vector.ts";
import { rocchio } from "./by-cosine.ts";
import { byCount } from "./by-count.ts";
import { readVectors } from "./model.ts";
import type { Query } from "./query.ts";
import { type Method, pagesOf, type Ranked, type Scope } from "./scope.ts";

// Scores are on the scale of marks, where a good picture is 1 and a bad one 0.
const QUERY_WEIGHT = 0.4;
const COSINE_WEIGHT = 1.2;
const WORDS_WEIGHT = 0.25;
const COUNT_WEIGHT = 0.06;
/** The weight of the best results' topic: for a bare name, and for a sentence or an example. */
const EXPANSION = [0.08, 0.6];
/** That many results widen the query, but no more than one picture in `PICTURES_PER_SEED`. */
const SEEDS = 15;
const PICTURES_PER_SEED = 30;
/** They are chosen from this many of each kind of candidate. */
const POOL = 256;
/** With examples, a match scores this; and before the query was widened, which could have led it anywhere, the second. */
const ALIKE = [0.28, 0.07];
/** Even in a collection of nothing else, a picture this close to a liked one is like it. */
const SAME = 0.93;

interface Seen extends Candidate {
  vector: Float32Array;
}

/** How a query sees pictures, and where it aims before any result is known. */
function viewpointOf(scope: Scope, query: Query) {
  const { context, model } = scope;
  const { text, examples, space, count } = query;
  const concepts = builtInConcepts();
  const detail = text && examples.length === 0 ? detailOf(text, concepts) : 1;
  const wording = text
    ? text.map((value, at) => COSINE_WEIGHT * (value - (detail / 2) * concepts.mean[at]))
    : new Float32Array(WIDTH);
  const usual = dot(wording, model.topics.mean);

  const see = (vectors: Matrix, looks: Matrix): Seen[] =>
    rowsOf(pictureTopics(model.topics, concepts, vectors, centred(looks, scope.centre(space)))).map((topic, row) => {
      const vector = rowOf(vectors, row);
      return { topic, vector, base: dot(wording, vector) - usual + COUNT_WEIGHT * (count?.chance(vector) ?? 0) };
    });
  const read = (pictures: number[]) => {
    const vectors = readVectors(context, pictures, context.original);
    return see(vectors, space === context.original ? vectors : readVectors(context, pictures, space));
  };

  const seen = see(
    matrixOf(
      examples.map(({ vector }) => vector),
      WIDTH,
    ),
    matrixOf(
      examples.map(({ look }) => look),
      WIDTH,
    ),
  );
  const marks = seen.map((mark, at) => ({ ...mark, liked: examples[at].liked }));
  const likes = marks.filter(({ liked }) => liked);
  const topic = text ? textTopic(model.topics, concepts, text, detail) : meanOf(likes.map((like) => like.topic));
  return {
    read,
    wording,
    likes,
    // An example alone is the query, and no feedback on it.
    marks: text || marks.length > 1 ? marks : [],
    aim: topic.map((value) => QUERY_WEIGHT * value),
    expansion: EXPANSION[0] + detail * (EXPANSION[1] - EXPANSION[0]),
  };
}

const picturesOf = (neighbours: Neighbour[]) => neighbours.map(({ picture }) => picture);

/**
 * The default. The index gives candidates; the best of them say what the query is about, and bring in more; and all
 * are scored by the text's cosine, their topic, the marks and their own words. Matches come before all else.
 */
export const byTopic: Method = async (scope, query, size) => {
  const plain = query.examples.length === 0 ? query.text : undefined;
  if (plain && query.count?.thing) return byCount(scope, query, { ...query.count, thing: query.count.thing }, size);
  const { read, wording, likes, marks, aim, expansion } = viewpointOf(scope, query);
  // Half of the candidates are spares.
  const sure = size >> 1;
  const nearest = await scope.nearest(plain ?? rocchio(scope, query), size, plain ? undefined : query.space, sure);
  const cutoff = plain && (await scope.cutoff(plain, nearest, size));
  // Unlikes alone can't make a text match that matched nothing.
  const doubted = !plain && likes.length === 0 ? query.text : undefined;
  const possible =
    !doubted || (await scope.cutoff(doubted, await scope.nearest(doubted, size, undefined, sure), size)).present;
  const named = scope.withWords(query, size);
  const pool = [...new Set([...picturesOf(nearest).slice(0, POOL), ...named.slice(0, POOL)])];

  /** Reads pictures, and adds what they gain by their own words. */
  const see = (pictures: number[], worded: Set<number>) =>
    read(pictures).map((seen, at) => {
      const called = worded.has(pictures[at]);
      return { ...seen, picture: pictures[at], called, base: seen.base + WORDS_WEIGHT * Number(called) };
    });
  const first = see(pool, scope.alsoWithWords(query, named, size, pool));
  const inScope = nearest.length < size ? nearest.length : scope.model.pictures;
  const wide = expanded(aim, marks, first, Math.min(SEEDS, Math.ceil(inScope / PICTURES_PER_SEED)), expansion);
  const narrow = corrected(aim, marks);

  const rank = (seen: (typeof first)[number]): Ranked => {
    const score = scoreOf(seen, wide);
    const shows = cutoff
      ? cutoff.present && dot(plain, seen.vector) >= cutoff.threshold - 1e-4
      : (score >= ALIKE[0] && scoreOf(seen, narrow) >= ALIKE[1]) ||
        likes.some(({ vector }) => dot(vector, seen.vector) >= SAME);
    const match = (possible && shows) || seen.called;
    return { picture: seen.picture, score: score + Number(match), match };
  };
  const ranked = new Map(first.map((seen) => [seen.picture, rank(seen)]));
  const widened = normalised(addScaled(wide.slice(0, WIDTH), wording, 1));
  // A bare name is hardly widened, so a second look would find the same pictures.
  const looksAgain = nearest.length === size && expansion > 2 * EXPANSION[0];
  const related = looksAgain ? await scope.nearest(widened, size, query.space, sure) : [];
  const rest = [...new Set([...picturesOf([...nearest, ...related]), ...named])].filter(
    (picture) => !ranked.has(picture),
  );
  const worded = scope.alsoWithWords(query, named, size, rest);
  for (const page of pagesOf(rest)) for (const seen of see(page, worded)) ranked.set(seen.picture, rank(seen));

  // Someone who describes one picture wants it first, however unlike the other results it is.
  const closest = plain && named.length === 0 ? ranked.get(nearest[0]?.picture) : undefined;
  if (closest)
    for (const other of ranked.values())
      if (other !== closest) closest.score = Math.max(closest.score, other.score + 0.001);
  const endsOnMatch = (list: Neighbour[]) =>
    list.length === size && list.slice(-Math.ceil(size / 8)).some(({ picture }) => ranked.get(picture)?.match);
  return {
    ranked: [...ranked.values()],
    more: endsOnMatch(nearest) || (!plain && endsOnMatch(related)) || named.length === size,
  };
};
