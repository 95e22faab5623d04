import { KithError } from "../../errors.ts";
import { type Description, type KeywordPath, pathKey, tidySource } from "../description.ts";
import { listNames, type RawRow, type TableProblem, type Verdict } from "./columns.ts";
import { quoteNumbers } from "./json-lines.ts";

export interface TableRow {
  /** Where the row starts, from 1. In COCO and in a JSON list: its place in the list. */
  line: number;
  /** As written, with forward slashes. In a table with no file column, its `record`. */
  file: string;
  /** The object's number or the record's id. */
  record?: string;
  description: Description;
  categories?: string[];
  /** Only in a table that Kith exported, in the keywords' order. */
  verdicts?: { path: KeywordPath; verdict: Verdict }[];
}

/** Reads a row's cells. `separator` divides the keywords in a text cell, as a line break does. */
export function describeRow({ line, columns, values }: RawRow, separator: string): TableRow | TableProblem {
  const texts = (positions: number[], kind: string): string[] => {
    const found: string[] = [];
    for (const position of positions) {
      const value = values[position];
      for (const item of listIn(value) ?? [value]) found.push(textOf(item, kind).trim());
    }
    return found.filter(Boolean);
  };
  try {
    const id = values[columns.record[0]];
    const record = typeof id === "string" ? id.trim() : "";
    if (columns.file.length + columns.record.length === 0) {
      return { line, reason: `The row has no "file", only ${listNames(columns.names)}` };
    }
    const written = columns.file.length > 0 ? singleText(values[columns.file[0]], "file name") : record;
    // In a path from the root of a Unix system, a backslash is part of a name.
    const name = /^\/[^/]/.test(written) ? written : written.replaceAll("\\", "/");
    if (!name.trim())
      return { line, reason: `The row has no ${columns.file.length > 0 ? "file name" : "object number"}` };
    const [directory] = name.includes("/") ? [] : texts(columns.directory, "directory");
    const file = directory ? `${directory.replaceAll("\\", "/").replace(/\/$/, "")}/${name}` : name;

    const pathsIn = (position: number): KeywordPath[] =>
      (listIn(values[position]) ?? splitKeywords(textOf(values[position], "keyword"), separator)).map(pathOf);
    const decided = columns.verdicts.flatMap(([verdict, position]) =>
      tidyEach(pathsIn(position)).map((path) => ({ path, verdict })),
    );
    const { own, verdicts } = splitByOrigin(columns.keywords.flatMap(pathsIn), decided);
    const captions = texts(columns.captions, "caption");
    const description: Description = {
      keywords: tidySource(own),
      captions: columns.captions.length > 1 ? [...new Set(captions)] : captions,
    };
    const title = columns.title.map((position) => singleText(values[position], "title").trim()).find(Boolean);
    if (title) description.title = title;
    const automatic = verdicts.flatMap(({ path, verdict }) => (verdict === "automatic" ? [path] : []));
    if (automatic.length > 0) description.automatic = automatic;
    // In most tables a category is nothing to Kith, so one that isn't text doesn't spoil its row.
    const categories = columns.categories
      .flatMap((position) => listIn(values[position]) ?? [values[position]])
      .flatMap((item) => (typeof item === "string" && item.trim()) || []);
    return {
      line,
      file,
      ...(record && { record }),
      description,
      ...(categories.length > 0 && { categories }),
      ...(verdicts.length > 0 && { verdicts }),
    };
  } catch (error) {
    if (error instanceof KithError) return { line, reason: error.problem };
    throw error;
  }
}

/** Unlike keywords from one source, decided ones don't fold into each other: `Birds` may stand beside `Birds|heron`. */
function tidyEach(paths: KeywordPath[]): KeywordPath[] {
  return paths.flatMap((path) => tidySource([path]));
}

/**
 * A picture's keywords are those of its files, then those that decisions added. So the list up to its last undecided
 * keyword is the table's `own`, and the verdicts bring back the rest in the same order.
 */
function splitByOrigin(listed: KeywordPath[], decided: NonNullable<TableRow["verdicts"]>) {
  if (decided.length === 0) return { own: listed, verdicts: decided };
  const paths = tidyEach(listed);
  // A later column wins, so a keyword that someone has listed as rejected too is rejected.
  const byKey = new Map(decided.map((one) => [pathKey(one.path), one]));
  const inOrder = paths.flatMap((path) => byKey.get(pathKey(path)) ?? []);
  const own = paths.slice(0, paths.findLastIndex((path) => !byKey.has(pathKey(path))) + 1);
  return { own, verdicts: [...new Set([...inOrder, ...byKey.values()])] };
}

/** Whether a spreadsheet would compute this cell, or would once its guarding apostrophes were taken off. */
export function startsLikeFormula(cell: string): boolean {
  return /^'*[=+\-@＝＋－＠]/.test(cell);
}

export function splitKeywords(text: string, separator: string): string[] {
  return (text.includes("\n") ? text.replaceAll("\n", separator) : text).split(separator);
}

/** The items of a list, also of one that was written into a text cell as JSON or by Python. */
export function listIn(value: unknown): unknown[] | undefined {
  if (Array.isArray(value)) return value;
  if (typeof value !== "string") return undefined;
  const text = value.trim();
  // Cataloguers put a guessed year in brackets.
  if (!text.startsWith("[") || !text.endsWith("]") || /^\[[\d.]+\]$/.test(text)) return undefined;
  try {
    const json = text.replace(QUOTED, asJsonString);
    JSON.parse(json);
    return JSON.parse(quoteNumbers(json));
  } catch {
    return undefined;
  }
}

// The closing marks are optional, so that an unclosed string is passed once and not from each mark in it.
const QUOTED = /"(?:[^"\\]|\\.)*"?|'((?:[^'\\]|\\.)*)'?/g;

function asJsonString(quoted: string, singleQuoted?: string): string {
  const inner = singleQuoted?.replace(/\\.|"/g, (mark) => (mark === "\\'" ? "'" : mark === '"' ? '\\"' : mark));
  const json = inner === undefined ? quoted : `"${inner}"`;
  return json.replace(/\\./g, (escaped) => (escaped === "\\x" ? "\\u00" : escaped));
}

function pathOf(item: unknown): KeywordPath {
  if (Array.isArray(item)) return item.map((level) => textOf(level, "keyword"));
  const text = textOf(item, "keyword");
  return text.includes("|") ? text.split("|") : [text];
}

/** Text that a plain cell can't hold exactly is written as a JSON list of one. */
function singleText(value: unknown, kind: string): string {
  const list = typeof value === "string" && value.startsWith('["') ? listIn(value) : undefined;
  return textOf(list?.length === 1 ? list[0] : value, kind);
}

function textOf(value: unknown, kind: string): string {
  if (typeof value === "string") return value;
  if (value === undefined || value === null) return "";
  if (typeof value === "boolean") return String(value);
  throw new KithError("bad-input", `A ${kind} is ${Array.isArray(value) ? "a list" : "an object"}, not text`);
}
