import { CODE_BYTES } from "../../catalog/codes.ts";
import { filesOf } from "../../catalog/files.ts";
import { keywordPath } from "../../catalog/keywords.ts";
import { describePicture } from "../../catalog/refresh.ts";
import { clusterTags } from "../../keywords/kmeans.ts";
import { packTagSets } from "../../keywords/tag-sets.ts";
import { prompt } from "../../keywords/vocabulary.ts";
import { builtInConcepts } from "../../model/concepts.ts";
import { WIDTH } from "../../model/shape.ts";
import type { OnProgress } from "../../progress.ts";
import type { Codes } from "../../retrieval/codes.ts";
import { fitViews } from "../../retrieval/fit.ts";
import { projectionInto } from "../../retrieval/shared-directions.ts";
import { type TagVotes, tagVotes, termCounts } from "../../retrieval/themes.ts";
import { learnTopics } from "../../retrieval/topics.ts";
import { FEWEST_ROWS, viewOf } from "../../retrieval/views.ts";
import { matrixOf, rowsOf } from "../../vectors/matrix.ts";
import { meanOf, normalised } from "../../vectors/vector.ts";
import type { Context } from "../context.ts";
import { readVectors, type SearchModel } from "./model.ts";
import { givenKeywords, type Sample } from "./sample.ts";

/** Each of these costs as much to embed as half a picture does, so their numbers are bounded. */
const MOST_CAPTIONS = 2_000;
const MOST_KEYWORDS = 1_000;
const MOST_CLUSTERS = 48;
/** The weight of the shared space in a picture's topic, where the collection's text deserves full trust. */
const SHARED_WEIGHT = 0.45;

/** For each picture, the vector of its joined captions, or else the mean of its keywords'; and how many texts differ. */
async function textsOf(context: Context, pictures: number[], keywords: number[][], onProgress: OnProgress) {
  const { catalog, texts } = context;
  let captioned = 0;
  const captions = pictures.map((picture) => {
    const { title, captions } = describePicture(catalog, picture, filesOf(catalog, picture));
    const joined = [title ?? "", ...captions].join(" ").trim();
    return joined && ++captioned <= MOST_CAPTIONS ? joined : undefined;
  });
  const counts = [...termCounts(keywords.filter((_, row) => !captions[row]))].sort((a, b) => b[1] - a[1]);
  const prompts = new Map(
    counts.slice(0, MOST_KEYWORDS).map(([id]) => [id, prompt(keywordPath(catalog, id).at(-1) ?? "")]),
  );
  const parts = captions.map((caption, row) =>
    caption ? [caption] : keywords[row].flatMap((id) => prompts.get(id) ?? []),
  );
  const distinct = [...new Set(parts.flat())];
  if (distinct.length < FEWEST_ROWS || parts.filter((part) => part.length > 0).length < FEWEST_ROWS)
    return { rows: [], distinct: 0 };

  const embedded = await texts.embed(distinct, onProgress, "Reading captions and keywords");
  const vectors = new Map(distinct.map((text, at) => [text, embedded[at]]));
  const rows = parts.map((part) =>
    part.length > 0 ? normalised(meanOf(part.map((text) => vectors.get(text) as Float32Array))) : undefined,
  );
  return { rows, distinct: distinct.length };
}

const ramp = (value: number, from: number, to: number) => Math.min(1, Math.max(0, (value - from) / (to - from)));

function clusterVotes(keywords: number[][]): TagVotes {
  const sets = keywords.filter((set) => set.length > 0);
  if (sets.length < FEWEST_ROWS) return new Map();
  const clusters = Math.min(MOST_CLUSTERS, Math.ceil(Math.sqrt(sets.length)));
  return tagVotes(sets, clusterTags(packTagSets(sets), { clusters }).labels);
}

type Fitted = Pick<SearchModel, "topics" | "iibp" | "tagVotes"> & { codes?: Codes };

/** Learns from a sample. `codes` has a row for each of its pictures. */
export async function fitSample(
  context: Context,
  { pictures, uniform }: Sample,
  onProgress: OnProgress,
): Promise<Fitted> {
  const keywords = givenKeywords(context, pictures);
  const texts = await textsOf(context, pictures, keywords, onProgress);
  onProgress({ stage: "Learning to search", done: 0 });
  const vectors = readVectors(context, pictures, context.original);
  const topics = learnTopics(matrixOf(rowsOf(vectors).slice(0, uniform), WIDTH), builtInConcepts());
  if (pictures.length < FEWEST_ROWS) return { topics, tagVotes: new Map() };

  // Text that covers a corner of the collection, or says few things, would bend the whole space towards itself.
  const coverage = texts.rows.slice(0, uniform).filter(Boolean).length / uniform;
  const trust =
    ramp(texts.rows.filter(Boolean).length, 100, 300) * ramp(coverage, 0.3, 0.7) * ramp(texts.distinct, 30, 120);
  const views = texts.distinct > 0 ? [vectors, viewOf(texts.rows)] : [vectors];
  const { model, codes } = fitViews(views, { sharing: 0.9 * Math.max(trust, 0.3), maxFeatures: 8 * CODE_BYTES });
  const [forPictures, forTexts] = model.views.map(({ projection }) => projection);
  if (trust > 0 && forPictures && forTexts) {
    const intoPictures = projectionInto(views[1], forTexts, vectors, forPictures);
    topics.shared = { weight: SHARED_WEIGHT * trust, pictures: forPictures, texts: intoPictures };
  }
  return { topics, iibp: model, codes, tagVotes: clusterVotes(keywords) };
}
