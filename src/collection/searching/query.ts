import type { Space } from "../../catalog/vectors.ts";
import { wordsQuery } from "../../catalog/word-search.ts";
import { KithError } from "../../errors.ts";
import { builtInNames } from "../../keywords/built-in.ts";
import { builtInConcepts } from "../../model/concepts.ts";
import type { OnProgress } from "../../progress.ts";
import { type Counter, counterOf, countPrompts } from "../../retrieval/counting.ts";
import { bareName, countIn, subjectOf, withoutArticle } from "../../retrieval/phrasing.ts";
import { addScaled, dot, normalised } from "../../vectors/vector.ts";
import type { Context } from "../context.ts";
import { adoptedSpace } from "../spaces.ts";
import { currentModel } from "./model.ts";

export interface Example {
  /** Where it is in the catalog. */
  picture?: number;
  liked: boolean;
  vector: Float32Array;
  /** Its vector in the query's `space`. */
  look: Float32Array;
}

/** A search with everything embedded. It has a text or a liked example. */
export interface Query {
  text?: Float32Array;
  /** The liked ones first. */
  examples: Example[];
  /** Where pictures are compared with examples: a tuned space if there is one, unless there is a text too. */
  space: Space;
  /** The full-text query for the collection's own words. */
  words?: string;
  count?: Counter;
}

interface Asked {
  text?: string;
  vector?: number[];
  like: string[];
  unlike: string[];
  method: string;
  onProgress?: OnProgress;
}

const lastEmbedded = new WeakMap<Context, { key: string; vectors: Float32Array[] }>();

/** Each round of marks, change of filter and further page asks for the same text again. */
async function embed(context: Context, texts: string[], onProgress?: OnProgress): Promise<Float32Array[]> {
  const [key, last] = [JSON.stringify(texts), lastEmbedded.get(context)];
  const vectors = last?.key === key ? last.vectors : await context.queries.embed(texts, onProgress);
  lastEmbedded.set(context, { key, vectors });
  return vectors;
}

async function readText(context: Context, { text, method, onProgress }: Asked): Promise<Partial<Query>> {
  if (!text) return {};
  if (method !== "auto") return { text: (await embed(context, [text], onProgress))[0] };
  const subject = subjectOf(text);
  const count = countIn(subject);
  const texts = [bareName(subject, builtInNames()), ...(count ? countPrompts(count) : [])];
  const [vector, ...prompts] = await embed(context, texts, onProgress);
  return {
    text: vector,
    words: wordsQuery(withoutArticle(subject), count !== undefined),
    count: count && counterOf(count, prompts),
  };
}

async function readExamples(context: Context, { like, unlike }: Asked, space: Space): Promise<Example[]> {
  if (like.length + unlike.length === 0) return [];
  // The readers of picture files take a tenth of a second to load.
  const { readSubject } = await import("../reading/subjects.ts");
  const spaces = space === context.original ? [space] : [context.original, space];
  const subjects = await Promise.all([...like, ...unlike].map((file) => readSubject(context, file, spaces)));
  const examples = new Map<number | string, Example>();
  subjects.forEach(({ file, picture, vectors }, at) => {
    const [vector, look, liked] = [vectors[0], vectors.at(-1), at < like.length];
    if (!vector || !look)
      throw new KithError("not-found", `${file} has no vector yet`, "connect its drive and run: kith index");
    // Two copies of one picture outside the catalog have the same vector.
    const identity = picture ?? vector.join();
    if (examples.get(identity)?.liked === !liked) {
      throw new KithError("usage", `${file} is marked as both liked and unliked`, "keep one of the two");
    }
    examples.set(identity, { picture, liked, vector, look });
  });
  return [...examples.values()];
}

export async function readQuery(context: Context, asked: Asked): Promise<Query> {
  const space = (!asked.text && !asked.vector && adoptedSpace(context)) || context.original;
  const [read, examples] = await Promise.all([readText(context, asked), readExamples(context, asked, space)]);
  const query = { ...read, examples, space };
  if (!asked.vector) return query;
  const vector = normalised(asked.vector);
  // Texts and pictures lie far apart, so a ready vector shows which it is.
  if (dot(vector, currentModel(context).topics.mean) >= dot(vector, builtInConcepts().mean))
    examples.unshift({ liked: true, vector, look: vector });
  else query.text = query.text ? normalised(addScaled(vector, query.text, 1)) : vector;
  return query;
}
