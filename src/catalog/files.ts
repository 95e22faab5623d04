import { basename, dirname, sep } from "node:path";
import type { Catalog } from "./catalog.ts";
import { folderKey, nameKey, UNDER, underBounds } from "./paths.ts";
import type { Sources } from "./sources.ts";
import { wholeSources } from "./stored-sources.ts";

/** An offline file's drive is away. A missing one was deleted. An imported one came with its vector, unopened. */
export type FileState = "online" | "offline" | "missing" | "imported";

export interface CatalogFile {
  id: number;
  path: string;
  folder: number;
  state: FileState;
  /** Size and times when it was last read. */
  stamp: string;
  sidecarStamp: string;
  content: number;
  picture: number;
  raw: 0 | 1;
  camera: string | null;
  /** The camera's clock as if it were UTC, in milliseconds. */
  takenAt: number | null;
  /** `takenAt`, or else the modification time. */
  date: number | null;
  /** JSON; see `sourcesOf`. */
  sources: string;
}

const SELECT_FILES = `SELECT files.id, rtrim(folders.path, '${sep}') || '${sep}' || name, folder, state, stamp,
    sidecar_stamp, content, picture, raw, camera, taken_at, date, sources
  FROM files JOIN folders ON folders.id = folder JOIN contents ON contents.id = content WHERE `;

/** The files that meet an SQL condition on `files`, `folders` and `contents`, which may end in an order. */
export function filesWhere(catalog: Catalog, condition: string, ...values: unknown[]): CatalogFile[] {
  // The driver takes twice as long to make these objects.
  const rows = catalog
    .statement(SELECT_FILES + condition)
    .raw()
    .all(...values) as never[][];
  return rows.map(
    ([id, path, folder, state, stamp, sidecarStamp, content, picture, raw, camera, takenAt, date, sources]) => ({
      id,
      path,
      folder,
      state,
      stamp,
      sidecarStamp,
      content,
      picture,
      raw,
      camera,
      takenAt,
      date,
      sources: wholeSources(catalog, sources),
    }),
  );
}

export function sourcesOf(file: CatalogFile): Sources {
  return JSON.parse(file.sources);
}

/** When it was taken, as results give it: "2026-05-01T14:03:20". */
export function clockTime({ takenAt }: CatalogFile): string | undefined {
  return takenAt === null ? undefined : new Date(takenAt).toISOString().slice(0, 19);
}

export function fileById(catalog: Catalog, id: number): CatalogFile {
  return filesWhere(catalog, "files.id = ?", id)[0];
}

/** The file at an absolute path, in any state. Failing the exact name, the same name in another Unicode form counts. */
export function fileAt(catalog: Catalog, path: string): CatalogFile | undefined {
  const exact = filesWhere(catalog, "folders.path = ? AND name = ?", dirname(path), basename(path))[0];
  if (exact || path.normalize("NFC") === path.normalize("NFD")) return exact;
  return filesWhere(
    catalog,
    "folders.key = ? AND files.key = ?",
    folderKey(dirname(path)),
    nameKey(basename(path)),
  ).find((file) => file.path.normalize("NFC") === path.normalize("NFC"));
}

/** A picture's files, the best to show first: one that is online, and not a RAW. */
export function filesOf(catalog: Catalog, picture: number): CatalogFile[] {
  const order = "state = 'offline', raw, folders.path, name";
  return filesWhere(catalog, `picture = ? AND state != 'missing' ORDER BY ${order}`, picture);
}

/** The files at or under a folder that aren't missing, a folder at a time and by name. */
export function* filesUnder(catalog: Catalog, path: string): Generator<CatalogFile[]> {
  for (const folder of catalog.column(`SELECT id FROM folders WHERE ${UNDER} ORDER BY key`, ...underBounds(path))) {
    const files = filesWhere(catalog, "folder = ? AND state != 'missing' ORDER BY name", folder);
    if (files.length > 0) yield files;
  }
}

export function folderId(catalog: Catalog, path: string): number {
  return (
    catalog.value("SELECT id FROM folders WHERE path = ?", path) ??
    catalog.insert("INSERT INTO folders (path, key) VALUES (?, ?)", path, folderKey(path))
  );
}
