import { inspect } from "node:util";

export type ErrorCode =
  /** An option or argument is wrong. */
  | "usage"
  /** A file, folder, picture or keyword that was named doesn't exist. */
  | "not-found"
  /** A file exists, but its contents can't be used. */
  | "bad-input"
  /** Input is past a stated limit. */
  | "limit"
  /** The collection has too little in it for the job. */
  | "too-little"
  | "model"
  | "catalog"
  | "disk"
  | "busy"
  /** A server that Kith was told to use is away, refuses it, or gives only part of an answer. */
  | "server"
  | "crashed"
  | "cancelled";

/** The one error that Kith throws on purpose. Its message says what happened, then what to do next. */
export class KithError extends Error {
  override readonly name = "KithError";
  readonly code: ErrorCode;
  readonly problem: string;
  readonly nextStep: string | undefined;

  /** Both parts are clauses without a full stop: "The folder /a doesn't exist", "check the path". */
  constructor(code: ErrorCode, problem: string, nextStep?: string, options?: ErrorOptions) {
    super(nextStep ? `${problem}; ${nextStep}.` : `${problem}.`, options);
    this.code = code;
    this.problem = problem;
    this.nextStep = nextStep;
  }
}

/** Words every argument error alike: what was expected, and what arrived. */
export function argumentError(name: string, expected: string, received: unknown): KithError {
  const shown = inspect(received, { maxStringLength: 80, maxArrayLength: 5, breakLength: Infinity });
  return new KithError("usage", `Expected ${expected} for ${name}, but received ${shown}`);
}

/** A one-line cause of any thrown value, for lists of skipped files and rows. */
export function reasonOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).trim().split("\n")[0];
}

/** Puts failures of the disk and of SQLite, which can strike anywhere, into a sentence with the next step. */
export function explained(error: unknown): unknown {
  if (error instanceof KithError || !(error instanceof Error)) return error;
  // Of a rename's two paths, the user knows the second.
  const { code = "", path: from, dest: path = from, syscall } = error as NodeJS.ErrnoException & { dest?: string };
  const explain = (kind: ErrorCode, problem: string, step: string) =>
    new KithError(kind, problem, step, { cause: error });
  if (/^(ENOSPC|EDQUOT|EFBIG|SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMSIZE))$/.test(code)) {
    return explain(
      "disk",
      "The disk is full",
      "free some space and run the command again, since finished work is kept",
    );
  }
  // This is how Windows refuses to touch a file that is open, as a table in Excel is.
  if (code === "EBUSY" || (code === "EPERM" && syscall === "rename" && process.platform === "win32")) {
    return explain("busy", `Another program has ${path} open`, "close it there, and try again");
  }
  if (/^(EIO|ESTALE|SQLITE_IOERR.*)$/.test(code)) {
    return explain(
      "disk",
      `The drive${path ? ` of ${path}` : ""} failed or went away`,
      "check it, and run the command again",
    );
  }
  if (/^(EACCES|EPERM|EROFS|SQLITE_READONLY.*|SQLITE_CANTOPEN)$/.test(code)) {
    return explain("disk", `Kith has no permission to use ${path ?? "the catalog"}`, "check its owner and permissions");
  }
  if (/^(ENOTDIR|ENAMETOOLONG|ELOOP)$/.test(code)) {
    return explain("not-found", `The path ${path} leads nowhere`, "check it");
  }
  if (/^SQLITE_(BUSY|LOCKED)/.test(code)) {
    return explain("busy", "Another program is holding the catalog", "try again when it has finished");
  }
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) {
    return explain(
      "catalog",
      "The catalog is damaged",
      "move catalog.sqlite aside, then run kith restore and kith index",
    );
  }
  return error;
}
