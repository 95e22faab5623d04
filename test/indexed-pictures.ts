import { createHash } from "node:crypto";
import { join, sep } from "node:path";
import { NewAction } from "../src/catalog/actions.ts";
import type { Catalog } from "../src/catalog/catalog.ts";
import type { Standing } from "../src/catalog/decisions.ts";
import { edit } from "../src/catalog/edit.ts";
import { contentOf, type Space } from "../src/catalog/vectors.ts";
import { giveVerdict, type Verdict } from "../src/catalog/verdicts.ts";
import { sample } from "../src/vectors/random.ts";
import { quantised } from "../src/vectors/vector.ts";
import { pictureMaker, THINGS } from "./archive.ts";

/** A picture as a test knows it, apart from the catalog. */
export interface KnownPicture {
  id: number;
  vector: Int8Array;
  files: string[];
  date: number | null;
  /** By path, as in "Animals|dog". */
  keywords: Map<string, Standing>;
}

const ANIMALS = ["dog", "cat", "horse", "tiger"];
// Each of the first three names starts with the one before.
const FOLDERS = ["trips", join("trips", "2024"), join("trips", "2024 extra"), "café".normalize("NFD")];

export const DAY = 86_400_000;
export const inArchive = (...parts: string[]) => join(sep, "archive", ...parts);

/** Adds made-up pictures to a catalog, with keywords of every origin, dates, and copies in a second folder. */
export function addPictures(catalog: Catalog, space: Space, count: number, seed = 1): KnownPicture[] {
  const { vectorOf, random } = pictureMaker(seed);
  return edit(catalog, (changes) => {
    const action = new NewAction(catalog, "accept");
    return Array.from({ length: count }, (_, n) => {
      const things = sample(THINGS, 2, random);
      const vector = quantised(vectorOf(things, String(n >> 4)));
      const name = `${seed}-${n}.jpg`;
      const hash = createHash("sha256").update(name).digest().subarray(0, 16);
      const content = changes.addContent({ hash });
      changes.putVector(content, space.id, vector);

      const paths = things.map((thing) => (ANIMALS.includes(thing) ? ["Animals", thing] : [thing]));
      const origin = (["file", "file", "accepted", "automatic", "rejected", undefined, undefined] as const)[n % 7];
      const files = [inArchive(FOLDERS[n % 4], name), ...(n % 50 === 0 ? [inArchive("copies", name)] : [])];
      const date = n % 11 === 0 ? null : (n - 20) * DAY;
      const sources = { embedded: origin === "file" ? { keywords: paths } : {} };
      const unread = { stamp: "", sidecarStamp: "", raw: 0, camera: null, takenAt: null } as const;
      for (const path of files) changes.putFile({ ...unread, path, state: "online", content, date, sources });
      const id = contentOf(catalog, hash)?.picture as number;
      for (const path of origin && origin !== "file" ? paths : []) {
        giveVerdict(changes, action, id, changes.keywords.id(path), origin as Verdict);
      }
      const keywords = new Map(origin ? paths.map((path) => [path.join("|"), origin]) : []);
      return { id, vector, files, date, keywords };
    });
  });
}
