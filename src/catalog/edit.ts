import { basename, dirname } from "node:path";
import type { Catalog } from "./catalog.ts";
import { type CatalogFile, type FileState, fileById, filesOf, folderId, sourcesOf } from "./files.ts";
import { joinShot, newPicture, splitVersions } from "./identity.ts";
import { KeywordWriter } from "./keywords.ts";
import { noticeOutsideEdit } from "./outside-edits.ts";
import { nameKey } from "./paths.ts";
import { Refresh } from "./refresh.ts";
import { describeFile, type Sources } from "./sources.ts";
import { shortSources } from "./stored-sources.ts";

export type FileRecord = Omit<CatalogFile, "id" | "folder" | "picture" | "sources"> & { sources: Sources };

/** Runs `work` as one transaction, at whose end everything that follows from its changes is brought up to date. */
export function edit<Result>(catalog: Catalog, work: (edit: Edit) => Result): Result {
  return catalog.write(() => {
    const changes = new Edit(catalog);
    const result = work(changes);
    changes.settle();
    return result;
  });
}

export class Edit {
  readonly catalog: Catalog;
  readonly keywords: KeywordWriter;
  readonly #touched = new Set<number>();

  constructor(catalog: Catalog) {
    this.catalog = catalog;
    this.keywords = new KeywordWriter(catalog);
  }

  /** Notes that a picture's files, vectors or decisions have changed. */
  touch(picture: number): void {
    this.#touched.add(picture);
  }

  /** Adds new image data: a new version of `picture`, or else a new picture. */
  addContent(
    content: { hash: Uint8Array; width?: number; height?: number },
    picture = newPicture(this.catalog),
  ): number {
    const sql = "INSERT INTO contents (hash, picture, width, height) VALUES (?, ?, ?, ?)";
    return this.catalog.insert(sql, content.hash, picture, content.width, content.height);
  }

  putVector(content: number, space: number, vector: Int8Array): void {
    this.catalog.run("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", content, space, vector);
    this.#touchContent(content);
  }

  #touchContent(content: number): void {
    this.touch(this.catalog.value("SELECT picture FROM contents WHERE id = ?", content) as number);
  }

  /** Stores a file, in place of `earlier` if it was known at this path or another. */
  putFile(record: FileRecord, earlier?: CatalogFile): void {
    const { catalog } = this;
    const { path, state, stamp, sidecarStamp, content, raw, camera, takenAt, date, sources } = record;
    const name = basename(path);
    if (earlier) this.#leave(earlier);
    // Whether it is bare is a guess that `settle` puts right.
    const bare = Number(this.#countSpellings(sources, 1) === 0);
    const id = catalog.insert(
      "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      ...[earlier?.id, folderId(catalog, dirname(path)), name, nameKey(name), state, stamp, sidecarStamp, content],
      ...[raw, camera, takenAt, date, shortSources(catalog, sources), bare],
    );
    this.#touchContent(content);
    if (!earlier && takenAt === null) return;
    const file = fileById(catalog, id);
    if (earlier) noticeOutsideEdit(catalog, earlier, file);
    for (const picture of joinShot(catalog, file)) this.touch(picture);
  }

  setSources(file: CatalogFile, sources: Sources): void {
    const json = JSON.stringify(sources);
    if (json === file.sources) return;
    this.#leave(file);
    const bare = Number(this.#countSpellings(sources, 1) === 0);
    const sql = "UPDATE files SET sources = ?, bare = ? WHERE id = ?";
    this.catalog.run(sql, shortSources(this.catalog, sources), bare, file.id);
    noticeOutsideEdit(this.catalog, file, { ...file, sources: json });
  }

  setState(file: CatalogFile, state: FileState): void {
    this.catalog.run("UPDATE files SET state = ? WHERE id = ?", state, file.id);
    this.touch(file.picture);
  }

  /** Keeps a file as missing, under a name that no file can have, so that its own is free for another. */
  setAside(file: CatalogFile): void {
    this.catalog.run("UPDATE files SET name = name || '/' || id WHERE id = ?", file.id);
    this.setState(file, "missing");
  }

  removeFile(file: CatalogFile): void {
    this.catalog.run("DELETE FROM files WHERE id = ?", file.id);
    this.#leave(file);
  }

  #leave(file: CatalogFile): void {
    this.#countSpellings(sourcesOf(file), -1);
    this.touch(file.picture);
  }

  /** Returns how many keywords the sources have. */
  #countSpellings(sources: Sources, uses: number): number {
    const { keywords } = describeFile(sources);
    for (const path of keywords) this.keywords.id(path, uses);
    return keywords.length;
  }

  settle(): void {
    const { catalog } = this;
    const refresh = new Refresh(catalog, this.keywords);
    // The set grows while this runs, as pictures split.
    for (const picture of this.#touched) {
      let files = filesOf(catalog, picture);
      for (const split of splitVersions(catalog, picture, files)) {
        this.touch(split);
        files = filesOf(catalog, picture);
      }
      refresh.picture(picture, files);
    }
    refresh.finish();
    this.keywords.settleSpellings();
  }
}
