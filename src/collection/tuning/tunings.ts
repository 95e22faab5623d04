import { existsSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Catalog } from "../../catalog/catalog.ts";
import { readLearned, storeLearned } from "../../catalog/learned.ts";
import type { Space } from "../../catalog/vectors.ts";
import { jointFingerprint } from "../../model/location.ts";

/** The name of every tuned space. */
export const TUNED = "tuned";

/** A finished training run. */
interface Tuning {
  space: Space;
  /** The pictures that it was trained on. */
  seen: Set<number>;
  /** It beat the original network on held-out shoots. */
  won: boolean;
}

/** Often one and the same. An adopted tuning stays until a later one has won and has read every picture. */
interface Tunings {
  latest?: Tuning;
  adopted?: Tuning;
}

export const towersFolder = (catalogFolder: string) => join(catalogFolder, "tuned");

export function towerFile(catalogFolder: string, generation: string): string {
  return join(towersFolder(catalogFolder), `${generation}.onnx`);
}

/** A tuning of another model, or one whose tower is gone, doesn't count. */
export function readTunings(catalog: Catalog): Tunings {
  const { latest, adopted } = readLearned<Tunings>(catalog, "tunings", jointFingerprint()) ?? {};
  const usable = (tuning?: Tuning) =>
    tuning && existsSync(towerFile(catalog.folder, tuning.space.generation)) ? tuning : undefined;
  return { latest: usable(latest) ?? usable(adopted), adopted: usable(adopted) };
}

export function storeTunings(catalog: Catalog, changes: Tunings): void {
  storeLearned(catalog, "tunings", jointFingerprint(), { ...readTunings(catalog), ...changes });
}

/** Removes the towers and vectors of replaced and unfinished runs. The tower goes last, since it marks the work to do. */
export function dropUnusedTunings(catalog: Catalog): void {
  const folder = towersFolder(catalog.folder);
  const used = Object.values(readTunings(catalog)).map((tuning) => tuning?.space.generation);
  for (const file of existsSync(folder) ? readdirSync(folder) : []) {
    const generation = basename(file, ".onnx");
    if (used.includes(generation)) continue;
    const sql = "DELETE FROM vectors WHERE space IN (SELECT id FROM spaces WHERE name = ? AND generation = ?)";
    catalog.run(sql, TUNED, generation);
    rmSync(join(folder, file), { recursive: true });
  }
}
