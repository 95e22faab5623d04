import { type JsonTypes, Tokenizer, TokenParser, TokenType } from "@streamparser/json";
import { KithError, reasonOf } from "../../errors.ts";
import { readText } from "../text.ts";
import type { ColumnChoice, RawRow, RawRows, TableProblem } from "./columns.ts";
import { isRecord, recordReader } from "./json-lines.ts";

const BATCH_ROWS = 1_000;
/** Each open list takes the parser hundreds of bytes, for one in the file. */
const DEEPEST = 1_000;

/** A JSON list of objects, as `exiftool -json` writes it. A row's `line` is its place in the list. */
export async function jsonListRows(file: string, choice?: ColumnChoice): Promise<RawRows> {
  // A list that is cut off must be refused before any of it is used.
  for await (const _ of listItems(file, ["$.*"]));
  const toRow = recordReader(choice);
  return async function* () {
    let place = 0;
    for await (const items of listItems(file, ["$.*"])) yield items.map(({ value }) => toRow(value, ++place));
  };
}

/** COCO: a row for each entry of `images`, whose place there is its `line`. Outlines and boxes aren't kept. */
export async function cocoRows(file: string): Promise<RawRows> {
  const images: { id: unknown; file: unknown }[] = [];
  const categoryNames = new Map<unknown, unknown>();
  const notesByImage = new Map<unknown, { captions: unknown[]; categories: unknown[] }>();

  for await (const items of listItems(file, ["$.images.*", "$.annotations.*", "$.categories.*"])) {
    for (const { list, value } of items) {
      const item = isRecord(value) ? value : {};
      if (list === "images") images.push({ id: item.id, file: item.file_name });
      else if (list === "categories") categoryNames.set(item.id, item.name);
      else if (item.image_id !== undefined) {
        const notes = notesByImage.get(item.image_id) ?? { captions: [], categories: [] };
        notesByImage.set(item.image_id, notes);
        if (item.caption !== undefined) notes.captions.push(item.caption);
        // The panoptic files list an image's objects within one annotation.
        for (const object of Array.isArray(item.segments_info) ? item.segments_info : [item]) {
          if (isRecord(object) && object.category_id !== undefined) notes.categories.push(object.category_id);
        }
      }
    }
  }
  if (images.length === 0) {
    const problem = `${file} is JSON, but has neither COCO's "images" nor a "file" on each line`;
    throw new KithError("bad-input", problem, 'write one {"file": …, "keywords": […]} a line');
  }
  if (notesByImage.size > 0 && !images.some(({ id }) => notesByImage.has(id))) {
    throw new KithError("bad-input", `No "image_id" in ${file} is the "id" of one of its images`, "check the export");
  }

  const toRow = recordReader();
  const join = ({ id, file }: (typeof images)[number], line: number): RawRow | TableProblem => {
    const { captions = [], categories = [] } = notesByImage.get(id) ?? {};
    if (!categories.every((category) => categoryNames.has(category))) {
      return { line, reason: 'An annotation of the image has a category that isn\'t in "categories"' };
    }
    return toRow({ file, captions, keywords: categories.map((category) => categoryNames.get(category)) }, line);
  };
  return async function* () {
    for (let start = 0; start < images.length; start += BATCH_ROWS) {
      yield images.slice(start, start + BATCH_ROWS).map((image, offset) => join(image, start + offset + 1));
    }
  };
}

/** Keeps numbers as written, so that the keyword 1.10 survives and the ids 7 and "7" are one. */
class NumberKeepingTokenizer extends Tokenizer {
  protected override parseNumber(written: string): number {
    return written as unknown as number;
  }
}

interface ListItem {
  list: JsonTypes.JsonKey;
  value: unknown;
}

/** The values at `paths`, in batches. Streamed, since COCO's files come near the longest string that Node allows. */
async function* listItems(file: string, paths: string[]): AsyncGenerator<ListItem[]> {
  const items: ListItem[] = [];
  const tokenizer = new NumberKeepingTokenizer();
  const parser = new TokenParser({ paths, keepStack: false });
  let depth = 0;
  tokenizer.onToken = (token) => {
    if (token.token === TokenType.LEFT_BRACKET || token.token === TokenType.LEFT_BRACE) depth++;
    else if (token.token === TokenType.RIGHT_BRACKET || token.token === TokenType.RIGHT_BRACE) depth--;
    if (depth > DEEPEST) throw new Error(`it is nested over ${DEEPEST} levels deep`);
    parser.write(token);
  };
  parser.onValue = ({ value, stack }) => items.push({ list: stack[1]?.key, value });
  try {
    for await (const text of readText(file)) {
      tokenizer.write(text);
      yield items.splice(0);
    }
    tokenizer.end();
    if (!parser.isEnded) throw new Error("it ends too soon");
  } catch (cause) {
    if (cause instanceof KithError) throw cause;
    const problem = `${file} isn't valid JSON (${reasonOf(cause).slice(0, 100)})`;
    throw new KithError("bad-input", problem, "export or copy it again", { cause });
  }
}
