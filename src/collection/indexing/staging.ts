import { NewAction } from "../../catalog/actions.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { editDurably } from "../../catalog/durable.ts";
import { fileById, sourcesOf } from "../../catalog/files.ts";
import type { Skipped } from "../../catalog/roots.ts";
import { takeSnapshot } from "../../catalog/snapshots.ts";
import { joinDescriptions, type Sources, updateSources } from "../../catalog/sources.ts";
import { importVerdict } from "../../catalog/verdicts.ts";
import type { TableRow } from "../../files/tables/read-table.ts";
import type { OnProgress } from "../../progress.ts";
import { EXACT } from "./match-row.ts";

/** Rows or files in one transaction. */
export const CHUNK = 10_000;

/** A file that a row may mean. Where rows compete for a file, the best `fit` wins. */
export interface Candidate {
  file: number;
  fit: number;
}

export interface StagedRow extends TableRow {
  fit: number;
  /** How many files it may mean. */
  candidates: number;
}

/** Whether any file can have a row of this table. If none can, there is no need to look through them all. */
export function wasApplied(catalog: Catalog, table: number): boolean {
  return catalog.value("SELECT applied FROM tables WHERE id = ?", table) === 1;
}

export function markApplied(catalog: Catalog, table: number): void {
  catalog.run("UPDATE tables SET applied = 1 WHERE id = ?", table);
}

/** A file's sources, with `rows` as all that a table says of it. */
export function withRows(sources: Sources, table: number, rows: TableRow[]): Sources {
  const reading = rows[0] && {
    ...(rows.length > 1 ? joinDescriptions(rows.map((row) => row.description)) : rows[0].description),
    row: rows[0].file,
    record: rows[0].record,
  };
  return updateSources(sources, { [`table:${table}`]: reading });
}

/**
 * The rows of a table or a Lightroom catalog, matched to their files in a temporary table before anything changes:
 * several rows may describe one file, and a table can be larger than memory.
 */
export class Staging {
  /** False once a row couldn't be read. It may be any file's, so no file then counts as dropped from the table. */
  whole = true;
  /** Whether a file that is added later could match, though no row was skipped. */
  openEnded = false;
  readonly #catalog: Catalog;
  readonly #table: { id: number; path: string };
  readonly #problems: (Skipped & { line: number })[] = [];

  constructor(catalog: Catalog, table: { id: number; path: string }) {
    this.#catalog = catalog;
    this.#table = table;
    catalog.database.exec(`
      PRAGMA temp.cache_size = -64000;
      DROP TABLE IF EXISTS temp.links; DROP TABLE IF EXISTS temp.staged;
      CREATE TEMP TABLE staged (file INTEGER, fit INTEGER, line INTEGER, row TEXT);
      CREATE INDEX temp.staged_by_file ON staged (file);
      CREATE TEMP TABLE links AS SELECT id AS file, sources ->> '$."table:${table.id}".row' AS given
        FROM files WHERE ${wasApplied(catalog, table.id)} AND given IS NOT NULL AND state != 'missing';
      CREATE INDEX temp.links_by_name ON links (given);`);
  }

  /** The files that a row of this name matched before, whatever they are called now. */
  linked(given: string): number[] {
    return this.#catalog.column("SELECT file FROM links WHERE given = ?", given);
  }

  add(row: TableRow, candidates: Candidate[]): void {
    for (const { file, fit } of candidates) {
      const staged = JSON.stringify({ ...row, fit, candidates: candidates.length } satisfies StagedRow);
      this.#catalog.run("INSERT INTO staged VALUES (?, ?, ?, ?)", file, fit, row.line, staged);
    }
  }

  /** `line` is 0 where the source has no lines. */
  skip(line: number, reason: string): void {
    const placed = line === 0 ? `${reason}.` : `Line ${line}: ${reason}.`;
    this.#problems.push({ line, file: this.#table.path, reason: placed });
  }

  /** Whole once `assignments` has been gone through. */
  get skipped(): Skipped[] {
    return this.#problems.sort((a, b) => a.line - b.line).map(({ file, reason }) => ({ file, reason }));
  }

  /** The files that the table describes, or did before. */
  files(): number[] {
    return this.#catalog.column(`SELECT DISTINCT file FROM staged ${this.whole ? "UNION SELECT file FROM links" : ""}`);
  }

  /** Each of `files` with the rows that win it. */
  *assignments(files: number[]): Generator<[file: number, rows: StagedRow[]]> {
    // An object number that also starts another's files is in no trouble, as long as it wins some of its own.
    const losses = new Map<string, number>();
    for (const file of files) {
      const all = this.#catalog
        .column<string>("SELECT row FROM staged WHERE file = ? ORDER BY fit DESC, line", file)
        .map((row): StagedRow => JSON.parse(row));
      const best = all.filter(({ fit }) => fit === all[0].fit);
      // 2019/a.jpg and 2020/a.jpg can't both be this file.
      const isTie = all[0]?.fit < EXACT && best.some((row) => row.file !== best[0].file);
      for (const row of all.slice(isTie ? 0 : best.length)) {
        const key = `${row.line} ${row.file}`;
        losses.set(key, (losses.get(key) ?? 0) + 1);
        if (!best.includes(row) && losses.get(key) !== row.candidates) continue;
        this.skip(
          row.line,
          `"${row.file}" and another row's file both match only ${fileById(this.#catalog, file).path}`,
        );
      }
      yield [file, isTie ? [] : best];
    }
  }

  /** Makes the rows what the table says about each file, in place of what it said before. */
  store(onProgress: OnProgress): void {
    const catalog = this.#catalog;
    markApplied(catalog, this.#table.id);
    const files = this.files();
    const assignments = this.assignments(files);
    const action = new NewAction(catalog, "import", { table: this.#table.path });
    for (let done = 0; done < files.length; done += CHUNK) {
      onProgress({ stage: "Storing keywords", done, total: files.length, unit: "files" });
      editDurably(catalog, (changes) => {
        for (let left = Math.min(CHUNK, files.length - done); left > 0; left--) {
          const [id, rows]: [number, StagedRow[]] = assignments.next().value;
          const file = fileById(catalog, id);
          changes.setSources(file, withRows(sourcesOf(file), this.#table.id, rows));
          for (const { path, verdict } of rows.flatMap((row) => row.verdicts ?? [])) {
            importVerdict(changes, action, file.picture, changes.keywords.id(path), verdict);
          }
        }
      });
    }
    if (action.entered) takeSnapshot(catalog);
  }
}
