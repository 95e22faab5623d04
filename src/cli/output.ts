import type { NamedKeyword, Skipped } from "../index.ts";

/** Keywords and file names come from other people's files, and must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    /\s/.test(character) ? " " : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A line of results. */
export function print(line = ""): void {
  process.stdout.write(`${printable(line)}\n`);
}

/** A path alone on its line: exact in a pipe, and safe on a terminal. */
export function printPath(path: string): void {
  process.stdout.write(`${process.stdout.isTTY || /[\r\n]/.test(path) ? printable(path) : path}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

/** A line that isn't a result. It takes the place of the progress bar, which is drawn again below it. */
export function warn(line: string): void {
  process.stderr.write(`${process.stderr.isTTY ? "\r\x1b[K" : ""}${printable(line)}\n`);
}

export function warnSkipped({ file, reason }: Skipped): void {
  warn(`Skipped ${file}: ${reason}`);
}

export function keywordText({ keyword, path }: NamedKeyword): string {
  return path?.join(" > ") ?? keyword;
}
