import type { NamedKeyword } from "../index.ts";
import { counted } from "../numbers.ts";

export const percent = (share: number) => `${Math.round(share * 100)}%`;

/** The last part of a path, on any system. */
export const baseName = (path: string) => path.split(/[\\/]/).findLast(Boolean) ?? path;

export const folderOf = (path: string) => path.slice(0, -baseName(path).length - 1);

export const keywordPath = ({ keyword, path }: NamedKeyword) => path ?? [keyword];

/** A keyword's whole path, as filters take it. */
export const keywordText = (keyword: NamedKeyword) => keywordPath(keyword).join(" > ");

/** A few names in full, or else how many there are. */
export const listed = (names: string[], noun: string) =>
  names.length <= 3 ? names.join(", ") : counted(names.length, noun);

/** A time with no zone is shown as it stands. */
export const shownTime = (time: string) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
