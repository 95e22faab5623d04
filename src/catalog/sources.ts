import { type Description, pathKey, tidyKeywords } from "../files/description.ts";

/** In order of rank, after which come tables. "own" is photo.jpg.xmp, and "shared" is photo.xmp. */
const RANKED = ["own", "shared", "embedded", "text"] as const;
export type SourceName = (typeof RANKED)[number] | `table:${number}`;

/**
 * What each of a file's sources said when it was last read. `overrules` lists what other sources still say, but this
 * one has removed or replaced, so that a keyword deleted in a sidecar doesn't come back from the embedded metadata.
 */
export type Sources = Partial<Record<SourceName, Partial<Reading> & { overrules?: string[] }>>;

/**
 * From a table, `row` is the name that it gave the file, which keeps the two together through renames,
 * and `record` is the id that the row has in the collection's own system.
 */
export type Reading = Description & { row?: string; record?: string };

/** A keyword, caption or title as one string, whose first letter tells which it is. */
const ITEM = {
  keyword: (path: string[]) => `k${pathKey(path)}`,
  caption: (text: string) => `c${text}`,
  title: (text: string) => `t${text}`,
};

function itemsOf({ keywords = [], captions = [], title }: Partial<Description> = {}): string[] {
  return [...keywords.map(ITEM.keyword), ...captions.map(ITEM.caption), ...(title ? [ITEM.title(title)] : [])];
}

const namesIn = (sources: object) => Object.keys(sources) as SourceName[];
const isXmp = (name: SourceName) => name === "own" || name === "shared";

/** Empty lists are left out, since a catalog holds millions of these. */
function compact({ keywords, captions, ...rest }: Description): Partial<Description> {
  return { ...(keywords.length > 0 && { keywords }), ...(captions.length > 0 && { captions }), ...rest };
}

/** Applies new readings; `undefined` says that a source is gone, and what it said and overruled goes with it. */
export function updateSources(before: Sources, readings: Partial<Record<SourceName, Reading | undefined>>): Sources {
  const after: Sources = { ...before };
  for (const name of namesIn(readings)) {
    const reading = readings[name];
    if (reading) after[name] = compact(reading);
    else delete after[name];
  }
  const names = namesIn(after);
  // With one source, nothing is overruled.
  if (names.length === 1) return { [names[0]]: { ...after[names[0]], overrules: undefined } };
  const items = new Map(names.map((name) => [name, new Set(itemsOf(after[name]))]));
  const heldBy = (item: string) => names.filter((name) => items.get(name)?.has(item));
  const itemsBefore = new Map(names.map((name) => [name, new Set(itemsOf(before[name]))]));
  const addedBy = (item: string) => heldBy(item).filter((name) => !itemsBefore.get(name)?.has(item));

  for (const name of names) {
    const [now, earlier] = [[...(items.get(name) ?? [])], [...(itemsBefore.get(name) ?? [])]];
    const removed = [...(before[name]?.overrules ?? []), ...earlier].filter((item) => addedBy(item).length === 0);
    // The first time that an XMP sidecar has keywords, a caption or a title, they replace the embedded ones.
    const speaksOf = (kind: string, said: string[], source?: Partial<Description>) =>
      (kind === "k" && source?.cleared) || said.some((item) => item[0] === kind);
    const isFirst = (kind: string) => speaksOf(kind, now, after[name]) && !speaksOf(kind, earlier, before[name]);
    const replaced = [...(isXmp(name) ? (items.get("embedded") ?? []) : [])].filter(
      (item) => isFirst(item[0]) && heldBy(item).length === 1,
    );
    const held = (item: string) => heldBy(item).length > 0;
    const lost = (item: string) => !items.get(name)?.has(item);
    const overrules = [...new Set([...removed, ...replaced])].filter((item) => held(item) && lost(item));
    after[name] = { ...after[name], overrules: overrules.length > 0 ? overrules : undefined };
  }
  return after;
}

/** Joins descriptions. A keyword that any of them marks as automatic stays so. */
export function joinDescriptions(parts: Partial<Description>[]): Description {
  const lists = parts.flatMap(({ keywords }) => (keywords?.length ? [keywords] : []));
  // Each source's keywords are tidy already.
  const keywords = lists.length === 1 ? lists[0] : tidyKeywords(lists.flat());
  const marked = new Set(parts.flatMap((part) => part.automatic ?? []).map(pathKey));
  const automatic = marked.size > 0 ? keywords.filter((path) => marked.has(pathKey(path))) : [];
  const title = parts.find((part) => part.title)?.title;
  return {
    keywords,
    captions: [...new Set(parts.flatMap((part) => part.captions ?? []))],
    ...(title && { title }),
    ...(automatic.length > 0 && { automatic }),
  };
}

/** What a file says, all sources taken together. */
export function describeFile(sources: Sources): Description {
  const tables = namesIn(sources).filter((name) => name.startsWith("table:"));
  const parts = [...RANKED, ...tables].flatMap((name) => sources[name] ?? []);
  const overruled = new Set(parts.flatMap((part) => part.overrules ?? []));
  if (overruled.size === 0) return joinDescriptions(parts);
  return joinDescriptions(
    parts.map(({ keywords, captions, title, automatic }) => ({
      keywords: keywords?.filter((path) => !overruled.has(ITEM.keyword(path))),
      captions: captions?.filter((text) => !overruled.has(ITEM.caption(text))),
      title: title && !overruled.has(ITEM.title(title)) ? title : undefined,
      automatic,
    })),
  );
}
