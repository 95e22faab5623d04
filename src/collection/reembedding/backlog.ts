import type { Catalog } from "../../catalog/catalog.ts";
import { countFiles } from "../../catalog/counts.ts";
import { fileById } from "../../catalog/files.ts";
import { readSetting, storeSetting } from "../../catalog/settings.ts";
import type { Space } from "../../catalog/vectors.ts";
import { modelFingerprint } from "../../model/location.ts";
import type { Context } from "../context.ts";
import { isNewest } from "./generations.ts";

/** Where a catalog stands in its change to a newer model. It counts files, as of the last indexing run. */
export interface Reembedding {
  /** The fingerprint of the newer model. */
  model: string;
  done: number;
  total: number;
  /** How many of the rest are offline. The switch waits for them. */
  offline: number;
  /** After a run that came to its end: one of the files that it couldn't read. */
  waitsFor?: string;
}

const hasVector = (space: number) =>
  `EXISTS (SELECT 1 FROM vectors WHERE content = files.content AND space = ${space})`;
/** Imported vectors come from the published model, not from a recipe, so they aren't made again. */
const OWN = "state IN ('online', 'offline')";
const SETTING = "reembedding";

/** An SQL condition on `files`: its vector in `from` has no successor in `to`. */
export const unread = (from: Space, to: Space) => `${OWN} AND ${hasVector(from.id)} AND NOT ${hasVector(to.id)}`;

function notBegun(catalog: Catalog): Reembedding {
  const { online, offline } = countFiles(catalog);
  return { model: modelFingerprint(), done: 0, total: online + offline, offline };
}

/** Looks at every file's vectors, which takes seconds in a large catalog. `status` reads what was last stored. */
export function countBacklog(catalog: Catalog, condition: string): Reembedding {
  const sql = `SELECT count(*) AS rest, count(*) FILTER (WHERE state = 'offline') AS offline, min(id) AS first
    FROM files WHERE ${condition}`;
  const { rest, offline, first } = catalog.get(sql) as { rest: number; offline: number; first: number | null };
  const { model, total } = notBegun(catalog);
  return { model, done: total - rest, total, offline, waitsFor: first ? fileById(catalog, first).path : undefined };
}

export const storeBacklog = (catalog: Catalog, backlog: Reembedding) => storeSetting(catalog, SETTING, backlog);

export function reembeddingOf({ catalog, original }: Context): Reembedding | undefined {
  if (isNewest(original)) return undefined;
  const stored = readSetting<Reembedding>(catalog, SETTING);
  return stored?.model === modelFingerprint() ? stored : notBegun(catalog);
}
