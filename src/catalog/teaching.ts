import { sample, seededRandom } from "../vectors/random.ts";
import type { Catalog } from "./catalog.ts";
import { readTotals } from "./counts.ts";
import type { Standing } from "./decisions.ts";
import { folderKey } from "./paths.ts";
import { keywordsText, type PictureKeyword, parseKeywords } from "./pictures.ts";
import { type Space, storedVector } from "./vectors.ts";

const TEACHES = "origin != 'automatic'";
const LISTED_QUICKLY = 50_000;

/** A picture in a folder, with its keywords in their order. */
export interface Frame {
  id: number;
  folder: number;
  takenAt?: number;
  keywords: PictureKeyword[];
}

type Row = [id: number, folder: number, takenAt: number | null, keywords: string, ...vectors: Buffer[]];

/** Those of the pictures that have a file, and a vector in each of the spaces. */
export function framesOf(
  catalog: Catalog,
  pictures: readonly number[],
  spaces: Space[] = [],
): (Frame & { vectors: Int8Array[] })[] {
  const columns = spaces.map((_, at) => `, v${at}.data`).join("");
  const joins = spaces.map(
    ({ id }, at) => `CROSS JOIN vectors v${at} ON v${at}.content = pictures.content AND v${at}.space = ${id}`,
  );
  const sql = `SELECT pictures.id, folder, taken_at, ${keywordsText("pictures.id")}${columns} FROM json_each(?) wanted
    CROSS JOIN pictures ON pictures.id = wanted.value CROSS JOIN files ON files.id = pictures.file ${joins.join(" ")}`;
  const rows = catalog.statement(sql).raw().all(JSON.stringify(pictures)) as Row[];
  return rows.map(([id, folder, takenAt, keywords, ...vectors]) => ({
    id,
    folder,
    takenAt: takenAt ?? undefined,
    keywords: parseKeywords(keywords),
    vectors: vectors.map(storedVector),
  }));
}

/** The pictures for which a file in this folder stands, those changed last first; none if there are over `most`. */
export function placesIn(catalog: Catalog, folder: number, most: number): Omit<Frame, "keywords">[] {
  if ((catalog.value<number>("SELECT sum(files) FROM file_counts WHERE folder = ?", folder) ?? 0) > most) return [];
  const sql = `SELECT pictures.id, taken_at FROM files JOIN contents ON contents.id = files.content
    JOIN pictures ON pictures.id = contents.picture WHERE folder = ? AND pictures.file = files.id
    ORDER BY revision DESC, pictures.id`;
  const rows = catalog.statement(sql).raw().all(folder) as [number, number | null][];
  return rows.map(([id, takenAt]) => ({ id, folder, takenAt: takenAt ?? undefined }));
}

/** The folders of the pictures that have changed since a revision, or nothing if those are over `most`. */
export function foldersChangedSince(catalog: Catalog, revision: number, most: number): Set<number> | undefined {
  if (catalog.value("SELECT 1 FROM pictures WHERE revision > ? LIMIT 1 OFFSET ?", revision, most)) return undefined;
  const sql = `SELECT DISTINCT folder FROM pictures CROSS JOIN contents ON picture = pictures.id
    CROSS JOIN files ON files.content = contents.id WHERE revision > ?`;
  return new Set(catalog.column<number>(sql, revision));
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
