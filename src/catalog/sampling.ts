import type { Catalog } from "./catalog.ts";
import { conditionOf, type PictureFilter, partsOf } from "./filter.ts";
import type { Space } from "./vectors.ts";

/**
 * Up to `count` pictures with a vector in `space`: those with the lowest content hashes. That is a uniform sample,
 * which takes no pass over the rest. They are ordered by their vectors, so that what is learned from them depends
 * neither on the order of indexing nor on where an imported table lies.
 */
export function samplePictures(catalog: Catalog, space: Space, count: number, filter: PictureFilter = {}): number[] {
  const { sql, values } = conditionOf(partsOf(filter));
  return catalog.column(
    `SELECT id FROM (
       SELECT pictures.id, data FROM contents
       CROSS JOIN pictures ON pictures.id = picture AND pictures.content = contents.id AND ${sql}
       CROSS JOIN vectors ON vectors.content = contents.id AND space = ? ORDER BY hash LIMIT ?
     ) ORDER BY data, id`,
    ...[...values, space.id, count],
  );
}

export function countUpTo(catalog: Catalog, most: number): number {
  return catalog.value("SELECT count(*) FROM (SELECT 1 FROM pictures WHERE file IS NOT NULL LIMIT ?)", most) ?? 0;
}

/** How many of the pictures that have changed since a revision have keywords that a person gave. */
export function keywordedSince(catalog: Catalog, revision: number): number {
  const { sql, values } = conditionOf(partsOf({ origins: ["file", "accepted"] }));
  return catalog.value(`SELECT count(*) FROM pictures WHERE revision > ? AND ${sql}`, revision, ...values) as number;
}
