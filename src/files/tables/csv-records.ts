import Papa from "papaparse";
import { readLines } from "../text.ts";
import type { TableProblem } from "./columns.ts";

export interface CsvRecord {
  /** Where the record starts, from 1. */
  line: number;
  cells: string[];
}

/** A quoted cell that runs on for longer is taken for a stray quotation mark. */
const CELL_LINES = 1_000;

/** A line's cells; "open" where a quoted cell goes on in the next line; "broken" where its quotes make no sense. */
type Split = (text: string) => string[] | "open" | "broken";

export function cellSplitter(delimiter: string): Split {
  const parser = new Papa.Parser({ delimiter, newline: "\n" });
  // With the line ending, the parser allows spaces after a closing mark.
  const parse = (text: string): Papa.ParseResult<string[]> => parser.parse(`${text}\n`, 0, false);
  return (text) => {
    if (!text.includes('"')) return text.split(delimiter);
    let { data, errors } = parse(text);
    // People type `a.jpg, "sea, sand"`, where the parser would take the marks for text.
    if (text.includes(' "') && data[0].some((cell) => /^ +"/.test(cell))) {
      const parts = text.split(delimiter).map((part) => part.replace(/^ +(?="(?!"))/, ""));
      ({ data, errors } = parse(parts.join(delimiter)));
    }
    if (errors.length === 0) return data[0];
    return errors[0].code === "MissingQuotes" ? "open" : "broken";
  };
}

/**
 * The records from `firstLine` on, in batches. The parser is fed a record at a time, so that a stray quotation
 * mark costs its own row and doesn't swallow those after it.
 */
export async function* csvRecords(
  file: string,
  delimiter: string,
  firstLine: number,
): AsyncGenerator<(CsvRecord | TableProblem)[]> {
  const split = cellSplitter(delimiter);
  let waiting: string[] = [];
  let waitingLine = 1;
  /** The lines before this one are known to leave an open cell open. */
  let openUntil = 0;

  const take = (atEnd: boolean): (CsvRecord | TableProblem)[] => {
    const records: (CsvRecord | TableProblem)[] = [];
    let next = Math.min(waiting.length, Math.max(0, firstLine - waitingLine));
    while (next < waiting.length) {
      const line = waitingLine + next;
      let cells = split(waiting[next]);
      let last: number | undefined = next;
      if (cells === "open") {
        last = closingLine(waiting, next, openUntil - waitingLine, split);
        if (last === undefined) [last, openUntil] = [next, line + CELL_LINES];
        if (last === waiting.length && !atEnd) break;
        if (last > next && last < waiting.length) cells = split(waiting.slice(next, last + 1).join("\n"));
      }
      if (typeof cells === "string") {
        last = next;
        // Programs that write tabs seldom quote, so there the marks are text: `"Sunset" by Ana`.
        if (delimiter === "\t" && cells === "broken") records.push({ line, cells: waiting[next].split("\t") });
        else records.push({ line, reason: "A quotation mark isn't closed, or one inside quotes isn't doubled" });
      } else records.push({ line, cells });
      next = last + 1;
    }
    waiting = waiting.slice(next);
    waitingLine += next;
    return records;
  };

  for await (const lines of readLines(file)) {
    waiting = waiting.concat(lines);
    yield take(false);
  }
  yield take(true);
}

/**
 * The line from `from` on that ends a record left open at `start`: `start` itself if its marks are broken,
 * `lines.length` if more are needed, and nothing if it runs on for too long.
 */
function closingLine(lines: string[], start: number, from: number, split: Split): number | undefined {
  for (let next = Math.max(start + 1, from); next < lines.length; next++) {
    if (next - start > CELL_LINES) return undefined;
    if (!lines[next].includes('"')) continue;
    const rest = split(`"${lines[next]}`);
    if (rest !== "open") return rest === "broken" ? start : next;
  }
  return lines.length;
}
