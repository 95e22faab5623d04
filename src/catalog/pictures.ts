import type { Catalog } from "./catalog.ts";
import { readTotals } from "./counts.ts";
import { STANDINGS, type Standing } from "./decisions.ts";
import { type CatalogFile, filesOf } from "./files.ts";
import { isUnder } from "./paths.ts";

export interface PictureKeyword {
  keyword: number;
  origin: Standing;
}

/** SQL for a picture's keywords as one text, since the driver's cost is by row and by value. */
export const keywordsText = (picture: string) =>
  `(SELECT json_group_array(position * ${2 ** 32} + keyword * 4 + standing) FROM standings WHERE picture = ${picture})`;

export function parseKeywords(text: string): PictureKeyword[] {
  const keywords: PictureKeyword[] = [];
  for (const packed of JSON.parse(text) as number[]) {
    keywords[Math.floor(packed / 2 ** 32)] = { keyword: packed >>> 2, origin: STANDINGS[packed & 3] };
  }
  return keywords;
}

/** A picture's keywords in their order, rejected ones included. */
export function keywordsOf(catalog: Catalog, picture: number): PictureKeyword[] {
  return parseKeywords(catalog.value(`SELECT ${keywordsText("?")}`, picture) as string);
}

/** The file by which a result names a picture: one under the folder asked about, or else one that is online. */
export function fileToShow(catalog: Catalog, picture: number, under: string[] = []): CatalogFile | undefined {
  const files = filesOf(catalog, picture);
  return files.find((file) => under.some((folder) => isUnder(file.path, folder))) ?? files[0];
}

/** How many pictures there are, and how many of them have keywords. */
export function countPictures(catalog: Catalog): { pictures: number; keyworded: number } {
  const { pictures, keyworded } = readTotals(catalog);
  return { pictures, keyworded };
}
