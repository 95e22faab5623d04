import type { Catalog } from "../../catalog/catalog.ts";
import { filesWhere } from "../../catalog/files.ts";
import type { Space } from "../../catalog/vectors.ts";
import { modelFingerprint } from "../../model/location.ts";
import type { Context } from "../context.ts";
import { isNewest, ORIGINAL } from "./generations.ts";

/** Where a catalog stands in its change to a newer model. It counts image data, so a RAW and its JPEG are two. */
export interface Reembedding {
  /** The fingerprint of the newer model. */
  model: string;
  done: number;
  total: number;
  /** How many of the rest have no file at hand. The switch waits for them. */
  offline: number;
  /** A file that the newer model has yet to read. */
  example?: string;
}

const hasVector = (space: number) =>
  `EXISTS (SELECT 1 FROM vectors WHERE content = files.content AND space = ${space})`;
/** Imported vectors come from the published model, not from a recipe, so they aren't made again. */
const ownVector = (space: Space) => `state IN ('online', 'offline') AND ${hasVector(space.id)}`;

/** An SQL condition on `files`: its vector in `from` has no successor in the space with the id `to`. */
export const unread = (from: Space, to: number) => `${ownVector(from)} AND NOT ${hasVector(to)}`;

export function countContents(catalog: Catalog, condition: string): number {
  return catalog.value(`SELECT count(DISTINCT content) FROM files WHERE ${condition}`) as number;
}

export function reembeddingOf({ catalog, original }: Context): Reembedding | undefined {
  if (isNewest(original)) return undefined;
  const model = modelFingerprint();
  const next = catalog.value<number>("SELECT id FROM spaces WHERE name = ? AND generation = ?", ORIGINAL, model) ?? 0;
  const rest = unread(original, next);
  const [total, left, atHand] = [ownVector(original), rest, `state = 'online' AND ${rest}`].map((condition) =>
    countContents(catalog, condition),
  );
  const example = filesWhere(catalog, `${rest} LIMIT 1`)[0]?.path;
  return { model, done: total - left, total, offline: left - atHand, example };
}
