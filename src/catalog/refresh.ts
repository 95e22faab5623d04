import { basename } from "node:path";
import { type Description, pathKey } from "../files/description.ts";
import type { Catalog } from "./catalog.ts";
import { CountChanges } from "./counts.ts";
import { hasDecisions, STANDINGS, type Standing } from "./decisions.ts";
import { type CatalogFile, sourcesOf } from "./files.ts";
import { type KeywordWriter, keywordPath } from "./keywords.ts";
import { movesOf } from "./moves.ts";
import { keywordsOf } from "./pictures.ts";
import { noteRenames, renamed } from "./renames.ts";
import { describeFile, joinDescriptions } from "./sources.ts";
import { chosenOrder, inOrder, textsOf, withTexts } from "./texts.ts";
import { applyVerdicts } from "./verdicts.ts";
import { addWords, dropWords } from "./words.ts";

/** What a picture's files say together. */
export function describeFiles(files: CatalogFile[]): Description {
  const descriptions = files.map((file) => describeFile(sourcesOf(file)));
  return descriptions.length === 1 ? descriptions[0] : joinDescriptions(descriptions);
}

/** What a picture's files say, with the title and caption that were decided. */
export function describePicture(catalog: Catalog, picture: number, files: CatalogFile[]): Description {
  return withTexts(describeFiles(files), textsOf(catalog, picture));
}

/** The end of an edit, which works out again all that follows from the files and decisions of some pictures. */
export class Refresh {
  readonly #catalog: Catalog;
  readonly #writer: KeywordWriter;
  readonly #revision: number;
  readonly #hasMoves: boolean;
  readonly #counts = new CountChanges();
  readonly #files: Record<"bare" | "keyworded", number[]> = { bare: [], keyworded: [] };

  constructor(catalog: Catalog, writer: KeywordWriter) {
    this.#catalog = catalog;
    this.#writer = writer;
    this.#revision = catalog.revision + 1;
    this.#hasMoves = !movesOf(catalog).isEmpty;
  }

  /** `files` are its files, best first. */
  picture(picture: number, files: CatalogFile[]): void {
    const [catalog, writer] = [this.#catalog, this.#writer];
    this.#clear(picture);
    // Most pictures have nothing laid over their files, and an import refreshes millions.
    const isPlain = !this.#hasMoves && !hasDecisions(catalog, picture);
    const said = isPlain ? describeFiles(files) : describePicture(catalog, picture, files);
    if (!isPlain) noteRenames(catalog, writer, picture, said);
    const { keywords, automatic = [], captions, title } = isPlain ? said : renamed(catalog, said);
    const paths = new Map(keywords.map((path) => [writer.id(path), path]));
    const guessed = new Set(automatic.map(pathKey));
    const standings = new Map<number, Standing>();
    for (const [id, path] of paths)
      standings.set(id, guessed.size > 0 && guessed.has(pathKey(path)) ? "automatic" : "file");
    if (!isPlain) applyVerdicts(catalog, picture, files, standings);

    const pathOf = (id: number) => paths.get(id) ?? keywordPath(catalog, id);
    const ordered = inOrder([...standings], isPlain ? [] : chosenOrder(catalog, picture), ([id]) => pathOf(id));
    const words: string[] = [];
    ordered.forEach(([keyword, standing], position) => {
      catalog.run("INSERT INTO standings VALUES (?, ?, ?, ?)", picture, keyword, STANDINGS.indexOf(standing), position);
      if (standing !== "rejected") words.push(...pathOf(keyword), ...writer.otherNames(keyword));
    });
    addWords(catalog, picture, {
      keywords: words,
      captions: title ? [title, ...captions] : captions,
      names: files.map((file) => basename(file.path)),
    });
    const sql = "UPDATE pictures SET file = ?, content = ?, revision = ? WHERE id = ?";
    catalog.run(sql, files[0]?.id, files[0]?.content, this.#revision, picture);
    this.#counts.add(1, files.length > 0, ordered);
    for (const { id } of files) this.#files[words.length > 0 ? "keyworded" : "bare"].push(id);
  }

  /** Removes what an earlier edit worked out, if one did. */
  #clear(picture: number): void {
    const catalog = this.#catalog;
    const hadFile = catalog.value("SELECT file IS NOT NULL FROM pictures WHERE id = ? AND revision > 0", picture);
    if (hadFile === undefined) return;
    const had = keywordsOf(catalog, picture).map(({ keyword, origin }): [number, Standing] => [keyword, origin]);
    this.#counts.add(-1, hadFile === 1, had);
    catalog.run("DELETE FROM unwritten WHERE picture = ?", picture);
    catalog.run("DELETE FROM standings WHERE picture = ?", picture);
    dropWords(catalog, picture);
  }

  /** Files are marked last, since every statement with a trigger makes the word index write out what it holds. */
  finish(): void {
    const sql = "UPDATE files SET bare = :bare WHERE id IN (SELECT value FROM json_each(:files)) AND bare != :bare";
    this.#catalog.run(sql, { bare: 1, files: JSON.stringify(this.#files.bare) });
    this.#catalog.run(sql, { bare: 0, files: JSON.stringify(this.#files.keyworded) });
    this.#counts.store(this.#catalog);
  }
}
