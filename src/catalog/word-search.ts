import pluralize from "pluralize";
import type { Catalog } from "./catalog.ts";
import type { PictureFilter } from "./filter.ts";
import { sieveOf } from "./sieve.ts";
import { searchable } from "./words.ts";

/** Of the pictures that have a common word, only this many are ranked by it. */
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

/** Pictures whose keywords, captions, title and file names answer a `wordsQuery`, the best fit first. */
export function picturesWithWords(catalog: Catalog, query: string, filter: PictureFilter, limit: number): number[] {
  const { sql, values } = sieveOf(catalog, filter).condition;
  return catalog.column(
    `SELECT id FROM (
       SELECT pictures.id, bm25(words, 3, 1, 1) AS fit FROM words CROSS JOIN pictures ON pictures.id = words.rowid
       WHERE words MATCH ? AND ${sql} LIMIT ?
     ) ORDER BY fit, id LIMIT ?`,
    ...[query, ...values, Math.max(limit, MOST_RANKED), limit],
  );
}

/** Those of `pictures` that answer a `wordsQuery`. */
export function haveWords(catalog: Catalog, query: string, pictures: number[]): number[] {
  const sql = "SELECT rowid FROM words WHERE words MATCH ? AND rowid IN (SELECT value FROM json_each(?))";
  return catalog.column(sql, query, JSON.stringify(pictures));
}
