import { join } from "node:path";
import type { Catalog } from "../../catalog/catalog.ts";
import { readSetting, storeSetting } from "../../catalog/settings.ts";
import { type Space, spaceOf, storedVector } from "../../catalog/vectors.ts";
import { modelFingerprint, pictureRecipes } from "../../model/location.ts";

// A catalog has an "original" space for each recipe that has read its pictures, and uses the oldest. The switch to the
// newest renames the others "former".

export const ORIGINAL = "original";
export const FORMER = "former";

/** The space that search and suggestions use. One whose recipe this Kith can't run doesn't count. */
export function currentSpace(catalog: Catalog): Space {
  const spaces = catalog.all<Space>("SELECT id, name, generation FROM spaces WHERE name = ?", ORIGINAL);
  const [oldest] = pictureRecipes().flatMap(
    ({ fingerprint }) => spaces.find((one) => one.generation === fingerprint) ?? [],
  );
  return oldest ?? spaceOf(catalog, ORIGINAL, modelFingerprint());
}

export const isNewest = ({ generation }: Space) => generation === modelFingerprint();

/** What is left to do after a switch, in this order. */
type Step = "learn" | "drop" | null;

export const stepLeft = (catalog: Catalog) => readSetting<Step>(catalog, "after switch") ?? null;
export const setStepLeft = (catalog: Catalog, step: Step) => storeSetting(catalog, "after switch", step);

export function switchTo(catalog: Catalog, next: Space): void {
  catalog.write(() => {
    catalog.run("UPDATE OR REPLACE spaces SET name = ? WHERE name = ? AND id != ?", FORMER, ORIGINAL, next.id);
    setStepLeft(catalog, "learn");
  });
}

/** Verbs that run on any space but the newest share this lock, and former vectors stay while it is held. */
export const formerLock = ({ folder }: Catalog) => join(folder, "former-vectors.lock");

/** A file that was missing at a switch keeps the vector that it had, which still tells an edit from another picture. */
export function formerVector(catalog: Catalog, content: number): Int8Array | undefined {
  const sql = "SELECT data FROM spaces CROSS JOIN vectors ON space = spaces.id AND content = ? WHERE name = ?";
  const data = catalog.value<Buffer>(sql, content, FORMER);
  return data && storedVector(data);
}
