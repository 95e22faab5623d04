import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import Database from "better-sqlite3";
import envPaths from "env-paths";
import { KithError } from "../errors.ts";
import { withLock } from "../system/lock.ts";
import { MIGRATIONS } from "./schema.ts";

/** "Kith" in ASCII, which marks the file as ours. */
const APPLICATION_ID = 0x4b697468;

export function locateCatalog(given?: string): string {
  return resolve(given || process.env.KITH_CATALOG || join(envPaths("kith", { suffix: "" }).data, "catalog"));
}

/** One connection to a catalog. Any number of processes may read while one writes. */
export class Catalog {
  readonly folder: string;
  readonly database: Database.Database;
  /** How many transactions have failed. What was read in one may no longer be so. */
  rollbacks = 0;
  readonly #statements = new Map<string, Database.Statement>();

  /** Opens the catalog in `folder`, making it or bringing its format up to date if need be. */
  constructor(folder: string, migrations = MIGRATIONS) {
    this.folder = folder;
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    } catch (cause) {
      if (!/^(EEXIST|ENOTDIR)$/.test((cause as NodeJS.ErrnoException).code ?? "")) throw cause;
      throw new KithError("catalog", `${folder} isn't a folder`, "name a folder for the catalog", { cause });
    }
    this.database = new Database(join(folder, "catalog.sqlite"), { timeout: 60_000 });
    try {
      // On macOS, a plain flush stops at the drive's own cache, and a power cut could lose or reorder what is there.
      this.database.exec("PRAGMA fullfsync = ON");
      if (this.#format(migrations) < migrations.length) this.#migrate(migrations);
      this.database.exec(
        "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -64000; PRAGMA wal_autocheckpoint = 16384; PRAGMA journal_size_limit = 67108864",
      );
      // Or a row that a REPLACE deletes would still be counted.
      this.database.exec("PRAGMA recursive_triggers = ON");
    } catch (error) {
      this.database.close();
      throw error;
    }
  }

  #format(migrations: string[]): number {
    const { format, id, tables } = this.get(
      `SELECT user_version AS format, application_id AS id, (SELECT count(*) FROM sqlite_schema) AS tables
       FROM pragma_user_version, pragma_application_id`,
    ) as { format: number; id: number; tables: number };
    if (tables > 0 && id !== APPLICATION_ID) {
      throw new KithError("catalog", `${this.database.name} belongs to another program`, "choose another folder");
    }
    if (format > migrations.length) {
      const problem = `The catalog in ${this.folder} has format ${format}, and this Kith reads up to ${migrations.length}`;
      throw new KithError("catalog", problem, "update Kith to a newer version");
    }
    return format;
  }

  #migrate(migrations: string[]): void {
    // Turning on the log doesn't wait for other connections, as everything else does.
    this.database.exec("PRAGMA locking_mode = EXCLUSIVE");
    if (this.database.pragma("journal_mode", { simple: true }) !== "wal") this.database.exec("BEGIN EXCLUSIVE; COMMIT");
    this.database.exec("PRAGMA locking_mode = NORMAL; PRAGMA journal_mode = WAL");
    this.write(() => {
      for (const migration of migrations.slice(this.#format(migrations))) this.database.exec(migration);
      this.database.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${migrations.length}`);
    });
  }

  /** A prepared statement, kept for the next use of the same text. */
  statement(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  run(sql: string, ...values: unknown[]): Database.RunResult {
    return this.statement(sql).run(...values);
  }

  /** Runs an INSERT, and returns the new row's id. */
  insert(sql: string, ...values: unknown[]): number {
    return Number(this.run(sql, ...values).lastInsertRowid);
  }

  get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.statement(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.statement(sql).all(...values) as Row[];
  }

  /** The first column of the first row. */
  value<Value>(sql: string, ...values: unknown[]): Value | undefined {
    return this.statement(sql)
      .pluck()
      .get(...values) as Value | undefined;
  }

  /** The first column of every row. */
  column<Value>(sql: string, ...values: unknown[]): Value[] {
    return this.statement(sql)
      .pluck()
      .all(...values) as Value[];
  }

  /** Runs `work` on one unchanging view of the catalog. */
  read<Result>(work: () => Result): Result {
    return this.database.transaction(work).deferred();
  }

  /** Runs `work` as one transaction. Changes to files, keywords and vectors go through `edit` instead. */
  write<Result>(work: () => Result): Result {
    try {
      return this.database.transaction(work).immediate();
    } catch (error) {
      this.rollbacks++;
      throw error;
    }
  }

  /** Rises with every edit of a picture. */
  get revision(): number {
    return this.value<number>("SELECT max(revision) FROM pictures") ?? 0;
  }

  /** Indexing, learning and forgetting take turns, across processes. Reading never waits for them. */
  takeTurn<Result>(work: () => Promise<Result> | Result, onWait?: () => void): Promise<Result> {
    return withLock(join(this.folder, "indexing.lock"), work, onWait);
  }

  close(): void {
    this.database.close();
  }
}
