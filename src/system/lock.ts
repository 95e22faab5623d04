import { setTimeout } from "node:timers/promises";
import Database from "better-sqlite3";

// The locks are SQLite's, which the system frees when their holder dies, so none is ever left stale. They work between
// processes and within one.

/** Takes the lock on `file`, unless it has any other holder. Returns how to let go. */
export function tryLock(file: string): (() => void) | undefined {
  const lock = new Database(file, { timeout: 0 });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return () => lock.close();
  } catch (error) {
    lock.close();
    if (error instanceof Database.SqliteError && error.code === "SQLITE_BUSY") return undefined;
    throw error;
  }
}

/** Runs `work` while no other holder of `file` does, waiting its turn if need be. */
export async function withLock<Result>(
  file: string,
  work: () => Promise<Result> | Result,
  onWait?: () => void,
): Promise<Result> {
  let release = tryLock(file);
  for (; !release; release = tryLock(file)) {
    onWait?.();
    await setTimeout(50 + Math.random() * 100);
  }
  try {
    return await work();
  } finally {
    release();
  }
}

/** Holds `file` along with any number of others who share it, which keeps `tryLock` out. Returns how to let go. */
export function shareLock(file: string): () => void {
  const lock = new Database(file, { timeout: 60_000 });
  lock.exec("BEGIN; SELECT 1 FROM sqlite_schema");
  return () => lock.close();
}
