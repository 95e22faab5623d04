import { readCodes } from "../../catalog/codes.ts";
import { readLearned, storeLearned } from "../../catalog/learned.ts";
import { countUpTo, samplePictures } from "../../catalog/sampling.ts";
import { finestVector, type Space, vectorBytes } from "../../catalog/vectors.ts";
import { builtInConcepts } from "../../model/concepts.ts";
import { jointFingerprint } from "../../model/location.ts";
import { WIDTH } from "../../model/shape.ts";
import { bytesFor, type Codes } from "../../retrieval/codes.ts";
import type { Iibp } from "../../retrieval/model.ts";
import type { TagVotes } from "../../retrieval/themes.ts";
import { centreOf, learnTopics, type Topics } from "../../retrieval/topics.ts";
import { type Matrix, rowOf, rowsOf, zeros } from "../../vectors/matrix.ts";
import { normalise } from "../../vectors/vector.ts";
import type { Context } from "../context.ts";

/** What search has learned of a collection. */
export interface SearchModel {
  topics: Topics;
  /** Absent with too few pictures. Its views are pictures and, where enough have any, their text. */
  iibp?: Iibp;
  tagVotes: TagVotes;
  /** The number under which its pictures' codes are stored. */
  fit: number;
  /** The catalog when it was fitted. */
  fitted: { revision: number; pictures: number; keyworded: number };
  /** The catalog when its codes were last brought up to date. */
  revision: number;
  pictures: number;
}

export interface CodedPictures {
  /** Ascending; one for each row of the codes. */
  pictures: Int32Array;
  codes: Codes;
}

const NAME = "search";
/** A profile has a number for each built-in concept, so another list needs another fit. */
const version = () => `1 ${jointFingerprint()} ${builtInConcepts().names.length}`;
/** Enough for a mean, and quick enough for a search to take for itself. */
const QUICK_SAMPLE = 256;
/** Search treats all collections of this many pictures or more alike. */
const LARGE = 4_000;

export function storedModel(context: Context): SearchModel | undefined {
  return readLearned(context.catalog, NAME, version());
}

export function storeModel(context: Context, model: SearchModel): void {
  storeLearned(context.catalog, NAME, version(), model);
}

/** Stored vectors at length 1, with zeros where there is none. */
export function unitRows(stored: (Buffer | null)[]): Matrix {
  const matrix = zeros(stored.length, WIDTH);
  stored.forEach((data, row) => {
    if (data) normalise(finestVector(data), rowOf(matrix, row));
  });
  return matrix;
}

export function readVectors({ catalog }: Context, pictures: number[], space: Space): Matrix {
  return unitRows(vectorBytes(catalog, pictures, space));
}

function quickSample(context: Context, space: Space): Matrix {
  return readVectors(context, samplePictures(context.catalog, space, QUICK_SAMPLE), space);
}

/** The stored model, or while a first indexing run is still going, the little that can be learned on the spot. */
export function currentModel(context: Context): SearchModel {
  const stored = storedModel(context);
  if (stored && (stored.pictures >= QUICK_SAMPLE || stored.revision === context.catalog.revision)) return stored;
  // A small collection may be growing fast, so its mean and size are taken afresh.
  const pictures = countUpTo(context.catalog, LARGE);
  const topics = { ...stored?.topics, ...learnTopics(quickSample(context, context.original), builtInConcepts()) };
  const unfitted = { tagVotes: new Map(), fit: 0, fitted: { revision: 0, pictures: 0, keyworded: 0 }, revision: 0 };
  return { ...unfitted, ...stored, topics, pictures };
}

const centres = new WeakMap<SearchModel, { space: number; centre: Float32Array }>();

/** The collection's mean in a space. The same array comes back while the model stays, which saves an index a scan. */
export function centreIn(context: Context, model: SearchModel, space: Space): Float32Array {
  if (space.id === context.original.id) return model.topics.mean;
  const known = centres.get(model);
  const centre = known?.space === space.id ? known.centre : centreOf(rowsOf(quickSample(context, space)), WIDTH);
  centres.set(model, { space: space.id, centre });
  return centre;
}

const coded = new WeakMap<SearchModel, CodedPictures>();

/** The codes of some pictures, or of all. */
export function codedPictures({ catalog }: Context, model: SearchModel, among?: number[]): CodedPictures {
  const known = among ? undefined : coded.get(model);
  if (known) return known;
  const features = model.iibp?.features ?? 0;
  const { pictures, bytes } = readCodes(catalog, model.fit, bytesFor(features), among);
  const read = { pictures, codes: { rows: pictures.length, features, bytes } };
  if (!among) coded.set(model, read);
  return read;
}
