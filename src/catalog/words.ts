import type { Catalog } from "./catalog.ts";

/** Scripts written without spaces. Each character is a word, so that a phrase finds any run of them. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー]/gu;

const ASCII = /^[\n -~]*$/;

/** SQLite folds the case and accents of Latin letters; this does the rest, alike for stored text and queries. */
export function searchable(text: string): string {
  return ASCII.test(text) ? text.toLowerCase() : text.normalize("NFKC").toLowerCase().replace(UNSPACED, " $& ");
}

/** "BelloAtHome2.jpg" is also found as "bello", "at", "home" and "2". */
function nameWords(name: string): string {
  const parted = name.normalize("NFC").replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})/gu, " ");
  return parted === name ? name : `${name} ${parted}`;
}

export interface Words {
  keywords: string[];
  captions: string[];
  /** File names. */
  names: string[];
}

export function dropWords(catalog: Catalog, picture: number): void {
  catalog.run("DELETE FROM words WHERE rowid = ?", picture);
}

export function addWords(catalog: Catalog, picture: number, { keywords, captions, names }: Words): void {
  if (names.length === 0) return;
  const columns = [keywords, captions, names.map(nameWords)].map((texts) => searchable(texts.join("\n")));
  catalog.run("INSERT INTO words (rowid, keywords, captions, names) VALUES (?, ?, ?, ?)", picture, ...columns);
}
