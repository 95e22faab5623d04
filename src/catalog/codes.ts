import type { Catalog } from "./catalog.ts";
import { readLearned, storeLearned } from "./learned.ts";

/** A code is kept as one integer, so that SQL can test its bits; six bytes still fit a JavaScript number. */
export const CODE_BYTES = 6;

export interface PictureCode {
  picture: number;
  /** Up to `CODE_BYTES` of packed features; none for a picture that has left the catalog. */
  bytes?: Uint8Array;
  cluster?: number;
}

/** How many pictures have each feature, and each cluster. */
export interface ThemeSizes {
  features: Int32Array;
  clusters: number[];
}

type Row = [picture: number, features: number, cluster: number | null];

const SIZES = "theme sizes of fit ";
const PAGE = 10_000;

const rowsWhere = (catalog: Catalog, condition: string, ...values: unknown[]) =>
  catalog
    .statement(`SELECT picture, features, cluster FROM codes WHERE fit = ? AND ${condition}`)
    .raw()
    .all(...values) as Row[];

const rowsOf = (catalog: Catalog, fit: number, pictures: number[]) =>
  rowsWhere(catalog, "picture IN (SELECT value FROM json_each(?)) ORDER BY picture", fit, JSON.stringify(pictures));

function* allRows(catalog: Catalog, fit: number): Generator<Row> {
  const after = (picture: number) => rowsWhere(catalog, `picture > ? ORDER BY picture LIMIT ${PAGE}`, fit, picture);
  for (let page = after(0); page.length > 0; page = after(page[page.length - 1][0])) yield* page;
}

function count({ features, clusters }: ThemeSizes, rows: Iterable<Row>, sign: number): void {
  for (const [, code, cluster] of rows) {
    const [low, high] = [code % 2 ** 24, Math.floor(code / 2 ** 24)];
    for (let bit = 0; bit < 24; bit++) {
      features[bit] += sign * ((low >> bit) & 1);
      features[24 + bit] += sign * ((high >> bit) & 1);
    }
    if (cluster !== null) clusters[cluster] = (clusters[cluster] ?? 0) + sign;
  }
}

/** They are stored with the codes, or else counted now. */
export function themeSizes(catalog: Catalog, fit: number): ThemeSizes {
  const stored = readLearned<ThemeSizes>(catalog, SIZES + fit, "1");
  if (stored) return structuredClone(stored);
  const sizes = { features: new Int32Array(8 * CODE_BYTES), clusters: [] };
  count(sizes, allRows(catalog, fit), 1);
  return sizes;
}

/** Each fit has rows of its own, so searches read the old ones while a new fit is being written. */
export function storeCodes(catalog: Catalog, fit: number, codes: PictureCode[]): void {
  catalog.write(() => {
    const sizes = themeSizes(catalog, fit);
    const pictures = codes.map(({ picture }) => picture);
    count(sizes, rowsOf(catalog, fit, pictures), -1);
    const rows: Row[] = [];
    for (const { picture, bytes, cluster = null } of codes) {
      if (bytes) rows.push([picture, bytes.reduceRight((number, byte) => number * 256 + byte, 0), cluster]);
      else catalog.run("DELETE FROM codes WHERE fit = ? AND picture = ?", fit, picture);
    }
    for (const row of rows) catalog.run("REPLACE INTO codes VALUES (?, ?, ?, ?)", fit, ...row);
    count(sizes, rows, 1);
    storeLearned(catalog, SIZES + fit, "1", sizes);
  });
}

/** Drops the rows of earlier fits, and of later ones that were cut short. */
export function keepOnlyFit(catalog: Catalog, fit: number): void {
  catalog.write(() => {
    catalog.run("DELETE FROM codes WHERE fit < ? OR fit > ?", fit, fit);
    catalog.run("DELETE FROM learned WHERE name GLOB ? AND name != ?", `${SIZES}*`, SIZES + fit);
  });
}

/** A fit's pictures in ascending order, all or those `among` some, and their codes, `size` bytes each. */
export function readCodes(
  catalog: Catalog,
  fit: number,
  size: number,
  among?: number[],
): { pictures: Int32Array; bytes: Uint8Array } {
  return catalog.read(() => {
    const most = among?.length ?? (catalog.value("SELECT count(*) FROM codes WHERE fit = ?", fit) as number);
    const [pictures, bytes] = [new Int32Array(most), Buffer.alloc(most * size)];
    let rows = 0;
    for (const [picture, features] of among ? rowsOf(catalog, fit, among) : allRows(catalog, fit)) {
      if (size > 0) bytes.writeUIntLE(features, rows * size, size);
      pictures[rows++] = picture;
    }
    return { pictures: pictures.subarray(0, rows), bytes: bytes.subarray(0, rows * size) };
  });
}
