import { countChangesAfter, endOf, pagesOfChanges } from "../../catalog/change-log.ts";
import { keepOnlyFit, storeCodes } from "../../catalog/codes.ts";
import { countPictures } from "../../catalog/pictures.ts";
import { keywordedSince } from "../../catalog/sampling.ts";
import { vectorBytes } from "../../catalog/vectors.ts";
import type { OnProgress } from "../../progress.ts";
import { type Codes, packedRow } from "../../retrieval/codes.ts";
import { encode } from "../../retrieval/customer.ts";
import { clusterOf } from "../../retrieval/themes.ts";
import type { Context } from "../context.ts";
import { type SearchModel, storedModel, storeModel, unitRows } from "./model.ts";
import { givenKeywords, sampleOf } from "./sample.ts";

/** The model is fitted again once this share of its pictures, or of those with keywords, has changed. */
const REFIT_SHARE = 0.2;
/** A new fit gives every picture a new code, so keywords on fewer than this share of them don't call for one. */
const SMALLEST_SHARE = 0.005;

function isStale({ catalog }: Context, { fitted }: SearchModel): boolean {
  const changed = countChangesAfter(catalog, endOf(fitted.revision));
  if (changed >= REFIT_SHARE * fitted.pictures) return true;
  const enough = Math.max(REFIT_SHARE * fitted.keyworded, SMALLEST_SHARE * fitted.pictures);
  return changed > enough && keywordedSince(catalog, fitted.revision) > enough;
}

/** Stores the codes and clusters of some pictures. Without `known` codes, it works them out from the pictures' vectors. */
function storePictures(
  context: Context,
  { iibp, fit, tagVotes }: SearchModel,
  pictures: { picture: number; data: Buffer | null }[],
  known?: Codes,
): void {
  if (!iibp) return;
  const codes = known ?? encode(iibp, [unitRows(pictures.map(({ data }) => data))]);
  const keywords =
    tagVotes.size > 0
      ? givenKeywords(
          context,
          pictures.map(({ picture }) => picture),
        )
      : undefined;
  const rows = pictures.map(({ picture, data }, row) => ({
    picture,
    bytes: data ? packedRow(codes, row) : undefined,
    cluster: keywords && clusterOf(keywords[row], tagVotes),
  }));
  storeCodes(context.catalog, fit, rows);
}

/** Keeps search's model current. Until its last step, searches go on with the old one. */
export async function learnSearch(
  context: Context,
  { force }: { force: boolean },
  onProgress: OnProgress,
): Promise<void> {
  const { catalog } = context;
  const { revision } = catalog;
  const stored = storedModel(context);
  if (stored?.revision === revision && !force) return;
  const counts = countPictures(catalog);

  let model = stored;
  let since = stored?.revision ?? -1;
  const sampled = new Set<number>();
  if (!model || force || isStale(context, model)) {
    keepOnlyFit(catalog, stored?.fit ?? 0);
    const sample = sampleOf(context);
    // Loaded only now, since most runs have nothing to fit.
    const { fitSample } = await import("./fit.ts");
    const { codes, ...learned } = await fitSample(context, sample, onProgress);
    model = { ...learned, fit: (stored?.fit ?? 0) + 1, fitted: { ...counts, revision }, revision, pictures: 0 };
    const vectors = vectorBytes(catalog, sample.pictures, context.original);
    const rows = sample.pictures.map((picture, row) => ({ picture, data: vectors[row] }));
    storePictures(context, model, rows, codes);
    for (const picture of sample.pictures) sampled.add(picture);
    since = -1;
  }
  const total = countChangesAfter(catalog, endOf(since));
  let done = 0;
  for (const page of pagesOfChanges(catalog, context.original, since, revision)) {
    onProgress({ stage: "Learning to search", done, total, unit: "pictures" });
    storePictures(
      context,
      model,
      page.filter(({ picture }) => !sampled.has(picture)),
    );
    done += page.length;
  }
  storeModel(context, { ...model, revision, pictures: counts.pictures });
  keepOnlyFit(catalog, model.fit);
}
