import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { type CatalogFile, fileAt, filesOf, filesUnder } from "../../catalog/files.ts";
import { knownPaths } from "../../catalog/known-path.ts";
import { describeFiles, describePicture } from "../../catalog/refresh.ts";
import { renamed } from "../../catalog/renames.ts";
import type { Skipped } from "../../catalog/roots.ts";
import { describeFile, joinDescriptions } from "../../catalog/sources.ts";
import { contentOf, contentVector, type Space } from "../../catalog/vectors.ts";
import { KithError } from "../../errors.ts";
import { absolute, isInBucket } from "../../files/address.ts";
import type { Description } from "../../files/description.ts";
import { type FoundPicture, listFolder } from "../../files/folder.ts";
import { findPicture, walk } from "../../files/walk.ts";
import { normalised } from "../../vectors/vector.ts";
import type { Context } from "../context.ts";
import { isCurrent, readFile, sourcesAfter } from "./read-file.ts";

/** A picture that a user asked about, in the catalog or not. */
export interface Subject {
  file: string;
  /** Its id, where the catalog knows its content under any path. Its decisions are found by this. */
  picture?: number;
  /** A unit vector for each space asked for; none where its file is away and it has no vector there. */
  vectors: (Float32Array | undefined)[];
  /** What its files say now, decisions aside. */
  description: Description;
  takenAt?: number;
}

/** Enough to keep every picture process busy, and few enough that the first answers come soon. */
const BATCH = 64;

/** A picture from the catalog alone, without a look at the disk. */
export function storedSubject({ catalog }: Context, file: CatalogFile, spaces: Space[]): Subject {
  const vectors = spaces.map((space) => contentVector(catalog, file.content, space));
  return {
    file: file.path,
    picture: file.picture,
    vectors: vectors.map((vector) => vector && normalised(vector)),
    description: describePicture(catalog, file.picture, filesOf(catalog, file.picture)),
    takenAt: file.takenAt ?? undefined,
  };
}

async function subjectOf(
  context: Context,
  target: FoundPicture | CatalogFile,
  spaces: Space[],
): Promise<Subject | Skipped> {
  if ("id" in target) return storedSubject(context, target, spaces);
  const { catalog } = context;
  const known = fileAt(catalog, target.path);
  if (known && known.state !== "missing") {
    const useStored = known.state === "imported" || target.placeholder || isCurrent(context, target, known, spaces);
    if (useStored) return storedSubject(context, known, spaces);
  }
  if (target.placeholder) return { file: target.path, reason: "It is in the cloud, and not on this disk." };

  const reading = await readFile(context, target, known, spaces);
  if ("reason" in reading) return reading;
  const content = reading.picture ? contentOf(catalog, reading.picture.hash) : known && { ...known, id: known.content };
  const vectors =
    reading.picture?.vectors ?? spaces.map((space) => content && contentVector(catalog, content.id, space));
  const same = known && known.content === content?.id;
  const own = describeFile(sourcesAfter(reading, same ? JSON.parse(known.sources) : {}));
  const others = content ? filesOf(catalog, content.picture).filter((file) => file.id !== known?.id) : [];
  return {
    file: target.path,
    picture: content?.picture,
    vectors: vectors.map((vector) => vector && normalised(vector)),
    description: renamed(catalog, joinDescriptions([own, describeFiles(others)])),
    takenAt: reading.picture?.takenAt ?? known?.takenAt ?? undefined,
  };
}

function namedFile(context: Context, path: string, find = findPicture): FoundPicture | CatalogFile {
  const known = fileAt(context.catalog, path);
  if (known?.state === "imported") return known;
  // Only indexing opens a bucket's pictures, so that no query decides where Kith connects.
  if (isInBucket(path) && (!known || known.state === "missing"))
    throw new KithError("not-found", `${path} isn't in the catalog`, "index its folder first");
  // The catalog has the name as the disk spells it, which may be another Unicode form than was typed.
  const onDisk = [path, known?.path].find((name) => name && existsSync(name));
  return known && known.state !== "missing" && !onDisk ? known : find(onDisk ?? path);
}

/** One named picture. One that is missing or unreadable is an error. */
export async function readSubject(context: Context, file: string, spaces: Space[]): Promise<Subject> {
  const subject = await subjectOf(context, namedFile(context, absolute(file)), spaces);
  if (!("reason" in subject)) return subject;
  throw new KithError("bad-input", `${subject.file} can't be used: ${subject.reason.replace(/\.$/, "")}`);
}

async function* targetsOf(context: Context, paths: string[]): AsyncGenerator<FoundPicture | CatalogFile | Skipped> {
  const { catalog } = context;
  const isFolder = (path: string) =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? !filesUnder(catalog, path).next().done;
  for (const path of paths) {
    if (isFolder(path) || existsSync(path) || isInBucket(path) || fileAt(catalog, path)) continue;
    throw new KithError("not-found", `${path} doesn't exist, and isn't in the catalog`, "check the path");
  }
  // Many names from one folder share one listing of it.
  const listings = new Map<string, Map<string, FoundPicture>>();
  const findListed = (path: string) => {
    const folder = dirname(path);
    if (!listings.has(folder)) listings.set(folder, new Map(listFolder(folder).pictures.map((one) => [one.path, one])));
    return listings.get(folder)?.get(path) ?? findPicture(path);
  };
  for (const path of paths) {
    if (!isFolder(path)) {
      yield namedFile(context, path, paths.length > BATCH ? findListed : findPicture);
      continue;
    }
    for await (const { pictures, problems } of existsSync(path) ? walk(path, { exclude: [catalog.folder] }) : []) {
      yield* [...pictures, ...problems];
    }
    for (const files of filesUnder(catalog, path))
      yield* files.filter((file) => file.state !== "online" || !existsSync(path));
  }
}

/**
 * The pictures at or under `paths`, in batches, each file once. What the catalog has unchanged isn't opened; the rest
 * is read, and not stored. A path that doesn't exist is an error before the first batch.
 */
export async function* readSubjects(
  context: Context,
  paths: string[],
  spaces: Space[],
): AsyncGenerator<(Subject | Skipped)[]> {
  const seen = new Set<string>();
  let batch: (FoundPicture | CatalogFile | Skipped)[] = [];
  const read = () =>
    Promise.all(batch.map((target) => ("reason" in target ? target : subjectOf(context, target, spaces))));
  for await (const target of targetsOf(context, knownPaths(context.catalog, paths))) {
    const path = "reason" in target ? target.file : target.path;
    if (seen.has(path)) continue;
    seen.add(path);
    if (batch.push(target) < BATCH) continue;
    yield await read();
    batch = [];
  }
  if (batch.length > 0) yield await read();
}
