import { keywordCounts } from "../../catalog/counts.ts";
import { flagHolder, type Keyword, type NamedKeyword, named, readKeywords } from "../../catalog/keywords.ts";
import { countKeyworded } from "../../catalog/teaching.ts";
import { isClosed } from "../../catalog/terms.ts";
import { keywordKey } from "../../files/description.ts";
import { spellingKey } from "../../keywords/spelling.ts";
import { prompt, Vocabulary, type Word } from "../../keywords/vocabulary.ts";
import { builtInConcepts } from "../../model/concepts.ts";
import type { OnProgress } from "../../progress.ts";
import { rowOf } from "../../vectors/matrix.ts";
import { quantised } from "../../vectors/vector.ts";
import type { Context } from "../context.ts";

/** With this many keyworded pictures and keywords, a collection no longer needs the built-in list. */
const ENOUGH = { pictures: 500, words: 30 };
/** Words that are used more often than this are all equally common, for the order of a vocabulary. */
const COMMON = 50;

/** The words that may be suggested. The collection's own are yet to be embedded. */
interface WordList {
  own: (Omit<Word, "vector"> & { text: string })[];
  builtIn: Word[];
}

/**
 * The collection's own words are those that a person used, and the leaves of a vocabulary that they gave.
 * A branch marked never-suggest is left out, and so is neither suggested nor learned from.
 */
export function listWords({ catalog }: Context): WordList {
  const tree = readKeywords(catalog);
  const keywords = [...tree.values()];
  const uses = keywordCounts(catalog);
  const usesOf = ({ id }: Keyword) => Math.min(uses.get(id) ?? 0, COMMON);
  const barred = (keyword: Keyword) => Boolean(flagHolder(tree, keyword, "neverSuggest"));
  const closed = isClosed(catalog);
  const parents = new Set(keywords.map(({ parent }) => parent));
  const nameOf = ({ path }: Keyword) => path[path.length - 1];
  const chosen = keywords
    .filter((keyword) => (uses.has(keyword.id) || (keyword.listed && !parents.has(keyword.id))) && !barred(keyword))
    .filter(({ listed }) => listed || !closed)
    .sort((a, b) => usesOf(b) - usesOf(a));
  const namesakes = new Map<string, number>();
  for (const key of chosen.map(nameOf).map(keywordKey)) namesakes.set(key, (namesakes.get(key) ?? 0) + 1);
  const own = chosen.map((keyword) => {
    const { id, path, synonyms, listed } = keyword;
    const parent = namesakes.get(keywordKey(nameOf(keyword))) === 1 ? undefined : path.at(-2);
    return { id, path, synonyms, unlisted: !listed, text: prompt(nameOf(keyword), parent) };
  });

  const isRich = own.length >= ENOUGH.words && countKeyworded(catalog, ENOUGH.pictures) === ENOUGH.pictures;
  if (isRich || closed || chosen.some(({ listed }) => listed)) return { own, builtIn: [] };
  const taken = [...chosen, ...keywords.filter(barred)].flatMap((keyword) => [nameOf(keyword), ...keyword.synonyms]);
  const spellings = new Set(taken.map(spellingKey));
  // A built-in word that has been rejected somewhere is in the catalog, and takes that id so that the rejection counts.
  const flat = new Map(keywords.filter(({ parent }) => parent === 0).map((one) => [keywordKey(nameOf(one)), one.id]));
  const { names, vectors } = builtInConcepts();
  const builtIn = names
    .map((name, at) => ({
      id: flat.get(keywordKey(name)) ?? -1 - at,
      path: [name],
      vector: quantised(rowOf(vectors, at)),
    }))
    .filter(({ path }) => !spellings.has(spellingKey(path[0])));
  const standIns = new Set(names.map(spellingKey));
  for (const word of own) if (standIns.has(spellingKey(word.path[word.path.length - 1]))) word.unlisted = false;
  return { own, builtIn };
}

export function namedWord(vocabulary: Vocabulary, id: number): NamedKeyword {
  return named([...vocabulary.word(id).path]);
}

const embedded = new WeakMap<Context, Map<string, Int8Array>>();

export async function embedWords(
  context: Context,
  { own, builtIn }: WordList,
  onProgress?: OnProgress,
): Promise<Vocabulary> {
  const vectors = embedded.get(context) ?? new Map<string, Int8Array>();
  embedded.set(context, vectors);
  const texts = own.map(({ text }) => text).filter((text) => !vectors.has(text));
  for (const [at, vector] of (await context.texts.bytes(texts, onProgress)).entries()) vectors.set(texts[at], vector);
  return new Vocabulary([
    ...own.map(({ text, ...word }) => ({ ...word, vector: vectors.get(text) as Int8Array })),
    ...builtIn,
  ]);
}
