import type { Catalog } from "./catalog.ts";
import { countFilesUnder } from "./counts.ts";
import { filterCondition, type PictureFilter } from "./filter.ts";
import { underBounds } from "./paths.ts";

/** Up to this many files under a folder are sooner sorted by date than looked for among all by date. */
const SORTED_QUICKLY = 50_000;

const PLACE = "folders place ON place.id = shown.folder";
const PICTURE = "contents ON contents.id = shown.content CROSS JOIN pictures ON pictures.id = contents.picture";
const BY_NAME = "place.key, shown.key";

/**
 * The pictures that pass a filter, by folder and name; with "date", the newest first and those without a date last.
 * Unless keywords pick them, they are read in that order, so the first ones come without a pass over the rest.
 * Nothing can be written until the listing has ended.
 */
export function* listPictures(catalog: Catalog, filter: PictureFilter, sort: "date" | "name"): Generator<number> {
  const { keywords = [], origins, under, after, before } = filter;
  function* select(from: string, passing: PictureFilter, rest: string, ...more: unknown[]) {
    const { sql, values } = filterCondition(passing);
    const statement = catalog.statement(`SELECT pictures.id FROM ${from} WHERE ${sql} ${rest}`);
    yield* statement.pluck().iterate(...values, ...more) as Iterable<number>;
  }
  const inFolders = `folders place INDEXED BY folders_by_key CROSS JOIN files shown ON shown.folder = place.id CROSS JOIN ${PICTURE}`;
  const isFew = under && under.reduce((sum, path) => sum + countFilesUnder(catalog, path), 0) <= SORTED_QUICKLY;

  if (sort === "name" && under?.length === 1 && keywords.length === 0 && !origins) {
    const rest = `AND state != 'missing' AND place.key >= ? AND place.key < ? ORDER BY ${BY_NAME}`;
    const met = new Set<number>();
    for (const picture of select(inFolders, { ...filter, under: undefined }, rest, ...underBounds(under[0]))) {
      if (met.size < met.add(picture).size) yield picture;
    }
  } else if (keywords.length > 0 || origins || isFew) {
    const order = `ORDER BY ${sort === "date" ? "shown.date DESC," : ""} ${BY_NAME}`;
    yield* select(`pictures CROSS JOIN files shown ON shown.id = pictures.file CROSS JOIN ${PLACE}`, filter, order);
  } else if (sort === "name") {
    yield* select(inFolders, filter, `AND pictures.file = shown.id ORDER BY ${BY_NAME}`);
  } else {
    yield* select(
      `files shown INDEXED BY files_by_date CROSS JOIN ${PLACE} CROSS JOIN ${PICTURE}`,
      filter,
      `AND pictures.file = shown.id AND shown.date >= ? AND shown.date < ? ORDER BY shown.date DESC, ${BY_NAME}`,
      ...[after ?? -Infinity, before ?? Infinity],
    );
    if (after !== undefined || before !== undefined) return;
    yield* select(inFolders, filter, `AND pictures.file = shown.id AND shown.date IS NULL ORDER BY ${BY_NAME}`);
  }
}
