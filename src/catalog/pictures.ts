import type { Catalog } from "./catalog.ts";
import { readTotals } from "./counts.ts";
import type { Standing } from "./decisions.ts";
import { type CatalogFile, filesOf } from "./files.ts";
import { isUnder } from "./paths.ts";

export interface PictureKeyword {
  keyword: number;
  origin: Standing;
}

/** A picture's keywords in their order, rejected ones included. */
export function keywordsOf(catalog: Catalog, picture: number): PictureKeyword[] {
  return catalog.all("SELECT keyword, origin FROM picture_keywords WHERE picture = ? ORDER BY position", picture);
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
