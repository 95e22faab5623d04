import { type Description, type KeywordPath, pathKey } from "../description.ts";
import {
  applyWishes,
  arranged,
  changeOf,
  type Fields,
  isNoChange,
  KEYWORD_FIELDS,
  type KeywordChange,
  type Keywords,
  keyIn,
  sameItems,
  TEXT_FIELDS,
  type Wish,
} from "./fields.ts";

/** A new title or caption, or null for none. One that is absent stays as it is. */
export interface Texts {
  title?: string | null;
  caption?: string | null;
}

/** All that a write is to change in one file. */
export interface Intent {
  /** What the file is taken to say before. */
  had: Keywords;
  wishes: Wish[];
  texts: Texts;
  /** Every keyword that it is to have, where their order or letter case is to change. */
  arrangement?: KeywordPath[];
  /** Start digiKam's field too. */
  tagsList?: boolean;
}

/** What a write did to one file: enough to take it back after another app has changed the file. */
export interface FieldsEdit {
  before: Fields;
  after: Fields;
  had: Keywords;
  change: KeywordChange;
}

/** Items of XMP's title and caption begin with their language and a line break. */
const DEFAULT_LANGUAGE = "x-default\n";

function cut(text: string, bytes: number): string {
  return new TextDecoder().decode(Buffer.from(text).subarray(0, bytes), { stream: true });
}

/** Sets XMP's field, keeping other languages, and each older field that the file has. */
function withTexts(fields: Fields, texts: Texts): Fields {
  const result = { ...fields };
  for (const [name, inIptc, bytes, inExif] of [
    ["title", "iptcTitle", 64, "windowsTitle"],
    ["caption", "iptcCaption", 2000, "exifCaption"],
  ] as const) {
    const text = texts[name];
    if (text === undefined) continue;
    const translations = fields[name]?.filter((item) => !item.startsWith(DEFAULT_LANGUAGE)) ?? [];
    result[name] = text === null ? undefined : [DEFAULT_LANGUAGE + text, ...translations];
    if (fields.iptc) result[inIptc] = text === null ? undefined : [cut(text, bytes)];
    if (fields[inExif]) result[inExif] = text === null ? undefined : [text];
  }
  return result;
}

export function applyIntent(fields: Fields, { had, wishes, texts, arrangement, tagsList }: Intent): Fields {
  const keyworded = applyWishes(fields, had, wishes, { tagsList });
  return withTexts(arrangement ? arranged(keyworded, arrangement) : keyworded, texts);
}

/** Whether a file that said `before` now reads as intended, and has lost nothing. */
export function isAsIntended(before: Description, now: Description, { had, wishes, texts }: Intent): boolean {
  const textOf = (wanted: string | null | undefined, old?: string) =>
    wanted === undefined ? old : (wanted ?? undefined);
  const wished = new Set(wishes.map(({ path }) => pathKey(path)));
  const kept = had.keywords.flatMap((path): Wish[] =>
    wished.has(pathKey(path)) ? [] : [{ path, state: "automatic" }],
  );
  const guesses = changeOf(
    had,
    wishes.filter(({ state }) => state === "automatic"),
  ).added;
  const [present, marked] = [now.keywords, now.automatic ?? []].map((paths) => new Set(paths.map(pathKey)));
  return (
    isNoChange(changeOf(now, [...wishes, ...kept])) &&
    guesses.map(pathKey).every((key) => marked.has(key) || !present.has(key)) &&
    now.title === textOf(texts.title, before.title) &&
    now.captions[0] === textOf(texts.caption, before.captions[0])
  );
}

function withoutEdit(fields: Fields, current: Keywords, { before, after, had, change }: FieldsEdit): Fields {
  const marked = new Set(had.automatic?.map(pathKey));
  const wishes: Wish[] = [
    ...change.added.map((path): Wish => ({ path, state: "absent" })),
    ...change.removed.map((path): Wish => ({ path, state: marked.has(pathKey(path)) ? "automatic" : "present" })),
  ];
  const result = wishes.length > 0 ? applyWishes(fields, current, wishes) : { ...fields };
  for (const field of KEYWORD_FIELDS) {
    const left = new Set(after[field]);
    const lost = before[field]?.filter((item) => !left.has(item)) ?? [];
    const held = new Set(result[field]?.map((item) => keyIn(field, item)));
    const back = lost.filter((item) => !held.has(keyIn(field, item)));
    if (back.length > 0) result[field] = [...(result[field] ?? []), ...back];
  }
  return result;
}

/** The fields with one edit taken out of them, and all later edits left in. */
export function takeBack(fields: Fields, current: Keywords, edit: FieldsEdit): Fields {
  const isUntouched = (field: keyof Fields) => sameItems(fields[field], edit.after[field]);
  const result = KEYWORD_FIELDS.every(isUntouched) ? { ...fields } : withoutEdit(fields, current, edit);
  // The fields of a group stand for one thing, so they go back together or not at all.
  for (const group of [KEYWORD_FIELDS, TEXT_FIELDS.title, TEXT_FIELDS.caption].filter((one) =>
    one.every(isUntouched),
  )) {
    for (const field of group) result[field] = edit.before[field];
  }
  return result;
}
