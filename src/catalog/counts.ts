import type { Catalog } from "./catalog.ts";
import type { Standing } from "./decisions.ts";
import type { FileState } from "./files.ts";
import { UNDER, underBounds } from "./paths.ts";

// Counts are kept up to date by every edit, so that reading them doesn't depend on the catalog's size.
// Those of files are kept by triggers.

export interface Totals {
  pictures: number;
  keyworded: number;
  /** Pictures with a keyword to learn from or a rejection. */
  teachers: number;
}

export const readTotals = (catalog: Catalog) => catalog.get("SELECT * FROM totals") as Totals;

/** By keyword, how many pictures have it: from a person, or with `automatic` from anyone. None has 0. */
export function keywordCounts(catalog: Catalog, { automatic = false } = {}): Map<number, number> {
  const sql = "SELECT keyword, given + ? * automatic AS pictures FROM keyword_counts WHERE pictures > 0";
  return new Map(catalog.statement(sql).raw().all(Number(automatic)) as [number, number][]);
}

export function countFiles(catalog: Catalog): Record<FileState, number> {
  const rows = catalog.statement("SELECT state, sum(files) FROM file_counts GROUP BY state").raw().all();
  return { online: 0, offline: 0, missing: 0, imported: 0, ...Object.fromEntries(rows as [FileState, number][]) };
}

/** By folder, how many of its files aren't missing. */
export function folderSizes(catalog: Catalog): Map<number, number> {
  const sql = "SELECT folder, sum(files) FROM file_counts WHERE state != 'missing' AND files > 0 GROUP BY folder";
  return new Map(catalog.statement(sql).raw().all() as [number, number][]);
}

/** Those at or under a folder that aren't missing. */
export function countFilesUnder(catalog: Catalog, path: string): number {
  const sql = `SELECT total(files) FROM folders JOIN file_counts ON folder = id WHERE ${UNDER} AND state != 'missing'`;
  return catalog.value(sql, ...underBounds(path)) as number;
}

/** What one edit changes in the counts. */
export class CountChanges {
  readonly #totals: Totals = { pictures: 0, keyworded: 0, teachers: 0 };
  readonly #keywords = new Map<number, { given: number; automatic: number }>();

  /** Counts a picture in (1) as it is now, or out (−1) as it was. */
  add(sign: 1 | -1, hasFile: boolean, standings: Iterable<[keyword: number, standing: Standing]>): void {
    let [keyworded, teaches] = [false, false];
    for (const [keyword, standing] of standings) {
      teaches ||= standing !== "automatic";
      if (standing === "rejected") continue;
      keyworded = true;
      if (!this.#keywords.has(keyword)) this.#keywords.set(keyword, { given: 0, automatic: 0 });
      const counts = this.#keywords.get(keyword) as { given: number; automatic: number };
      counts[standing === "automatic" ? standing : "given"] += sign;
    }
    if (hasFile) this.#totals.pictures += sign;
    if (keyworded) this.#totals.keyworded += sign;
    if (teaches) this.#totals.teachers += sign;
  }

  store(catalog: Catalog): void {
    if (Object.values(this.#totals).some(Boolean)) {
      catalog.run(
        "UPDATE totals SET pictures = pictures + :pictures, keyworded = keyworded + :keyworded, teachers = teachers + :teachers",
        this.#totals,
      );
    }
    for (const [keyword, { given, automatic }] of this.#keywords) {
      if (given === 0 && automatic === 0) continue;
      catalog.run(
        `INSERT INTO keyword_counts VALUES (?, ?, ?)
         ON CONFLICT DO UPDATE SET given = given + excluded.given, automatic = automatic + excluded.automatic`,
        ...[keyword, given, automatic],
      );
    }
  }
}
