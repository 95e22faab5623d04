import type { Catalog } from "../../../catalog/catalog.ts";
import { currentKeyword, flagHolder, type Keyword, named, readKeywords } from "../../../catalog/keywords.ts";
import { keywordsOf } from "../../../catalog/pictures.ts";
import { chosenOrder, inOrder } from "../../../catalog/texts.ts";
import { prompt } from "../../../keywords/vocabulary.ts";
import type { TextCache } from "../../../model/text-cache.ts";
import type { OnProgress } from "../../../progress.ts";
import type { Privacy } from "../../../stock/privacy.ts";
import { dot } from "../../../vectors/vector.ts";
import { privacyOf } from "../../describing/privacy.ts";

const nameOf = ({ path }: Keyword) => named(path).keyword;

/** Turns pictures' keywords into the words for an agency, and keeps count of the private ones that it holds back. */
export class StockWords {
  readonly privacy: Privacy;
  /** By keyword: on how many pictures it was left out. */
  readonly withheld = new Map<Keyword, number>();
  readonly #catalog: Catalog;
  readonly #tree: Map<number, Keyword>;
  readonly #hidden: Set<Keyword>;
  /** Marked "not for export" by their source, and so never added as ancestors, even once they are made public. */
  readonly #headings: Set<number>;
  readonly #public = new Map<Keyword, boolean>();
  readonly #vectors = new Map<Keyword, Float32Array>();

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
    this.#tree = readKeywords(catalog);
    const unexported = catalog.column<number>("SELECT keyword FROM terms WHERE said ->> 'private'");
    this.#headings = new Set(unexported.map((id) => currentKeyword(catalog, id)));
    ({ hidden: this.#hidden, privacy: this.privacy } = privacyOf(this.#tree));
  }

  /** Embeds the keywords of some pictures, ahead of `of`. */
  async prepare(pictures: number[], texts: TextCache, onProgress?: OnProgress): Promise<void> {
    const all = new Set(pictures.flatMap((picture) => this.#keywordsOf(picture)));
    const fresh = [...all].filter((keyword) => !this.#vectors.has(keyword) && this.#isPublic(keyword));
    const vectors = await texts.embed(
      fresh.map((keyword) => prompt(nameOf(keyword))),
      onProgress,
    );
    for (const [at, keyword] of fresh.entries()) {
      this.#vectors.set(keyword, vectors[at]);
    }
  }

  /** The user's order, then the keywords whose text fits the picture best, then their synonyms and ancestors. */
  of(picture: number, vector: Float32Array): string[] {
    const scored = this.#keywordsOf(picture).flatMap((keyword) => {
      const text = this.#vectors.get(keyword);
      if (!text) this.#withhold(keyword);
      return text ? { keyword, score: dot(vector, text) } : [];
    });
    // Keywords that are never suggested serve a workflow, and say nothing to a buyer.
    const isChore = (keyword: Keyword) => Number(Boolean(flagHolder(this.#tree, keyword, "neverSuggest")));
    scored.sort((a, b) => isChore(a.keyword) - isChore(b.keyword) || b.score - a.score);
    const own = inOrder(scored, chosenOrder(this.#catalog, picture), ({ keyword }) => keyword.path).map(
      ({ keyword }) => keyword,
    );

    const lines = own.filter((keyword) => !isChore(keyword)).map((keyword) => this.#lineOf(keyword));
    const words = own.map(nameOf);
    // Nearer ancestors say more, so they come first.
    for (let level = 0; lines.some((line) => level < line.length); level++) {
      const row = lines.flatMap((line) => line[level] ?? []).filter((keyword) => this.#isPublic(keyword));
      const shown = row.filter(({ id }) => level === 0 || !this.#headings.has(id));
      words.push(...shown.map(nameOf), ...shown.flatMap((keyword) => this.#synonymsOf(keyword)));
    }
    return [...new Set(words)];
  }

  /** The heading from another app that alone makes a keyword private, which that app would export. */
  headingOver(keyword: Keyword): Keyword | undefined {
    const holder = flagHolder(this.#tree, keyword, "private");
    return holder && holder !== keyword && this.#headings.has(holder.id) ? holder : undefined;
  }

  #keywordsOf(picture: number): Keyword[] {
    return keywordsOf(this.#catalog, picture).flatMap(({ keyword, origin }) =>
      origin === "rejected" ? [] : (this.#tree.get(keyword) ?? []),
    );
  }

  #isPublic(keyword: Keyword): boolean {
    const isPublic =
      this.#public.get(keyword) ?? !(this.#hidden.has(keyword) || this.privacy.mentionIn(nameOf(keyword)));
    this.#public.set(keyword, isPublic);
    return isPublic;
  }

  #withhold(keyword: Keyword): void {
    this.withheld.set(keyword, (this.withheld.get(keyword) ?? 0) + 1);
  }

  /** A keyword and its ancestors, upwards for as long as Lightroom's "Export Containing Keywords" allows. */
  #lineOf(keyword?: Keyword): Keyword[] {
    if (!keyword) return [];
    return keyword.exportsParents ? [keyword, ...this.#lineOf(this.#tree.get(keyword.parent))] : [keyword];
  }

  #synonymsOf({ synonyms, exportsSynonyms }: Keyword): string[] {
    return exportsSynonyms ? synonyms.filter((synonym) => !this.privacy.mentionIn(synonym)) : [];
  }
}
