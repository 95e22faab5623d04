import { builtInConcepts } from "../../model/concepts.ts";
import { type Counter, objectScore, presence } from "../../retrieval/counting.ts";
import { profilesOf } from "../../retrieval/topics.ts";
import { rowsOf } from "../../vectors/matrix.ts";
import { dot } from "../../vectors/vector.ts";
import { readVectors } from "./model.ts";
import type { Query } from "./query.ts";
import { pagesOf, type Ranking, type Scope } from "./scope.ts";

/** The chance from which a picture is taken to show that many. Counts are hard to see, so it is well under a half. */
const LIKELY = 0.2;
/** Pictures of the thing that are looked at for each one wanted, since most have another count. */
const OVERSAMPLING = 4;

/** Ranks by the chance that a picture shows the thing, times the chance that it shows that many. */
export async function byCount(
  scope: Scope,
  query: Query,
  counter: Required<Counter>,
  wanted: number,
): Promise<Ranking> {
  const { context } = scope;
  const size = OVERSAMPLING * wanted;
  const [things, phrases] = [
    await scope.nearest(counter.thing, size, undefined, wanted),
    await scope.nearest(query.text ?? counter.thing, wanted),
  ];
  const named = new Set(scope.withWords(query, size));
  const cutoff = await scope.cutoff(counter.thing, things, size);
  const candidates = new Set([...[...things, ...phrases].map(({ picture }) => picture), ...named]);

  const ranked = [...pagesOf([...candidates])].flatMap((page) => {
    const vectors = readVectors(context, page, context.original);
    const { clarity } = profilesOf(vectors, builtInConcepts());
    return rowsOf(vectors).map((vector, row) => {
      const cosine = dot(vector, counter.thing);
      const chance = presence(objectScore(cosine, clarity[row]), cutoff.typical) * counter.chance(vector);
      // "Seven Sisters" may be a place, so a picture that is called so comes first.
      const called = named.has(page[row]);
      const match = called || (cutoff.present && cosine >= cutoff.threshold && chance >= LIKELY);
      return { picture: page[row], score: chance + Number(match) + Number(called), match };
    });
  });
  const moreThings = cutoff.present && things.length === size && things[size - 1].score >= cutoff.threshold;
  return { ranked, more: moreThings || named.size === size };
}
