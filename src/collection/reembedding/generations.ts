import { join } from "node:path";
import type { Catalog } from "../../catalog/catalog.ts";
import { readSetting, storeSetting } from "../../catalog/settings.ts";
import { type Space, spaceOf, storedVector } from "../../catalog/vectors.ts";
import { modelFingerprint, pictureRecipes } from "../../model/location.ts";

// A catalog has an "original" space for each recipe that has read its pictures, and uses the oldest until it switches.
// Those that it has left are renamed "former" once their vectors have been dropped.

export const ORIGINAL = "original";
export const FORMER = "former";

/** The space that a catalog has switched to, and the first of the steps that are left. */
export type Switch = { to: number; step: "learn" | "drop" };

export const readSwitch = (catalog: Catalog) => readSetting<Switch | null>(catalog, "switch") ?? undefined;
export const storeSwitch = (catalog: Catalog, state: Switch | null) => storeSetting(catalog, "switch", state);

/** Oldest first. More than one only during a change of model. A space whose recipe this Kith lacks doesn't count. */
export function recipeSpaces(catalog: Catalog): Space[] {
  const spaces = catalog.all<Space>("SELECT id, name, generation FROM spaces WHERE name = ?", ORIGINAL);
  return pictureRecipes().flatMap(({ fingerprint }) => spaces.find((one) => one.generation === fingerprint) ?? []);
}

/** The space that search and suggestions use. */
export function currentSpace(catalog: Catalog): Space {
  const [spaces, switched] = catalog.read(() => [recipeSpaces(catalog), readSwitch(catalog)] as const);
  return spaces.find(({ id }) => id === switched?.to) ?? spaces[0] ?? spaceOf(catalog, ORIGINAL, modelFingerprint());
}

export const isNewest = ({ generation }: Space) => generation === modelFingerprint();

/** Verbs that run on any space but the newest share this lock, and former vectors stay while it is held. */
export const formerLock = ({ folder }: Catalog) => join(folder, "former-vectors.lock");

/** A file that was missing at a switch keeps the vector that it had, which still tells an edit from another picture. */
export function formerVector(catalog: Catalog, content: number): Int8Array | undefined {
  const sql = "SELECT data FROM spaces CROSS JOIN vectors ON space = spaces.id AND content = ? WHERE name IN (?, ?)";
  const data = catalog.value<Buffer>(sql, content, ORIGINAL, FORMER);
  return data && storedVector(data);
}
