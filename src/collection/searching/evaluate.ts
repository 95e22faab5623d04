import { filesOf } from "../../catalog/files.ts";
import { keywordPath } from "../../catalog/keywords.ts";
import { samplePictures } from "../../catalog/sampling.ts";
import { bestFirst } from "../../catalog/vector-index.ts";
import type { OnProgress } from "../../progress.ts";
import { encode } from "../../retrieval/customer.ts";
import { averagePrecision, setF1 } from "../../retrieval/measures.ts";
import { termCounts } from "../../retrieval/themes.ts";
import { rowOf } from "../../vectors/matrix.ts";
import type { Context } from "../context.ts";
import { fitSample } from "./fit.ts";
import { METHODS, type MethodName } from "./methods.ts";
import { currentModel, readVectors } from "./model.ts";
import type { Query } from "./query.ts";
import { givenKeywords, sampleOf } from "./sample.ts";
import { Scope } from "./scope.ts";

/** Each is a mean over keywords, from 0 to 1. */
export interface SearchQuality {
  /** Mean average precision of the whole ranking. */
  meanAveragePrecision: number;
  /** The share of the first ten results that have the keyword, or of as many as could. */
  precisionAt10: number;
  /** The F1 of the results that are marked as matches. */
  matchF1: number;
}

export interface SearchEvaluation {
  /** How many keyworded pictures were searched, with their words hidden. */
  pictures: number;
  /** Whether they were whole folders. With too few folders, every other picture is taken. */
  byFolder: boolean;
  /** How many keywords were searched for, each by its name and by one picture that has it. */
  keywords: number;
  methods: Partial<Record<MethodName, { byText: SearchQuality; byPicture: SearchQuality }>>;
}

const MOST_PICTURES = 2_000;
const MOST_KEYWORDS = 40;
/** A keyword is searched for if this many of the hidden pictures have it, and at most half of them. */
const FEWEST_USES = 3;
const FEWEST_FOLDERS = 6;

/** Halves the keyworded pictures, and gives those to hide and the sample to learn from, which has none of their folders. */
function split(context: Context) {
  const { catalog, original } = context;
  const folderOf = (picture: number) => filesOf(catalog, picture)[0]?.folder;
  const keyworded = samplePictures(catalog, original, MOST_PICTURES, { origins: ["file", "accepted"] });
  const folders = [...new Set(keyworded.map(folderOf))];
  const byFolder = folders.length >= FEWEST_FOLDERS;
  const hiddenFolders = new Set(folders.filter((_, at) => at % 2 === 0));
  const hidden = new Set(
    keyworded.filter((picture, at) => (byFolder ? hiddenFolders.has(folderOf(picture)) : at % 2 === 0)),
  );
  const isKnown = (picture: number) => !hidden.has(picture) && !(byFolder && hiddenFolders.has(folderOf(picture)));
  const { pictures, uniform } = sampleOf(context);
  const sample = { pictures: pictures.filter(isKnown), uniform: pictures.slice(0, uniform).filter(isKnown).length };
  return { hidden: [...hidden].sort((a, b) => a - b), sample, byFolder };
}

/** Learns from half of the keyworded pictures, and searches the other half for their keywords. Nothing where there are too few. */
export async function evaluateSearch(context: Context, onProgress: OnProgress): Promise<SearchEvaluation | undefined> {
  const { catalog, original } = context;
  const { hidden, sample, byFolder } = split(context);
  const truth = new Map(givenKeywords(context, hidden).map((keywords, at) => [hidden[at], keywords]));
  const usable = [...termCounts(truth.values())].filter(([, uses]) => uses >= FEWEST_USES && uses <= hidden.length / 2);
  const keywords = usable.sort((a, b) => b[1] - a[1]).slice(0, MOST_KEYWORDS);
  if (keywords.length === 0) return undefined;

  const model = { ...currentModel(context), iibp: undefined, ...(await fitSample(context, sample, onProgress)) };
  const vectors = readVectors(context, hidden, original);
  const coded = model.iibp && { pictures: Int32Array.from(hidden), codes: encode(model.iibp, [vectors]) };
  const texts = await context.queries.embed(
    keywords.map(([id]) => keywordPath(catalog, id).at(-1) ?? ""),
    onProgress,
  );

  const quality = async (name: MethodName, queryFor: (at: number) => Query): Promise<SearchQuality> => {
    const sums = { meanAveragePrecision: 0, precisionAt10: 0, matchF1: 0 };
    for (const [at, [keyword]] of keywords.entries()) {
      onProgress({ stage: "Evaluating search", done: at, total: keywords.length, unit: "keywords", note: name });
      const query = queryFor(at);
      const scope = Object.assign(new Scope(context, model, { only: hidden }, query), { coded });
      const ranked = (await (await METHODS[name]())(scope, query, hidden.length + 1)).ranked.sort(bestFirst);
      const hits = ranked.map(({ picture }) => truth.get(picture)?.includes(keyword) ?? false);
      const relevant = hits.filter(Boolean).length;
      sums.meanAveragePrecision += averagePrecision(hits) / keywords.length;
      sums.precisionAt10 += hits.slice(0, 10).filter(Boolean).length / Math.min(10, relevant || 1) / keywords.length;
      sums.matchF1 +=
        setF1(
          hits.filter((_, rank) => ranked[rank].match),
          relevant,
        ) / keywords.length;
    }
    return sums;
  };
  const byText = (at: number): Query => ({ text: texts[at], examples: [], space: original });
  const byPicture = (at: number): Query => {
    const holders = hidden.filter((picture) => truth.get(picture)?.includes(keywords[at][0]));
    const picture = holders[at % holders.length];
    const vector = rowOf(vectors, hidden.indexOf(picture));
    return { examples: [{ picture, liked: true, vector, look: vector }], space: original };
  };

  const methods: SearchEvaluation["methods"] = {};
  for (const name of coded ? (["auto", "dense", "iibp"] as const) : (["auto", "dense"] as const)) {
    methods[name] = { byText: await quality(name, byText), byPicture: await quality(name, byPicture) };
  }
  return { pictures: hidden.length, byFolder, keywords: keywords.length, methods };
}
