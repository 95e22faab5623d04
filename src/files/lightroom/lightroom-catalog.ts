import { rmSync } from "node:fs";
import { inflateSync } from "node:zlib";
import type Database from "better-sqlite3";
import { LIMITS } from "../../limits.ts";
import { type Description, type KeywordPath, tidyKeywords } from "../description.ts";
import { parseXmp } from "../metadata/xmp.ts";
import { distinctNames, LEVELS, tidyNames, type VocabularyTerm } from "../vocabulary/term.ts";
import { damaged, lightroomStamp, openCopy } from "./copy.ts";

/** How many of a root's pictures are looked for, to tell where it is now. */
const SAMPLES = 40;

/** A top folder in Lightroom's Folders panel. All paths here have forward slashes, also from Windows. */
export interface LightroomRoot {
  id: number;
  /** Where Lightroom last saw it, without a slash at the end. */
  path: string;
  /** From the catalog's folder, where both were on one drive. */
  relativePath: string | null;
  pictures: number;
  /** Paths inside it, of pictures from first to last. */
  samples: string[];
}

/** A file, with all that its master and its virtual copies say. */
export interface LightroomPicture {
  id: number;
  root: number;
  /** Inside its root: the file, then any JPEG that Lightroom treats as part of it. */
  paths: string[];
  description: Description;
  /** Its title is in metadata that can't be read. */
  titleLost: boolean;
}

const FILES = `AgLibraryFile AS file JOIN AgLibraryFolder AS folder ON folder.id_local = file.folder
  JOIN Adobe_images AS image ON rootFile = file.id_local AND fileFormat != 'VIDEO'`;

/** A Lightroom Classic catalog, read from a copy. Its columns have no types, so `concat` makes text of what they hold. */
export class LightroomCatalog {
  readonly file: string;
  /** What the original was like when it was copied. */
  readonly stamp: string;
  readonly terms: VocabularyTerm[];
  readonly roots: LightroomRoot[];
  readonly #paths = new Map<number, KeywordPath>();
  readonly #database: Database.Database;
  readonly #scratch: string;

  private constructor(file: string, database: Database.Database, scratch: string) {
    this.file = file;
    this.stamp = lightroomStamp(file);
    this.#database = database;
    this.#scratch = scratch;
    this.terms = this.#readTerms();
    this.roots = this.#readRoots();
  }

  /** Refuses a catalog that is open, damaged or of an unknown layout. The folder `scratch` is its own until `close`. */
  static async open(file: string, scratch: string): Promise<LightroomCatalog> {
    let database: Database.Database | undefined;
    try {
      database = await openCopy(file, scratch);
      return new LightroomCatalog(file, database, scratch);
    } catch (error) {
      database?.close();
      rmSync(scratch, { recursive: true, force: true });
      throw error;
    }
  }

  #readTerms(): VocabularyTerm[] {
    type Row = Record<"id" | "parent" | "exported" | "withParents" | "withSynonyms", number> &
      Record<"name" | "synonyms", string>;
    const rows = this.#database
      .prepare<[], Row>(
        `SELECT id_local AS id, parent, concat(name) AS name, includeOnExport AS exported,
           includeParents AS withParents, includeSynonyms AS withSynonyms,
           (SELECT json_group_array(name || '') FROM AgLibraryKeywordSynonym
            WHERE keyword = AgLibraryKeyword.id_local AND name IS NOT NULL) AS synonyms
         FROM AgLibraryKeyword ORDER BY id_local`,
      )
      .all();
    const byId = new Map(rows.map((row) => [row.id, row]));
    const tidy = (names: string[]) => tidyNames(names, `in ${this.file}`);
    // The tree hangs from a keyword that has no name.
    const pathOf = (row: Row | undefined, depth: number): KeywordPath => {
      if (!row) return [];
      if (depth > LEVELS) throw damaged(this.file, `the keyword "${row.name}" is inside itself`);
      const path = this.#paths.get(row.id) ?? [...pathOf(byId.get(row.parent), depth + 1), ...tidy([row.name])];
      this.#paths.set(row.id, path);
      return path;
    };
    return rows
      .filter((row) => tidy([row.name]).length > 0)
      .map((row) => ({
        path: pathOf(row, 0),
        synonyms: distinctNames(tidy(JSON.parse(row.synonyms))),
        private: !Number(row.exported),
        ...(!Number(row.withParents) && { exportsParents: false as const }),
        ...(!Number(row.withSynonyms) && { exportsSynonyms: false as const }),
      }));
  }

  #readRoots(): LightroomRoot[] {
    type Row = Omit<LightroomRoot, "samples"> & { files: string };
    const pathOf = this.#database
      .prepare<[number], string>(
        `SELECT concat(pathFromRoot, baseName, '.', extension) FROM AgLibraryFile AS file
         JOIN AgLibraryFolder AS folder ON folder.id_local = file.folder WHERE file.id_local = ?`,
      )
      .pluck();
    const rows = this.#database
      .prepare<[], Row>(
        `SELECT root.id_local AS id, rtrim(replace(concat(absolutePath), '\\', '/'), '/') AS path,
           relativePathFromCatalog || '' AS relativePath, json_group_array(DISTINCT file.id_local) AS files
         FROM ${FILES} JOIN AgLibraryRootFolder AS root ON root.id_local = rootFolder GROUP BY root.id_local`,
      )
      .all();
    return rows.map(({ files, ...root }) => {
      const ids: number[] = JSON.parse(files);
      const step = Math.ceil(ids.length / SAMPLES);
      const samples = ids.filter((_, at) => at % step === 0).map((id) => pathOf.get(id) as string);
      return { ...root, pictures: ids.length, samples };
    });
  }

  *pictures(): Generator<LightroomPicture> {
    type Row = [id: number, root: number, stem: string, extension: string, sidecars: string | null, ...Said];
    type Said = [tags: string | null, caption: string | null, xmp: string | Buffer | null];
    const rows = this.#database
      .prepare<[], Row>(
        `SELECT file.id_local, rootFolder, concat(pathFromRoot, baseName), concat(extension), concat(sidecarExtensions),
           (SELECT group_concat(tag) FROM AgLibraryKeywordImage WHERE image = image.id_local), caption || '', xmp
         FROM ${FILES} LEFT JOIN AgLibraryIPTC AS iptc ON iptc.image = image.id_local
           LEFT JOIN Adobe_AdditionalMetadata AS more ON more.image = image.id_local
         ORDER BY rootFile, masterImage IS NOT NULL, image.id_local`,
      )
      .raw();
    let picture: LightroomPicture | undefined;
    for (const [id, root, stem, extension, sidecars, tags, caption, xmp] of rows.iterate()) {
      if (picture?.id !== id) {
        if (picture) yield picture;
        const joined = sidecars ? sidecars.split(",").filter((one) => /^(jpe?g|hei[cf]|hif)$/i.test(one)) : [];
        const paths = [extension, ...joined].map((one) => `${stem}.${one}`);
        picture = { id, root, paths, description: { keywords: [], captions: [] }, titleLost: false };
      }
      const { description } = picture;
      const paths = Array.from(new Set(tags?.split(",")), (tag) => this.#paths.get(Number(tag)) ?? []);
      // Nested keywords of one image are distinct and tidy as they are.
      const isTidy =
        description.keywords.length === 0 && paths.every((path) => path.length > 1 && path[0] !== "darktable");
      description.keywords = isTidy ? paths : tidyKeywords([...description.keywords, ...paths]);
      if (caption?.trim()) description.captions = [...new Set([...description.captions, caption.trim()])];
      try {
        const title = description.title ?? titleIn(xmp);
        if (title) description.title = title;
      } catch {
        picture.titleLost = true;
      }
    }
    if (picture) yield picture;
  }

  /** Removes the copy. */
  close(): void {
    this.#database.close();
    rmSync(this.#scratch, { recursive: true, force: true });
  }
}

const TITLE_ONLY = [
  '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:dc="http://purl.org/dc/elements/1.1/">' +
    "<rdf:Description>",
  "</rdf:Description></rdf:RDF>",
];

/** A title is kept only in a picture's XMP: as text, or in newer catalogs as its length in four bytes and then zlib. */
function titleIn(stored: string | Buffer | null): string | undefined {
  if (!stored?.length) return undefined;
  const isPacked = typeof stored !== "string" && stored[4] === 0x78 && stored[0] !== "<".charCodeAt(0);
  // The first four bytes hold the unpacked size, which spares a larger buffer for each picture.
  const chunkSize = isPacked ? Math.min(stored.readUInt32BE(0) + 64, 1 << 20) : undefined;
  const packet = isPacked
    ? inflateSync(stored.subarray(4), { chunkSize, maxOutputLength: LIMITS.sidecarBytes })
    : stored;
  if (!packet.includes("<dc:title>")) return undefined;
  // Nearly all of a packet is develop settings, which would take most of an import's time to parse.
  const [element] = /<dc:title>.*?<\/dc:title>/s.exec(packet.toString()) ?? [];
  return parseXmp(TITLE_ONLY.join(element)).title?.[0]?.trim();
}
