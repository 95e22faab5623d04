import { passesAll } from "../../catalog/filter.ts";
import { sieveOf } from "../../catalog/sieve.ts";
import { KithError } from "../../errors.ts";
import { builtInConcepts } from "../../model/concepts.ts";
import { codeOf } from "../../retrieval/codes.ts";
import { encode } from "../../retrieval/customer.ts";
import type { Iibp } from "../../retrieval/model.ts";
import { type IibpQuery, rankByRelevance } from "../../retrieval/relevance.ts";
import type { Topics } from "../../retrieval/topics.ts";
import { FEWEST_ROWS } from "../../retrieval/views.ts";
import { matrixOf } from "../../vectors/matrix.ts";
import { topPositions } from "../../vectors/top.ts";
import { byCosine } from "./by-cosine.ts";
import { codedPictures } from "./model.ts";
import type { Query } from "./query.ts";
import { type Method, rankMatches } from "./scope.ts";

/** Pictures with the same code are ordered by their cosine, at a weight too small to reorder anything else. */
const TIE_BREAK = 1e-6;

function customerOf(iibp: Iibp, { text, examples }: Query, topics: Topics): IibpQuery {
  // Without a text, the first example is the query and the rest are marks. A text and one example are a query in both views.
  const example = !text || (examples.length === 1 && examples[0].liked) ? examples[0] : undefined;
  const marks = examples.filter((mark) => mark !== example);
  const codesOf = (liked: boolean) =>
    marks.filter((mark) => mark.liked === liked).map(({ vector }) => codeOf(encode(iibp, [matrixOf([vector])]), 0));
  // The text view knows only the collection's own words, so a text also stands in for the picture that it describes.
  const { mean } = builtInConcepts();
  const picture = example?.vector ?? text?.map((value, at) => topics.mean[at] + value - mean[at]);
  // Where those words are few, that view would take any text for one of them, and is only asked beside a real picture.
  const views = [picture, topics.shared || example ? text : undefined].slice(0, iibp.views.length);
  return { views, liked: codesOf(true), unliked: codesOf(false) };
}

/** The paper's ranking and feedback. It has no cut-off of its own, so the matches are those of the cosine. */
export const byCodes: Method = async (scope, query, size) => {
  const { context, model, filter } = scope;
  if (!model.iibp) {
    const problem = "The iibp method has no model of this collection";
    throw new KithError("too-little", problem, `index ${FEWEST_ROWS} or more pictures, and let that finish`);
  }
  const { pictures, codes } = scope.coded ?? codedPictures(context, model);
  const scores = rankByRelevance(model.iibp, codes, customerOf(model.iibp, query, model.topics));
  const byPicture = new Map(
    (await rankMatches(byCosine, scope, query, size)).map((ranked) => [ranked.picture, ranked]),
  );
  const sieve = passesAll(filter) ? undefined : sieveOf(context.catalog, filter);
  sieve?.list();
  const matches: number[] = [];
  pictures.forEach((picture, row) => {
    const dense = byPicture.get(picture);
    if (dense) scores[row] += TIE_BREAK * (1 + dense.score);
    if (dense?.match) matches.push(row);
    if (scope.excluded.has(picture) || sieve?.passes(picture) === false) scores[row] = -Infinity;
  });
  const ranked = [...new Set([...topPositions(scores, size), ...matches])].map((row) => ({
    picture: pictures[row],
    score: scores[row],
    match: byPicture.get(pictures[row])?.match ?? false,
  }));
  return { ranked, more: false };
};
