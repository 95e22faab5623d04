import { z } from "zod";
import type { Catalog } from "../catalog/catalog.ts";
import { hasDecisions, type Origin } from "../catalog/decisions.ts";
import { type CatalogFile, type FileState, filesOf } from "../catalog/files.ts";
import { keywordPath, type NamedKeyword, named } from "../catalog/keywords.ts";
import { keywordsOf } from "../catalog/pictures.ts";
import { describeFiles, describePicture } from "../catalog/refresh.ts";
import type { Categories } from "../stock/categories.ts";
import type { Context } from "./context.ts";
import { categoriesOf } from "./describing/categories.ts";
import { namedFiles } from "./named-files.ts";
import { checked, pathOption } from "./options.ts";

export const showOptions = z.strictObject({
  /** Pictures or folders in the catalog. */
  paths: z.array(pathOption).min(1),
});

export type ShowOptions = z.input<typeof showOptions>;

export interface Picture {
  file: string;
  state: FileState;
  keywords: (NamedKeyword & { origin: Origin })[];
  rejected: NamedKeyword[];
  captions: string[];
  title?: string;
  /** The stock categories that the user set, by agency. */
  categories?: Categories;
  /** The camera's clock time, with no zone: "2026-05-01T14:03:20". */
  takenAt?: string;
  camera?: string;
  /** The other files of the same picture: copies, and a RAW or its JPEG. */
  copies: string[];
}

/** Reads any number of pictures, within one view of the catalog. */
export function pictureReader(catalog: Catalog): (file: CatalogFile) => Picture {
  const names = new Map<number, NamedKeyword>();
  const nameOf = (keyword: number) => {
    if (!names.has(keyword)) names.set(keyword, named(keywordPath(catalog, keyword)));
    return names.get(keyword) as NamedKeyword;
  };
  return (file) => pictureOf(catalog, file, nameOf);
}

function pictureOf(catalog: Catalog, file: CatalogFile, nameOf: (keyword: number) => NamedKeyword): Picture {
  const files = filesOf(catalog, file.picture);
  const isDecided = hasDecisions(catalog, file.picture);
  const { captions, title } = isDecided ? describePicture(catalog, file.picture, files) : describeFiles(files);
  const categories = isDecided ? categoriesOf(catalog, file.picture) : {};
  const keywords = keywordsOf(catalog, file.picture).map(({ keyword, origin }) => ({
    name: nameOf(keyword),
    origin,
  }));
  return {
    file: file.path,
    state: file.state,
    keywords: keywords.flatMap(({ name, origin }) => (origin === "rejected" ? [] : { ...name, origin })),
    rejected: keywords.flatMap(({ name, origin }) => (origin === "rejected" ? name : [])),
    captions,
    ...(title && { title }),
    ...(Object.keys(categories).length > 0 && { categories }),
    ...(file.takenAt !== null && { takenAt: new Date(file.takenAt).toISOString().slice(0, 19) }),
    ...(file.camera && { camera: file.camera }),
    copies: files.flatMap(({ id, path }) => (id === file.id ? [] : path)),
  };
}

export function show({ catalog }: Context, options: ShowOptions): Picture[] {
  const { paths } = checked(showOptions, options);
  return catalog.read(() => Array.from(namedFiles(catalog, paths), pictureReader(catalog)));
}
