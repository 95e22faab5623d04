import type { Catalog } from "../../catalog/catalog.ts";
import { type CatalogFile, sourcesOf } from "../../catalog/files.ts";
import type { Place } from "../../catalog/journal.ts";
import type { Skipped } from "../../catalog/roots.ts";
import { describeFile } from "../../catalog/sources.ts";
import { KithError } from "../../errors.ts";
import { isInBucket } from "../../files/address.ts";
import type { FoundPicture } from "../../files/folder.ts";
import { applyIntent } from "../../files/writing/intent.ts";
import type { Context } from "../context.ts";
import { skipped } from "./commit.ts";
import { type Due, dueFor, type Intended, intend } from "./intend.ts";
import { type Listings, pathAt, sidecarPath } from "./listings.ts";
import { type Placing, placesOf } from "./places.ts";
import { hasChanged } from "./reread.ts";
import { carrierOf, openTarget, type Rewrite } from "./rewrite.ts";

export type Step = Rewrite & Intended & { file: CatalogFile };

/** What a write does for one picture. */
export interface Plan {
  picture: number;
  due: Due;
  steps: Step[];
  /** With any, its decisions stay pending. */
  skipped: Skipped[];
}

function stepFor(
  catalog: Catalog,
  file: CatalogFile,
  path: string,
  source: Place,
  due: Due,
  { app }: Placing,
): Step | undefined {
  const target = openTarget(path, source);
  const carrier = carrierOf(target);
  const { description } = carrier;
  // A sidecar without keywords takes over the file's, since readers let it win. Tables stay out of files.
  const { own, shared, embedded } = sourcesOf(file);
  const behind = source === "embedded" ? description : describeFile({ own, shared, embedded });
  const { keywords, automatic } = description.keywords.length > 0 ? description : behind;
  const intended = intend(catalog, due, description, { keywords, automatic }, behind);
  if (!intended) return undefined;
  const fields = applyIntent(carrier.fields, { ...intended.intent, tagsList: app === "digikam" || app === "immich" });
  return { ...target, ...intended, carrier, fields, file };
}

function findOnline(listings: Listings, file: CatalogFile): FoundPicture {
  if (file.state === "imported")
    throw new KithError("bad-input", "It came with a ready vector, and was never read", "index its folder");
  if (isInBucket(file.path))
    throw new KithError("bad-input", "It is in a bucket, where Kith doesn't write", "use kith export");
  const found = listings.find(file.path);
  if (found && !found.placeholder) return found;
  throw new KithError("not-found", "It is offline, moved or gone", "connect its drive, or run kith index");
}

/** Reads the files of one picture, and works out their new fields. */
export async function planPicture(
  context: Context,
  listings: Listings,
  files: CatalogFile[],
  placing: Placing,
): Promise<Plan> {
  const { catalog } = context;
  const [{ picture }] = files;
  const plan: Plan = { picture, due: dueFor(catalog, picture, placing.named), steps: [], skipped: [] };
  // A copy in a bucket, or on a drive that is away, doesn't hold back a picture that is here.
  const here = files.filter(({ state, path }) => state === "online" && !isInBucket(path));
  for (const file of (here.length > 0 ? here : files).toSorted((a, b) => b.raw - a.raw)) {
    let path = file.path;
    try {
      const found = findOnline(listings, file);
      const steps: Step[] = [];
      for (const place of placesOf(catalog, listings, file, found, files, placing)) {
        path = pathAt(found, place) ?? sidecarPath(file.path, place);
        const step = stepFor(catalog, file, path, place, plan.due, placing);
        if (step && !pathAt(found, place) && step.original.bytes)
          throw new KithError("bad-input", "It is new, or belongs to another picture", "run kith index");
        if (step) steps.push(step);
      }
      path = file.path;
      if (await hasChanged(context, file, listings.find(file.path) ?? found)) {
        throw new KithError(
          "bad-input",
          "It or its sidecar has changed since it was indexed",
          "run kith index, then write again",
        );
      }
      plan.steps.push(...steps);
    } catch (error) {
      plan.skipped.push(skipped(path, error));
    }
  }
  return plan;
}
