import { edit } from "../../catalog/edit.ts";
import type { Space } from "../../catalog/vectors.ts";
import type { OnProgress } from "../../progress.ts";
import type { Context } from "../context.ts";
import { readAgain } from "../reading/read-again.ts";
import { KEYWORDED, MOST_PICTURES, ONLINE } from "./teachers.ts";
import { dropUnusedTunings, readTunings, storeTunings } from "./tunings.ts";

const hasVector = (space: Space) =>
  `EXISTS (SELECT 1 FROM vectors WHERE content = pictures.content AND space = ${space.id})`;
const lacking = ({ original }: Context, space: Space) => `${hasVector(original)} AND NOT ${hasVector(space)}`;

function count({ catalog }: Context, condition: string): number {
  return catalog.value(`SELECT count(*) FROM pictures WHERE ${condition}`) as number;
}

/** The pictures that the original space has and this one doesn't. */
export function countUnread(context: Context, space: Space): number {
  return count(context, lacking(context, space));
}

/** Reads up to `most` of the pictures that meet `condition` and lack a vector in the space. Those that are away stay so. */
async function readTuned(context: Context, space: Space, condition: string, most: number, onProgress: OnProgress) {
  const wanted = `${lacking(context, space)} AND ${ONLINE} AND ${condition}`;
  const total = Math.min(most, count(context, wanted));
  if (total <= 0) return;
  const standing = `EXISTS (SELECT 1 FROM pictures WHERE pictures.id = contents.picture AND file = files.id AND ${wanted})`;
  await readAgain(context, { condition: standing, space, most: total }, (embedded, done) => {
    edit(context.catalog, (changes) => {
      for (const { content, vector } of embedded) changes.putVector(content, space.id, vector);
    });
    onProgress({ stage: "Reading pictures with the tuned network", done, total, unit: "pictures" });
  });
}

/**
 * Gives pictures the tuned vectors that they lack. A tuning that won is adopted for as long as every picture has one,
 * since the others would drop out of search. One that lost only serves the paper's vote, and needs only its voters.
 */
export async function updateTuning(context: Context, _: object, onProgress: OnProgress): Promise<void> {
  const { catalog } = context;
  const { latest, adopted } = readTunings(catalog);
  if (latest && !latest.won) {
    const room = MOST_PICTURES - count(context, `${hasVector(latest.space)} AND ${KEYWORDED}`);
    await readTuned(context, latest.space, KEYWORDED, room, onProgress);
  }
  let complete: typeof adopted;
  for (const tuning of new Set([latest, adopted])) {
    if (complete || !tuning?.won) continue;
    await readTuned(context, tuning.space, "true", Number.MAX_SAFE_INTEGER, onProgress);
    if (countUnread(context, tuning.space) === 0) complete = tuning;
  }
  if (complete !== adopted) storeTunings(catalog, { adopted: complete });
  dropUnusedTunings(catalog);
}
