import { lstatSync, realpathSync } from "node:fs";
import { basename } from "node:path";
import type { Catalog } from "../../catalog/catalog.ts";
import { type CatalogFile, filesWhere } from "../../catalog/files.ts";
import { copiedContents, embeddedPictures, frameOf, picturesAsShot } from "../../catalog/frames.ts";
import { findBursts } from "../../duplicates/bursts.ts";
import { findVersions } from "../../duplicates/versions.ts";
import { isInBucket } from "../../files/address.ts";
import type { OnProgress } from "../../progress.ts";
import type { Context } from "../context.ts";
import type { DuplicateGroup } from "./duplicates.ts";

/** A link is no copy: with its target deleted, nothing would be left. So each file on disk counts once. */
function withoutLinks(files: CatalogFile[]): CatalogFile[] {
  const byTarget = new Map<string, CatalogFile>();
  for (const file of files) {
    try {
      const target = file.state === "online" && !isInBucket(file.path) ? realpathSync.native(file.path) : file.path;
      if (!byTarget.has(target) || lstatSync(byTarget.get(target)?.path ?? "").isSymbolicLink())
        byTarget.set(target, file);
    } catch {
      // It has gone since it was indexed, and so can't be the one to keep.
    }
  }
  return [...byTarget.values()];
}

/** The files with one content. The original is likeliest to be the one with the shortest name, and then the oldest. */
function copiesOf(catalog: Catalog, content: number): string[] {
  const files = filesWhere(catalog, "content = ? AND state != 'missing' ORDER BY date, files.id", content);
  const rank = ({ state, path }: CatalogFile) => basename(path).length + (state === "offline" ? 1e6 : 0);
  return withoutLinks(files)
    .sort((a, b) => rank(a) - rank(b))
    .map(({ path }) => path);
}

/** Groups of pictures, each with its best first. */
function alikePictures({ catalog, original }: Context, among: Set<number> | undefined, onProgress: OnProgress) {
  const counts = (picture: number) => among?.has(picture) ?? true;
  const pictures = embeddedPictures(catalog, original).filter(counts);
  const frameOfPicture = (picture: number) => frameOf(catalog, picture, original);
  const total = pictures.length;
  const versions = findVersions(
    total,
    (row) => frameOfPicture(pictures[row]),
    (share) => onProgress({ stage: "Comparing", done: Math.floor(share * total), total, unit: "pictures" }),
  ).map((rows) => rows.map((row) => pictures[row]));

  // A burst takes in each frame with all its versions.
  const versionsOf = new Map(versions.flatMap((group) => group.map((picture) => [picture, group] as const)));
  const placed = new Set<number>();
  const groups: { pictures: number[]; kind: DuplicateGroup["kind"] }[] = [];
  const isNew = (picture: number) => !placed.has(picture) && Boolean(placed.add(picture));
  for (const frames of findBursts([...picturesAsShot(catalog, original)].filter(counts), frameOfPicture)) {
    const shots = new Set(frames.map((picture) => versionsOf.get(picture) ?? picture));
    const times = new Set(frames.map((picture) => frameOfPicture(picture).takenAt));
    const seconds = new Set([...times].map((time) => Math.floor((time as number) / 1000)));
    // An export may drop the fraction of a second.
    const oneMoment = seconds.size === 1 && [...times].filter((time) => (time as number) % 1000 !== 0).length < 2;
    if (shots.size === 1 && oneMoment) continue;
    // On a tripod, frames pass for versions of each other, and then sharpness still ranks them.
    const fullSize = Math.max(...frames.map((picture) => frameOfPicture(picture).pixels));
    const first = frames.filter((picture) => frameOfPicture(picture).pixels === fullSize);
    groups.push({ pictures: [...first, ...[...shots].flat()].filter(isNew), kind: "burst" });
  }
  for (const group of versions) groups.push({ pictures: group.filter(isNew), kind: "edits" });
  return groups.filter((group) => group.pictures.length > 1);
}

export const onlyReads = true;

/** `among` narrows the search for edits and bursts to these pictures. */
export async function job(
  context: Context,
  among: Set<number> | undefined,
  onProgress: OnProgress,
): Promise<DuplicateGroup[]> {
  const { catalog } = context;
  return catalog.read(() => {
    const copied = new Set(copiedContents(catalog));
    // Only the content that stands for a picture is listed, so a RAW is never shown as a duplicate of a JPEG.
    const alike = alikePictures(context, among, onProgress).map(({ pictures, kind }): DuplicateGroup => {
      const contents = pictures.map((id) => catalog.value("SELECT content FROM pictures WHERE id = ?", id) as number);
      for (const content of contents) copied.delete(content);
      return { files: contents.flatMap((content) => copiesOf(catalog, content)), kind };
    });
    const exact = [...copied].map((content): DuplicateGroup => ({ files: copiesOf(catalog, content), kind: "copies" }));
    return [...exact, ...alike]
      .filter(({ files }) => files.length > 1)
      .sort((a, b) => (a.files[0] < b.files[0] ? -1 : 1));
  });
}
