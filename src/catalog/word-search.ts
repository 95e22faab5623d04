import pluralize from "pluralize";
import type { Catalog } from "./catalog.ts";
import { type Condition, conditionOf, type PictureFilter, partsOf, passesAll } from "./filter.ts";
import { sieveOf } from "./sieve.ts";
import { searchable } from "./words.ts";

/** Words that more pictures have than this say little about which fit best, and ranking by them reads all of those. */
const MOST_RANKED = 2_000;

/** Quoted, so that nothing that a user types is an operator. */
const quoted = (text: string) => `"${searchable(text).replaceAll('"', " ")}"`;

/** A full-text query for every word of `text`, singular or plural; or with `inOrder` for just that phrase. */
export function wordsQuery(text: string, inOrder: boolean): string | undefined {
  const words = text.split(/[\s\p{Cc}]+/u).filter((word) => /[\p{L}\p{N}]/u.test(word));
  if (words.length === 0) return undefined;
  if (inOrder) return quoted(words.join(" "));
  const formsOf = (word: string) =>
    /^[a-z]{3,30}$/i.test(word) ? [word, pluralize(word, 1), pluralize(word, 2)] : [word];
  return words.map((word) => `(${[...new Set(formsOf(word))].map(quoted).join(" OR ")})`).join(" AND ");
}

/** The most pictures of a filter that are handed to SQLite as a list. */
const MOST_LISTED = 20_000;

/** A filter as a condition on `words`, whose rows are those of the pictures that are there. */
function passing(catalog: Catalog, filter: PictureFilter): Condition {
  if (passesAll(filter)) return { sql: "true", values: [] };
  const sieve = sieveOf(catalog, filter);
  const listed = sieve.isNarrow ? sieve.list() : undefined;
  if (listed && listed.length <= MOST_LISTED) {
    // The full-text index skips to a range at once, and is slow to seek each of many rows.
    const sql = "words.rowid BETWEEN ? AND ? AND +words.rowid IN (SELECT value FROM json_each(?))";
    return { sql, values: [BigInt(listed[0] ?? 0), BigInt(listed.at(-1) ?? 0), JSON.stringify(listed)] };
  }
  const { sql, values } = conditionOf(partsOf(filter));
  return { sql: `EXISTS (SELECT 1 FROM pictures WHERE pictures.id = words.rowid AND ${sql})`, values };
}

/** Pictures whose keywords, captions, title and file names answer a `wordsQuery`, the best fit first unless they are many. */
export function picturesWithWords(catalog: Catalog, query: string, filter: PictureFilter, limit: number): number[] {
  const { sql, values } = passing(catalog, filter);
  const select = (order: string, most: number) =>
    catalog.column<number>(
      `SELECT rowid FROM words WHERE words MATCH ? AND ${sql} ORDER BY ${order} LIMIT ?`,
      ...[query, ...values, most],
    );
  const some = select("rowid", Math.max(limit, MOST_RANKED + 1));
  return some.length > 1 && some.length <= MOST_RANKED
    ? select("bm25(words, 3, 1, 1), rowid", limit)
    : some.slice(0, limit);
}

/** Those of `pictures` that answer a `wordsQuery`. */
export function haveWords(catalog: Catalog, query: string, pictures: number[]): number[] {
  const sql = "SELECT rowid FROM words WHERE words MATCH ? AND rowid IN (SELECT value FROM json_each(?))";
  return catalog.column(sql, query, JSON.stringify(pictures));
}
