import { mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { explained, KithError } from "../errors.ts";
import type { Catalog } from "./catalog.ts";
import { editDurably } from "./durable.ts";
import { newPicture } from "./identity.ts";

// A snapshot is a small database of its own: the log, with the content hashes and keywords that it speaks of.

const DAYS_KEPT = 14;
/** An unfinished snapshot of this age, in milliseconds, is from a process that was killed. */
const ABANDONED_AFTER = 3_600_000;
/** A snapshot may be this much older than the log for each decision, so that copying stays a small share of time. */
const MILLISECONDS_PER_DECISION = 0.5;

const folderOf = (catalog: Catalog) => join(catalog.folder, "snapshots");

/** Newest first. */
export function listSnapshots(catalog: Catalog): string[] {
  mkdirSync(folderOf(catalog), { recursive: true });
  const names = readdirSync(folderOf(catalog)).filter((name) => /^[\d-]{10}-\d+\.sqlite$/.test(name));
  return names
    .sort()
    .reverse()
    .map((name) => join(folderOf(catalog), name));
}

/**
 * Renews today's snapshot if it is due, and drops the oldest. Where the disk refuses, the next decision tries again:
 * this one is made by now, and a user who was told that an undo had failed would go on to undo another step.
 */
export function takeSnapshot(catalog: Catalog): void {
  try {
    renewSnapshot(catalog);
  } catch (error) {
    const isHeldOpen = (error as NodeJS.ErrnoException).code === "EBUSY";
    if (!isHeldOpen && (explained(error) as KithError).code !== "disk") throw error;
  }
}

function renewSnapshot(catalog: Catalog): void {
  // The time of the first action names the log, so that a new catalog never rotates away a lost one's snapshots.
  const log = catalog.value<number>("SELECT time FROM actions ORDER BY id LIMIT 1");
  if (log === undefined) return;
  const file = join(folderOf(catalog), `${new Date().toISOString().slice(0, 10)}-${log}.sqlite`);
  const age = Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (Math.abs(age) < MILLISECONDS_PER_DECISION * (catalog.value<number>("SELECT max(id) FROM decisions") ?? 0)) return;

  const older = listSnapshots(catalog).filter((other) => other !== file && other.endsWith(`-${log}.sqlite`));
  const temporary = `${file}.${process.pid}.tmp`;
  for (const name of readdirSync(folderOf(catalog)).filter((name) => name.endsWith(".tmp"))) {
    const left = join(folderOf(catalog), name);
    const isAbandoned = Date.now() - (statSync(left, { throwIfNoEntry: false })?.mtimeMs ?? 0) > ABANDONED_AFTER;
    if (isAbandoned || left === temporary) rmSync(left, { force: true });
  }
  catalog.run("ATTACH ? AS snapshot", temporary);
  try {
    catalog.database.exec("PRAGMA snapshot.journal_mode = MEMORY; PRAGMA snapshot.synchronous = FULL");
    catalog.read(() =>
      catalog.database.exec(`
        CREATE TABLE snapshot.actions AS SELECT * FROM main.actions;
        CREATE TABLE snapshot.decisions AS SELECT * FROM main.decisions;
        CREATE TABLE snapshot.contents AS SELECT * FROM main.contents WHERE picture IN (SELECT picture FROM main.decisions);
        CREATE TABLE snapshot.keywords AS WITH RECURSIVE used (id) AS (
          SELECT keyword FROM main.decisions UNION SELECT parent FROM main.keywords JOIN used USING (id)
        ) SELECT * FROM main.keywords WHERE id IN used`),
    );
  } catch (error) {
    catalog.run("DETACH snapshot");
    rmSync(temporary, { force: true });
    throw error;
  }
  catalog.run("DETACH snapshot");
  renameSync(temporary, file);
  for (const old of older.slice(DAYS_KEPT - 1)) rmSync(old, { force: true });
}

type Row = Record<string, unknown> & { id: number; picture: number };

function openSnapshot(file: string): Database.Database {
  let snapshot: Database.Database | undefined;
  try {
    snapshot = new Database(file, { readonly: true });
    snapshot.prepare("SELECT 1 FROM actions, decisions, contents, keywords");
    if (snapshot.pragma("quick_check", { simple: true }) !== "ok") throw new Error("It is damaged");
    return snapshot;
  } catch (cause) {
    snapshot?.close();
    throw new KithError("bad-input", `${file} isn't a whole snapshot of decisions`, "name another", { cause });
  }
}

/** Copies a snapshot's log into a catalog that has none, indexed or not. Returns the number of decisions. */
export function restoreSnapshot(catalog: Catalog, file: string): number {
  const snapshot = openSnapshot(file);
  const rows = <Shape = Row>(table: string) => snapshot.prepare<[], Shape>(`SELECT * FROM ${table}`).iterate();
  try {
    return editDurably(catalog, (changes) => {
      if (catalog.value("SELECT 1 FROM actions")) {
        const step = "restore into a new catalog, named with --catalog";
        throw new KithError("catalog", "This catalog has a history of its own", step);
      }
      const tree = new Map(
        Array.from(rows<Row & { parent: number; name: string }>("keywords"), (row) => [row.id, row]),
      );
      const pathOf = (id: number): string[] => {
        const keyword = tree.get(id);
        return keyword ? [...pathOf(keyword.parent), keyword.name] : [];
      };
      // One picture of the snapshot may be several here, where its versions were indexed apart.
      const pictures = new Map<number, Set<number>>();
      for (const row of rows<Row & { hash: Buffer; width: number; height: number }>("contents")) {
        const here = pictures.get(row.picture) ?? new Set<number>();
        const known = catalog.value<number>("SELECT picture FROM contents WHERE hash = ?", row.hash);
        const picture = known ?? [...here][0] ?? newPicture(catalog);
        if (!known) changes.addContent(row, picture);
        pictures.set(row.picture, here.add(picture));
        changes.touch(picture);
      }
      // A snapshot has no journal, without which a write can't be undone.
      for (const row of rows("actions WHERE kind != 'write'")) {
        catalog.run("INSERT INTO actions VALUES (:id, :kind, :time, :details, :undone_by)", row);
      }
      let count = 0;
      for (const row of rows<Row & { keyword: number }>("decisions ORDER BY id")) {
        for (const picture of pictures.get(row.picture) ?? []) {
          catalog.run(
            `INSERT INTO decisions VALUES
             (NULL, :action, :picture, :field, :keyword, :role, :value, :prior, :pending, :in_files)`,
            { ...row, picture, keyword: changes.keywords.id(pathOf(row.keyword)) },
          );
        }
        if (row.role === "set") count++;
      }
      return count;
    });
  } finally {
    snapshot.close();
  }
}
