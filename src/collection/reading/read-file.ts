import { basename, parse } from "node:path";
import type { CatalogFile } from "../../catalog/files.ts";
import { nameKey } from "../../catalog/paths.ts";
import type { Skipped } from "../../catalog/roots.ts";
import { joinDescriptions, type SourceName, type Sources, updateSources } from "../../catalog/sources.ts";
import { isEmbedded, type Space } from "../../catalog/vectors.ts";
import type { Description } from "../../files/description.ts";
import type { FoundPicture, Sidecar } from "../../files/walk.ts";
import type { Context } from "../context.ts";
import { readerOf } from "./file-reader.ts";
import type { PictureReading } from "./picture-process.ts";

export interface FileReading {
  found: FoundPicture;
  /** Absent where only the sidecars had to be read. */
  picture?: PictureReading;
  /** `undefined` for a kind that it doesn't have. One that couldn't be read has no entry, and so changes nothing. */
  sidecars: Partial<Record<SourceName, Description | undefined>>;
  /** Empty if a sidecar couldn't be read, so that it is tried again. */
  sidecarStamp: string;
  problems: Skipped[];
}

export function stampOf({ size, modified, changed }: Pick<Sidecar, "size" | "modified" | "changed">): string {
  return `${size} ${modified} ${changed}`;
}

export function sourceName(sidecar: Sidecar, picture: string): SourceName {
  if (sidecar.kind === "text") return "text";
  return nameKey(parse(sidecar.path).name) === nameKey(basename(picture)) ? "own" : "shared";
}

export function sidecarStampOf({ sidecars, path }: FoundPicture): string {
  return sidecars.map((sidecar) => `${sourceName(sidecar, path)} ${stampOf(sidecar)}`).join() || "none";
}

function isPictureCurrent(context: Context, found: FoundPicture, known: CatalogFile, spaces: Space[]): boolean {
  return known.stamp === stampOf(found) && isEmbedded(context.catalog, known.content, spaces);
}

/** Whether the catalog already has all that reading the file and its sidecars would give. */
export function isCurrent(context: Context, found: FoundPicture, known: CatalogFile, spaces: Space[]): boolean {
  return known.sidecarStamp === sidecarStampOf(found) && isPictureCurrent(context, found, known, spaces);
}

/** Reads a file's sidecars, and the picture too unless `known` has it as it is. */
export async function readFile(
  context: Context,
  found: FoundPicture,
  known: CatalogFile | undefined,
  spaces: Space[],
): Promise<FileReading | Skipped> {
  const current = known && isPictureCurrent(context, found, known, spaces);
  const answer = await readerOf(context).read({
    path: found.path,
    size: found.size,
    sidecars: found.sidecars.map(({ path, kind }) => ({ path, kind })),
    spaces: current ? undefined : spaces,
  });
  if ("reason" in answer) return { file: found.path, reason: answer.reason };

  const { picture } = answer;
  const sidecars: FileReading["sidecars"] = { own: undefined, shared: undefined, text: undefined };
  const problems = (picture?.warnings ?? []).map((reason) => ({ file: found.path, reason }));
  let sidecarStamp = sidecarStampOf(found);
  for (const [i, sidecar] of found.sidecars.entries()) {
    const said = answer.sidecars[i];
    if ("reason" in said) {
      delete sidecars[sourceName(sidecar, found.path)];
      problems.push({ file: sidecar.path, reason: said.reason });
      sidecarStamp = "";
    } else sidecars[sourceName(sidecar, found.path)] = said;
  }
  return { found, picture, sidecars, sidecarStamp, problems };
}

/** A file's sources after a reading, given what they were before. */
export function sourcesAfter(
  { picture, sidecars }: Pick<FileReading, "sidecars"> & { picture?: Pick<PictureReading, "description" | "warnings"> },
  before: Sources,
): Sources {
  if (!picture) return updateSources(before, sidecars);
  // Where some metadata didn't parse, a keyword's absence doesn't show that it was removed.
  const kept = picture.warnings.length > 0 && before.embedded;
  const embedded = kept ? joinDescriptions([picture.description, kept]) : picture.description;
  return updateSources(before, { ...sidecars, embedded });
}
