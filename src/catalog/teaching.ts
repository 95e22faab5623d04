import { sample, seededRandom } from "../vectors/random.ts";
import type { Catalog } from "./catalog.ts";
import { readTotals } from "./counts.ts";
import type { Standing } from "./decisions.ts";
import { folderKey } from "./paths.ts";

const TEACHES = "origin != 'automatic'";
const LISTED_QUICKLY = 50_000;

/** A picture in a folder. */
export interface Frame {
  id: number;
  folder: number;
  takenAt?: number;
}

const FRAMES = "SELECT pictures.id, folder, taken_at FROM files JOIN pictures ON pictures.file = files.id";

function frames(catalog: Catalog, sql: string, ...values: unknown[]): Frame[] {
  const rows = catalog
    .statement(sql)
    .raw()
    .all(...values) as [number, number, number | null][];
  return rows.map(([id, folder, takenAt]) => ({ id, folder, takenAt: takenAt ?? undefined }));
}

export function frameOf(catalog: Catalog, picture: number): Frame | undefined {
  return frames(catalog, `${FRAMES} WHERE pictures.id = ?`, picture)[0];
}

/** The pictures for which a file in this folder stands, those changed last first; none if there are over `most`. */
export function framesIn(catalog: Catalog, folder: number, most: number): Frame[] {
  if (catalog.value("SELECT 1 FROM files WHERE folder = ? LIMIT 1 OFFSET ?", folder, most)) return [];
  const inFolder = `SELECT pictures.id, folder, taken_at FROM files JOIN contents ON contents.id = files.content
    JOIN pictures ON pictures.id = contents.picture WHERE folder = ? AND pictures.file = files.id`;
  return frames(catalog, `${inFolder} ORDER BY revision DESC, pictures.id`, folder);
}

export function knownFolder(catalog: Catalog, path: string): number | undefined {
  return catalog.value("SELECT id FROM folders WHERE key = ? ORDER BY path = ? DESC", folderKey(path), path);
}

/** The pictures with a keyword to learn from or a rejection, by id. */
export function teachingPictures(catalog: Catalog): number[] {
  return catalog.column(`SELECT DISTINCT picture FROM picture_keywords WHERE ${TEACHES} ORDER BY picture`);
}

/** An even sample of them, by id: all, where there are no more than `count`. */
export function sampleTeachers(catalog: Catalog, count: number): number[] {
  const random = seededRandom(1);
  const { teachers } = readTotals(catalog);
  const last = catalog.value<number>("SELECT max(id) FROM pictures") ?? 0;
  // Trying ids at random pays once it takes far fewer tries than there are teachers to list.
  const tries = (count * last) / (teachers || 1);
  if (teachers < Math.max(10 * tries, LISTED_QUICKLY)) return sample(teachingPictures(catalog), count, random);
  const found = new Set<number>();
  for (let left = 2 * tries + 100; left > 0 && found.size < count; left--) {
    const picture = 1 + Math.floor(random() * last);
    if (catalog.value(`SELECT 1 FROM picture_keywords WHERE picture = ? AND ${TEACHES}`, picture)) found.add(picture);
  }
  return [...found].sort((a, b) => a - b);
}

/** How many of them have changed since a revision, counted up to `most`. */
export function teachersChangedSince(catalog: Catalog, revision: number, most: number): number {
  const sql = `SELECT count(*) FROM (SELECT 1 FROM pictures WHERE revision > ?
    AND EXISTS (SELECT 1 FROM picture_keywords WHERE picture = pictures.id AND ${TEACHES}) LIMIT ?)`;
  return catalog.value(sql, revision, most) as number;
}

const GIVEN: Standing[] = ["file", "accepted"];
const IS_GIVEN = `origin IN ('${GIVEN.join("', '")}')`;

/** How many pictures a person has keyworded, counted up to `most`. */
export function countKeyworded(catalog: Catalog, most: number): number {
  const sql = `SELECT count(*) FROM (SELECT DISTINCT picture FROM picture_keywords WHERE +${IS_GIVEN} LIMIT ?)`;
  return catalog.value(sql, most) as number;
}

export const isGiven = (origin: Standing) => GIVEN.includes(origin);
