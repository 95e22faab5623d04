import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { withLock } from "../../system/lock.ts";
import type { Catalog } from "../catalog.ts";
import { countChangesAfter, endOf } from "../change-log.ts";
import { readLearned, storeLearned } from "../learned.ts";
import { countEmbedded, type Space } from "../vectors.ts";
import type { Build } from "./building.ts";
import { DamagedIndex, IndexFile, indexFolder, type Seal } from "./index-file.ts";

/** What the catalog says of a space's index file. */
export interface Edition extends Seal {
  /** The file has every picture as it was at this revision, unless it has changed since. */
  revision: number;
  /** The catalog when the codebook was learned. */
  trained: { revision: number; pictures: number };
}

const PREFIX = "index of space ";
const versionOf = ({ name }: Space) => `1 ${name}`;

export function currentEdition(catalog: Catalog, space: Space): Edition | undefined {
  return readLearned<Edition | undefined>(catalog, PREFIX + space.id, versionOf(space));
}

/** Nothing, where the file is missing or its summary damaged. */
export function openEdition(catalog: Catalog, edition: Edition | undefined): IndexFile | undefined {
  try {
    return edition && new IndexFile(catalog, edition);
  } catch (error) {
    if (error instanceof DamagedIndex) return undefined;
    throw error;
  }
}

/** Removes the files that the catalog doesn't name: earlier editions, and those that were cut short. */
function sweep(catalog: Catalog): void {
  const named = catalog.all<Space>("SELECT * FROM spaces").map((space) => currentEdition(catalog, space)?.name);
  const folder = indexFolder(catalog);
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    if (name.endsWith(".codes") && !named.includes(name)) rmSync(join(folder, name), { recursive: true, force: true });
  }
}

/** Those who write index files take turns, across processes, and leave only current files behind. */
function inTurn(catalog: Catalog, work: () => Promise<void> | void, onWait?: () => void): Promise<void> {
  const swept = async () => {
    try {
      sweep(catalog);
      await work();
    } finally {
      if (catalog.database.open) sweep(catalog);
    }
  };
  return withLock(join(catalog.folder, "search-index.lock"), swept, onWait);
}

/** Drops the index files of all other spaces. */
export async function keepIndexesOf(catalog: Catalog, spaces: Space[]): Promise<void> {
  if (!existsSync(indexFolder(catalog))) return;
  const others = catalog.all<Space>("SELECT * FROM spaces").filter(({ id }) => !spaces.some((kept) => kept.id === id));
  await inTurn(catalog, () => {
    for (const space of others) if (currentEdition(catalog, space)) dropEdition(catalog, space);
  });
}

const dropEdition = (catalog: Catalog, space: Space) =>
  storeLearned(catalog, PREFIX + space.id, versionOf(space), undefined);

/** Whether so much has changed since the codebook was learned that it is time for another. A search puts up with more. */
export function isOutgrown(catalog: Catalog, { trained }: Edition, isUrgent: boolean): boolean {
  const most = Math.ceil(trained.pictures * (isUrgent ? 4 : 0.5));
  return countChangesAfter(catalog, endOf(trained.revision), most) === most;
}

export interface Renewal extends Build {
  /** A space with fewer pictures gets no file. */
  fewest: number;
  /** The name of the file that is to be replaced. If another process has done that, there is nothing to do. */
  seen: string | undefined;
  isDamaged: boolean;
  /** A search is waiting for it. */
  isUrgent: boolean;
}

/** Brings a space's file up to the catalog's revision. */
export function renewIndex(renewal: Renewal): Promise<void> {
  const { catalog, space, fewest, seen, isDamaged, isUrgent, onProgress } = renewal;
  const renew = async () => {
    const edition = currentEdition(catalog, space);
    if (edition?.name !== seen) return;
    if (countEmbedded(catalog, space, fewest) < fewest) return edition && dropEdition(catalog, space);
    const { learnCodebook, writeIndex } = await import("./building.ts");
    const { revision } = catalog;
    const store = (seal: Seal, trained: Edition["trained"]) =>
      storeLearned(catalog, PREFIX + space.id, versionOf(space), { ...seal, revision, trained } satisfies Edition);

    const file = openEdition(catalog, edition);
    try {
      if (edition && file && !isOutgrown(catalog, edition, isUrgent)) {
        const { codebook } = file.summary;
        const from = isDamaged ? undefined : { file, revision: edition.revision };
        const seal = await writeIndex(renewal, codebook, revision, from).catch((error) => {
          if (error instanceof DamagedIndex) return writeIndex(renewal, codebook, revision);
          throw error;
        });
        return store(seal, edition.trained);
      }
    } finally {
      file?.close();
    }
    const trained = { revision, pictures: countEmbedded(catalog, space) };
    store(await writeIndex(renewal, await learnCodebook(renewal), revision), trained);
  };
  return inTurn(catalog, renew, () => onProgress?.({ stage: "Waiting for the search index", done: 0 }));
}
