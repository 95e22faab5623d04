import { type Description, type KeywordPath, keywordKey, pathKey } from "../description.ts";

// Which items each keyword field gains and loses. No bytes are touched here.

/** What joins the levels of a path in each field; null for a field of bare names. */
const JOINERS = {
  subject: null,
  pipePaths: "|",
  slashPaths: "/",
  automatic: "|",
  iptc: null,
  windows: null,
  weighted: null,
  mwgKeywords: "\n",
  lastKeywordXmp: "/",
  lastKeywordIptc: "/",
  catalogSets: "|",
  expressionSets: "|",
  acdseeKeywords: "|",
  acdseeCategories: "|",
  pdfKeywords: null,
} as const;

type KeywordField = keyof typeof JOINERS;
export const KEYWORD_FIELDS = Object.keys(JOINERS) as KeywordField[];
/** Kith reads the paths in these. A keyword that it knows as flat may have a path in any other field. */
const READ_AS_PATHS: KeywordField[] = ["pipePaths", "slashPaths", "automatic"];

/** The first of each is XMP's. The others hold one item. */
export const TEXT_FIELDS = {
  title: ["title", "iptcTitle", "windowsTitle"],
  caption: ["caption", "iptcCaption", "exifCaption"],
} as const;

export type Field = KeywordField | (typeof TEXT_FIELDS)["title" | "caption"][number];
/** The items of each field that is present. `iptc` is present, if empty, in any file that has IPTC. */
export type Fields = Partial<Record<Field, string[]>>;

export const FIELDS: Field[] = [...KEYWORD_FIELDS, ...TEXT_FIELDS.title, ...TEXT_FIELDS.caption];
const IPTC_KEYWORD_BYTES = 64;

export interface Wish {
  path: KeywordPath;
  state: "present" | "automatic" | "absent";
}

/** What wishes come to in one file. */
export interface KeywordChange {
  added: KeywordPath[];
  removed: KeywordPath[];
  /** Kept, and no longer listed as automatic. */
  confirmed: KeywordPath[];
}

export type Keywords = Pick<Description, "keywords" | "automatic">;

const itemKey = (item: string) => keywordKey(item.replace(/\s+/g, " ").trim());
const keysOf = (paths: KeywordPath[] = []) => new Set(paths.map(pathKey));
const levelsOf = (paths: KeywordPath[]) => new Set(paths.flat().map(keywordKey));
const leafOf = (path: KeywordPath) => path[path.length - 1];

/** An item of a field in the form in which it is compared, without stray spaces or empty levels. */
export function keyIn(field: KeywordField, item: string): string {
  const joiner = JOINERS[field];
  return joiner ? item.split(joiner).map(itemKey).filter(Boolean).join(joiner) : itemKey(item);
}

function extended(field: KeywordField, items: string[] = [], paths: KeywordPath[]): string[] {
  const joiner = JOINERS[field];
  const held = new Set(items.map((item) => keyIn(field, item)));
  // A name with the joiner in it would be read back as a path. A slash is told apart by the other fields.
  const spelled = paths.flatMap((path) => {
    if (!joiner) return leafOf(path);
    return joiner === "|" && path.some((level) => level.includes("|")) ? [] : path.join(joiner);
  });
  return [...items, ...spelled.filter((item) => held.size < held.add(keyIn(field, item)).size)];
}

export function changeOf({ keywords, automatic }: Keywords, wishes: Wish[]): KeywordChange {
  const [has, marked] = [keysOf(keywords), keysOf(automatic)];
  const paths = (chosen: (wish: Wish, key: string) => boolean) =>
    wishes.filter((wish) => chosen(wish, pathKey(wish.path))).map(({ path }) => path);
  const removed = paths(({ state }, key) => state === "absent" && has.has(key));
  const gone = keysOf(removed);
  const levels = levelsOf(keywords.filter((path) => !gone.has(pathKey(path))));
  const isNew = ({ state }: Wish, key: string) => state !== "absent" && !has.has(key) && !levels.has(key);
  // A guess that a new path would swallow is left out, since its mark would then read as the path's.
  const swallowing = levelsOf(paths(isNew).filter((path) => path.length > 1));
  return {
    added: paths((wish, key) => isNew(wish, key) && !(wish.state === "automatic" && swallowing.has(key))),
    removed,
    confirmed: paths(({ state }, key) => state === "present" && marked.has(key)),
  };
}

export const isNoChange = (change: KeywordChange): boolean => Object.values(change).flat().length === 0;

/** Clears every field of the removed paths, and of the names that only they put into the flat fields. */
function without(fields: Fields, removed: KeywordPath[], kept: KeywordPath[]): Fields {
  const gone = keysOf(removed);
  const standalone = (fields.pipePaths ?? []).map((item) => keyIn("pipePaths", item)).filter((key) => !gone.has(key));
  const needed = new Set([...levelsOf(kept), ...standalone]);
  const names = [...levelsOf(removed)].filter((name) => !needed.has(name));
  const goneNames = new Set(names);
  const isCutName = (item: string) =>
    Buffer.byteLength(item) > IPTC_KEYWORD_BYTES - 4 &&
    !needed.has(itemKey(item)) &&
    names.some((name) => name.startsWith(itemKey(item)));
  const result = { ...fields };
  for (const field of KEYWORD_FIELDS.filter((field) => fields[field])) {
    const spelled = (joiner: string) => removed.map((path) => keyIn(field, path.join(joiner)));
    const keys = new Set([...names, ...(JOINERS[field] ? spelled(JOINERS[field]) : [])]);
    const joiner = READ_AS_PATHS.includes(field) ? null : JOINERS[field];
    const withJoiner = joiner ? [...needed].filter((name) => name.includes(joiner)) : [];
    // The leaf of "AC/DC" isn't "DC".
    const endsInGoneName = (key: string) =>
      !!joiner && goneNames.has(leafOf(key.split(joiner))) && !withJoiner.some((name) => key.endsWith(name));
    const isGone = (key: string) => keys.has(key) || endsInGoneName(key);
    result[field] = fields[field]?.filter(
      (item) => !isGone(keyIn(field, item)) && !(field === "iptc" && isCutName(item)),
    );
  }
  return result;
}

/**
 * The fields after the wishes. `current` is what the file is taken to say now, which a field that is written for the
 * first time gets in full: each reader lets some field win over the others.
 */
export function applyWishes(fields: Fields, current: Keywords, wishes: Wish[], { tagsList = false } = {}): Fields {
  const { added, removed, confirmed } = changeOf(current, wishes);
  const [marked, levels] = [keysOf(current.automatic), levelsOf(added)];
  const isSwallowed = (path: KeywordPath) => path.length === 1 && levels.has(pathKey(path));
  const dropped = [
    ...removed,
    ...wishes.flatMap(({ path, state }) => (state === "absent" && path.length === 1 ? [path] : [])),
    ...current.keywords.filter((path) => isSwallowed(path) && marked.has(pathKey(path))),
  ];
  const gone = keysOf(dropped);
  const kept = current.keywords.filter((path) => !gone.has(pathKey(path)));
  const all = [...kept, ...added];
  const result = without(fields, dropped, all);

  if (added.length > 0 || (!fields.subject?.length && current.keywords.length > 0)) {
    // A flat keyword that a new path swallows is listed on its own too, so that it outlasts that path.
    const swallowed = kept.filter(isSwallowed);
    const fill = (field: KeywordField, more: KeywordPath[]) => {
      result[field] = extended(field, result[field], fields[field]?.length ? more : all);
    };
    fill("subject", added);
    fill("pipePaths", [...swallowed, ...added]);
    if (fields.slashPaths || tagsList) fill("slashPaths", [...swallowed, ...added]);
    if (fields.iptc) {
      const fits = (path: KeywordPath) => Buffer.byteLength(leafOf(path)) <= IPTC_KEYWORD_BYTES;
      result.iptc = extended("iptc", result.iptc, (fields.iptc.length > 0 ? added : all).filter(fits));
    }
  }

  const [guessed, isAdded] = [
    keysOf(wishes.flatMap(({ path, state }) => (state === "automatic" ? [path] : []))),
    keysOf(added),
  ];
  const unmarked = keysOf(confirmed);
  const automatic = all.filter((path) => {
    const key = pathKey(path);
    return isAdded.has(key) ? guessed.has(key) : marked.has(key) && !unmarked.has(key);
  });
  result.automatic = automatic.length > 0 ? extended("automatic", [], automatic) : undefined;
  return result;
}

export const sameItems = (one?: string[], other?: string[]): boolean => JSON.stringify(one) === JSON.stringify(other);

/** Puts the items that stand for these paths into their order and letter case. Other items keep their places. */
export function arranged(fields: Fields, paths: KeywordPath[]): Fields {
  const result = { ...fields };
  for (const field of KEYWORD_FIELDS.filter((field) => fields[field])) {
    const byKey = (items: string[]) => new Map(items.map((item) => [keyIn(field, item), item]));
    const ordered = byKey(extended(field, [], paths));
    const places = new Map([...ordered.keys()].map((key, place) => [key, place]));
    const spellings = new Map([...byKey(paths.flat()), ...ordered]);
    const placeOf = (item: string) => places.get(keyIn(field, item)) ?? -1;
    const items = (fields[field] as string[]).map((item) => spellings.get(keyIn(field, item)) ?? item);
    const moving = items.filter((item) => placeOf(item) >= 0).sort((a, b) => placeOf(a) - placeOf(b));
    let next = 0;
    result[field] = items.map((item) => (placeOf(item) < 0 ? item : moving[next++]));
  }
  return result;
}
