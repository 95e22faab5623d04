import { createHash } from "node:crypto";
import { sep } from "node:path";
import type { Catalog } from "../../catalog/catalog.ts";
import type { Change } from "../../catalog/change-log.ts";
import type { Origin } from "../../catalog/decisions.ts";
import type { PictureFilter } from "../../catalog/filter.ts";
import { folderKey } from "../../catalog/paths.ts";
import { keywordsOf } from "../../catalog/pictures.ts";
import { storedVector } from "../../catalog/vectors.ts";

// What the cluster holds of a picture, and how a filter asks for it. A document has numbers and hashes, and no names.
// All of it changes only with the picture's revision: a keyword that moves becomes a new row, on the same pictures.

const ORIGINS: Origin[] = ["file", "accepted", "automatic"];
const TERM = { type: "keyword", doc_values: false };

export const pictureFields = (width: number) => ({
  picture: { type: "long" },
  vector: {
    type: "knn_vector",
    dimension: width,
    data_type: "byte",
    method: { name: "hnsw", engine: "lucene", space_type: "cosinesimil", parameters: { m: 16, ef_construction: 100 } },
  },
  // The ids of its keywords of each origin, with all their ancestors'.
  ...Object.fromEntries(ORIGINS.map((origin) => [origin, TERM])),
  teaches: { type: "boolean" },
  // The folders of its files, with all those above them.
  folders: TERM,
  date: { type: "double" },
});

/** A vector as the cluster takes it. One of zeros has no cosine, and as it is equally far from all, any other will do. */
export function sendable(vector: Int8Array): number[] {
  return vector.some(Boolean) ? Array.from(vector) : Array.from(vector, () => 1);
}

const folderTerm = (key: string) => createHash("sha256").update(key).digest("base64url").slice(0, 16);

/** Returns a function that gives a changed picture's document, or nothing if it should have none. */
export function documentReader(catalog: Catalog): (change: Change) => object | undefined {
  const [lineages, folderTerms] = [new Map<number, number[]>([[0, []]]), new Map<string, string[]>()];
  const lineageOf = (keyword: number): number[] => {
    const parent = () => catalog.value<number>("SELECT parent FROM keywords WHERE id = ?", keyword) ?? 0;
    if (!lineages.has(keyword)) lineages.set(keyword, [keyword, ...lineageOf(parent())]);
    return lineages.get(keyword) as number[];
  };
  const termsOf = (key: string): string[] => {
    const above = () => key.split(sep).map((_, depth, names) => names.slice(0, depth).join(sep) + sep);
    if (!folderTerms.has(key)) folderTerms.set(key, above().slice(1).map(folderTerm));
    return folderTerms.get(key) as string[];
  };

  return ({ picture, data }) => {
    if (!data) return undefined;
    const keywords = keywordsOf(catalog, picture);
    const idsOf = (wanted: Origin) =>
      keywords.flatMap(({ keyword, origin }) => (origin === wanted ? lineageOf(keyword) : []));
    const folders = catalog.column<string>(
      `SELECT folders.key FROM contents CROSS JOIN files ON content = contents.id CROSS JOIN folders ON folders.id = folder
       WHERE picture = ? AND state != 'missing'`,
      picture,
    );
    return {
      picture,
      vector: sendable(storedVector(data)),
      ...Object.fromEntries(ORIGINS.map((origin) => [origin, [...new Set(idsOf(origin))]])),
      teaches: keywords.some(({ origin }) => origin !== "automatic"),
      folders: [...new Set(folders.flatMap(termsOf))],
      date: catalog.value("SELECT date FROM files WHERE id = (SELECT file FROM pictures WHERE id = ?)", picture),
    };
  };
}

/** OpenSearch's limit on the values in one `terms` query. */
export const MOST_TERMS = 65_536;

const anyOf = (clauses: object[]) => (clauses.length > 0 ? { bool: { should: clauses } } : { match_none: {} });

function among(field: string, values: (number | string)[]): object {
  const parts = Array.from({ length: Math.ceil(values.length / MOST_TERMS) }, (_, part) =>
    values.slice(part * MOST_TERMS, (part + 1) * MOST_TERMS),
  );
  return anyOf(parts.map((part) => ({ terms: { [field]: part } })));
}

/** The clauses that a document must meet. Themes change with every fit, so they aren't in the documents. */
export function filterClauses(filter: Omit<PictureFilter, "theme">): object[] {
  const { keywords = [], without = [], origins, teaches, under, after, before, only } = filter;
  const hasAny = (ids: number[], fields = ORIGINS) => anyOf(fields.map((field) => among(field, ids)));
  return [
    ...keywords.map((ids) => hasAny(ids, origins)),
    origins && keywords.length === 0 && anyOf(origins.map((field) => ({ exists: { field } }))),
    without.length > 0 && { bool: { must_not: hasAny(without) } },
    teaches && { term: { teaches } },
    under && among("folders", under.map(folderKey).map(folderTerm)),
    (after ?? before) !== undefined && { range: { date: { gte: after, lt: before } } },
    only && among("picture", only),
  ].filter((clause) => typeof clause === "object");
}
