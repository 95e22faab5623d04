import { type Command, InvalidArgumentError } from "commander";
import { Collection, type OpenOptions, type Progress } from "../index.ts";
import { printJson } from "./output.ts";
import { ProgressBar } from "./progress-bar.ts";

export interface Session {
  collection: Collection;
  json: boolean;
  /** For verbs that take long: they draw the progress bar, and stop at Ctrl-C. */
  controls: { onProgress: (progress: Progress) => void; signal: AbortSignal };
  /** Prints a result as a line of JSON if that was asked for, and otherwise with `inWords`. */
  report<Result>(result: Result, inWords: (result: Result) => void): void;
}

/**
 * Makes a command's action. `run` gets the open collection, the command's own options and its arguments.
 * Ctrl-C asks the verb to stop. If that doesn't end the command at once, the process ends; every write is atomic.
 */
export function action<Options, Arguments extends unknown[] = []>(
  run: (session: Session, options: Options, ...commandArguments: Arguments) => Promise<void>,
) {
  return async function (this: Command): Promise<void> {
    const { json = false, ...open } = this.parent?.opts<OpenOptions & { json?: boolean }>() ?? {};
    const collection = await Collection.open(open);
    const bar = new ProgressBar();
    const stop = new AbortController();
    for (const signal of ["SIGINT", "SIGTERM"] as const) {
      process.once(signal, () => {
        stop.abort();
        setTimeout(() => process.kill(process.pid, signal), 1000).unref();
      });
    }
    const report: Session["report"] = (result, inWords) => {
      bar.clear();
      (json ? printJson : inWords)(result);
    };
    try {
      const session = { collection, json, controls: { onProgress: bar.show, signal: stop.signal }, report };
      await run(session, this.opts() as Options, ...(this.processedArgs as Arguments));
    } finally {
      bar.clear();
      await collection.close();
    }
  };
}

/** Parses an option that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Parses an option as a number. Its range is the library's to check. */
export function number(value: string): number {
  if (value.trim() === "" || Number.isNaN(Number(value))) throw new InvalidArgumentError("It must be a number.");
  return Number(value);
}

/** Parses an option as a server's address. Other users can read a command line, so one with a password is hidden. */
export function address(url: string): string {
  if (url.includes("@")) process.title = "kith";
  return url;
}

/** Help text that lists examples, for `addHelpText("after", …)`. */
export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
