import { posix } from "node:path";
import { format, isDateFormat } from "numfmt";
import { SaxesParser } from "saxes";
import { type Entry, openPromise } from "yauzl";
import { KithError } from "../../errors.ts";
import { openInput } from "../input-file.ts";
import type { CsvRecord } from "./csv-records.ts";

/** Of one part of the workbook, unpacked. */
const PART_BYTES = 1024 ** 3;
/** A row takes room for every column up to its last cell, so one stray far to the right would slow them all. */
const COLUMNS = 1_000;
/** The number formats that a workbook may use without listing them. Those that follow the locale are given in ISO order. */
const BUILT_IN_FORMATS: Record<string, string> = {
  1: "0",
  2: "0.00",
  3: "#,##0",
  4: "#,##0.00",
  9: "0%",
  10: "0.00%",
  12: "# ?/?",
  13: "# ??/??",
  14: "yyyy-mm-dd",
  15: "d-mmm-yy",
  16: "d-mmm",
  17: "mmm-yy",
  20: "h:mm",
  21: "h:mm:ss",
  22: "yyyy-mm-dd h:mm",
};
/** How much later the calendar of early Macs starts. */
const DAYS_TO_1904 = 1_462;

export interface Sheet {
  name: string;
  /** Its rows in batches, each cell as the text that it shows. Each call starts from the top. */
  records(): AsyncGenerator<CsvRecord[]>;
}

/** An element that has just closed, under its name without a prefix. */
type OnElement = (name: string, attributes: Record<string, string>, text: string) => void;

/** Streams the XML of one part, pausing after each piece. A part that isn't there has no elements. */
async function* parsePart(file: string, part: string | undefined, onElement: OnElement): AsyncGenerator<void> {
  const parser = new SaxesParser();
  let text = "";
  parser.on("opentag", () => {
    text = "";
  });
  parser.on("text", (piece) => {
    text += piece;
  });
  parser.on("closetag", ({ name, attributes }) => onElement(name.slice(name.indexOf(":") + 1), attributes, text));
  try {
    const zip = await openPromise(file, { autoClose: false });
    try {
      let entry: Entry | undefined;
      for await (const one of zip.eachEntry()) if (one.fileName === part) entry = one;
      if (!entry) return;
      if (entry.uncompressedSize > PART_BYTES) {
        throw new KithError("limit", `${file} unpacks to over 1 GB`, 'save it as "CSV UTF-8"');
      }
      for await (const piece of (await zip.openReadStreamPromise(entry)).setEncoding("utf8")) {
        parser.write(piece);
        yield;
      }
      parser.close();
    } finally {
      zip.close();
    }
  } catch (cause) {
    if (cause instanceof KithError) throw cause;
    const problem = `${file} is damaged, has a password, or isn't an .xlsx workbook`;
    throw new KithError("bad-input", problem, 'save it again, or as "CSV UTF-8"', { cause });
  }
}

async function readPart(...parameters: Parameters<typeof parsePart>): Promise<void> {
  for await (const _ of parsePart(...parameters));
}

/** Gathers a string's runs, without the readings that Japanese Excel adds to them. */
class Runs {
  #runs: string[] = [];

  see(name: string, text: string): void {
    if (name === "t") this.#runs.push(text);
    else if (name === "rPh") this.#runs.pop();
  }

  take(): string {
    return unescaped(this.#runs.splice(0).join(""));
  }
}

function unescaped(text: string): string {
  return text.replace(/(?:_x000D_|\r)\n?/g, "\n").replace(/_x([\dA-F]{4})_/g, (_, code) => {
    return String.fromCharCode(Number.parseInt(code, 16));
  });
}

/** Each cell style's number format; none for "General". */
async function readFormats(file: string, part?: string): Promise<(string | undefined)[]> {
  const codes = { ...BUILT_IN_FORMATS };
  let styles: string[] = [];
  let cellStyles: string[] = [];
  await readPart(file, part, (name, { numFmtId, formatCode }) => {
    if (name === "numFmt") codes[numFmtId] ??= formatCode;
    else if (name === "xf") styles.push(numFmtId);
    else if (name === "cellXfs") cellStyles = styles;
    if (name.endsWith("Xfs")) styles = [];
  });
  return cellStyles.map((id) => (/^(general|@)$/i.test(codes[id]) ? undefined : codes[id]));
}

/** With no format of its own, a long number keeps the digits that a narrow column would hide. */
function shownNumber(value: number, code: string | undefined, from1904: boolean): string {
  if (!code) return String(Number(value.toPrecision(15)));
  return format(code, from1904 && isDateFormat(code) ? value + DAYS_TO_1904 : value, { throws: false, nbsp: false });
}

/** From 0, for a cell such as "AB12". */
function columnOf(reference: string): number {
  return (
    [...(/^[A-Z]{0,3}/.exec(reference)?.[0] ?? "")].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1
  );
}

/** The sheets of an .xlsx workbook that aren't hidden. */
export async function openWorkbook(file: string): Promise<Sheet[]> {
  await (await openInput(file)).close();
  const parts = new Map<string, string>();
  await readPart(file, "xl/_rels/workbook.xml.rels", (name, { Id, Type = "", Target = "" }) => {
    const part = posix.resolve("/xl", Target).slice(1);
    if (name === "Relationship") parts.set(Id, part).set(posix.basename(Type), part);
  });
  const listed: { name: string; part?: string }[] = [];
  let from1904 = false;
  await readPart(file, "xl/workbook.xml", (name, attributes) => {
    if (name === "workbookPr") from1904 = /^(1|true)$/.test(attributes.date1904);
    if (name !== "sheet" || /hidden/i.test(attributes.state)) return;
    const [, id = ""] = Object.entries(attributes).find(([key]) => key.endsWith(":id")) ?? [];
    listed.push({ name: attributes.name ?? "", part: parts.get(id) });
  });
  if (listed.length === 0)
    throw new KithError("bad-input", `${file} has no sheets`, 'save it again, or as "CSV UTF-8"');

  const formats = await readFormats(file, parts.get("styles"));
  const strings: string[] = [];
  const sharedRuns = new Runs();
  await readPart(file, parts.get("sharedStrings"), (name, _, text) => {
    if (name === "si") strings.push(sharedRuns.take());
    else sharedRuns.see(name, text);
  });

  const shown = ({ t: type = "n", s: style = "0" }: Record<string, string>, value: string): string => {
    // An error such as #N/A is a look-up that found nothing.
    if (value === "" || type === "e") return "";
    if (type === "s") return strings[Number(value)] ?? "";
    if (type === "b") return value === "1" ? "TRUE" : "FALSE";
    return type === "n" ? shownNumber(Number(value), formats[Number(style)], from1904) : unescaped(value);
  };
  async function* records(part?: string): AsyncGenerator<CsvRecord[]> {
    const rows: CsvRecord[] = [];
    const runs = new Runs();
    let cells: string[] = [];
    let [line, column, value] = [0, -1, ""];
    const pieces = parsePart(file, part, (name, attributes, text) => {
      if (name === "v") value = text;
      else if (name === "c") {
        column = attributes.r ? columnOf(attributes.r) : column + 1;
        const cell = runs.take() || shown(attributes, value);
        if (cell && column < COLUMNS) cells[column] = cell;
        value = "";
      } else if (name === "row") {
        line = Math.max(Number(attributes.r) || 0, line + 1);
        if (cells.length > 0) rows.push({ line, cells: Array.from(cells, (cell) => cell ?? "") });
        [cells, column] = [[], -1];
      } else runs.see(name, text);
    });
    for await (const _ of pieces) yield rows.splice(0);
  }
  return listed.map(({ name, part }) => ({ name, records: () => records(part) }));
}
