import { randomBytes, randomInt } from "node:crypto";
import { realpathSync, statSync } from "node:fs";
import type { Catalog } from "../../catalog/catalog.ts";
import { editDurably } from "../../catalog/durable.ts";
import { readSetting, storeSetting } from "../../catalog/settings.ts";

// A catalog's indexes are named by an id of its own. A copy of the catalog, or one put back from a backup, has the
// same id but another history, and must neither read those indexes nor write to them. It is told apart in two ways:
// by its file, and by a claim that each round of changes leaves both in the catalog and in the index.

interface Owner {
  id: string;
  /** A catalog that was moved keeps its inode, and one that was mounted again keeps its path. */
  place: { path: string; inode: string };
  /** By space: the last claim made, which is a serial number times `SPREAD`, plus a random part. */
  claims: Record<number, number>;
}

const SETTING = "search cluster";
const SPREAD = 2 ** 20;

const serialOf = (claim: number) => Math.floor(claim / SPREAD);

function placeOf({ database }: Catalog): Owner["place"] {
  return { path: realpathSync(database.name), inode: String(statSync(database.name, { bigint: true }).ino) };
}

function ownerOf(catalog: Catalog): Owner | undefined {
  const [owner, { path, inode }] = [readSetting<Owner>(catalog, SETTING), placeOf(catalog)];
  return owner && (owner.place.path === path || owner.place.inode === inode) ? owner : undefined;
}

/** Nothing for a catalog that has no indexes of its own yet. */
export const ownId = (catalog: Catalog) => ownerOf(catalog)?.id;

/** Gives up all indexes under the old id. They stay in the cluster, since another catalog may be using them. */
export function takeNewId(catalog: Catalog): void {
  const owner: Owner = { id: randomBytes(8).toString("hex"), place: placeOf(catalog), claims: {} };
  catalog.write(() => storeSetting(catalog, SETTING, owner));
}

/** Whether an index has had nothing but this catalog's changes. One from a snapshot has an earlier claim. */
export function isOwnClaim(catalog: Catalog, space: number, claim: number): boolean {
  const last = ownerOf(catalog)?.claims[space] ?? 0;
  return claim === last || serialOf(claim) < serialOf(last);
}

/**
 * Makes the claim that follows an index's, which is 0 for a new one. It goes to the disk together with all earlier
 * edits, so that a power cut never leaves the cluster ahead of the catalog.
 */
export function nextClaim(catalog: Catalog, space: number, inIndex: number): number {
  return editDurably(catalog, () => {
    const { id, claims } = ownerOf(catalog) as Owner;
    const last = serialOf(claims[space] ?? 0);
    // A claim that never arrived gives its number to the next, or a twin's claim of that number would seem an old one.
    const serial = inIndex > 0 && serialOf(inIndex) === last - 1 ? last : last + 1;
    claims[space] = serial * SPREAD + randomInt(SPREAD);
    storeSetting(catalog, SETTING, { id, place: placeOf(catalog), claims });
    return claims[space];
  });
}
