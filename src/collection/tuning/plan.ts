import { mkdirSync, rmSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { readLearned, storeLearned } from "../../catalog/learned.ts";
import { KithError } from "../../errors.ts";
import { clusterTags } from "../../keywords/kmeans.ts";
import { packTagSets } from "../../keywords/tag-sets.ts";
import { Cut } from "../../model/training/cut.ts";
import type { Context } from "../context.ts";
import type { TuningSettings } from "./options.ts";
import { holdOut, MOST_PICTURES, type Teacher, Teachers } from "./teachers.ts";

const FEWEST_PICTURES = 20;
/** An unfinished run is taken up again unless more than this share of what it learns from has changed. */
const STALE = 0.1;

/** What a run trains on. It is kept until the run ends, because the cache and the checkpoint follow its order. */
export interface Plan {
  trained: (Teacher & { label: number })[];
  heldOut: Teacher[][];
  byShoot: boolean;
  classes: number;
  /** How many pictures the sample was drawn from. */
  among: number;
}

/** Holds the cache and the checkpoint of the run under way. */
export const workFolder = ({ catalog }: Context) => join(catalog.folder, "training");

/** Forgets the run under way, and frees its space. */
export function dropPlan(context: Context): void {
  storeLearned(context.catalog, "training", "", undefined);
  rmSync(workFolder(context), { recursive: true, force: true });
}

function stillFits({ trained, among }: Plan, { ids, archive }: Teachers): boolean {
  const changed = trained.filter(({ id, keywords }) => `${archive.examples([id])[0]?.keywords}` !== `${keywords}`);
  return changed.length <= STALE * trained.length && Math.abs(ids.length - among) <= STALE * among;
}

async function drawPlan(context: Context, all: Teachers, { featureBytes }: Cut): Promise<Plan> {
  const { bavail, bsize } = statfsSync(context.catalog.folder);
  const room = Math.floor((bavail * bsize) / 2 / featureBytes);
  if (room < Math.min(all.ids.length, MOST_PICTURES / 10)) {
    throw new KithError("disk", "The catalog's disk is too full for fine-tuning", "free a few gigabytes");
  }
  const teachers = all.sample(Math.min(room, MOST_PICTURES));
  if (teachers.length < FEWEST_PICTURES) {
    const problem = `Fine-tuning needs ${FEWEST_PICTURES} fully keyworded pictures whose files are at hand, and there are ${teachers.length}`;
    throw new KithError("too-little", problem, "keyword more of them or connect their drive, then run: kith index");
  }
  const { groups, byShoot } = await holdOut(teachers);
  const hidden = new Set(groups.flat());
  const rest = teachers.filter((teacher) => !hidden.has(teacher));
  if (rest.length < teachers.length / 2) {
    const problem = "The keyworded pictures are so alike that none can be held out to test a tuned network";
    throw new KithError("too-little", problem, "keyword pictures from more shoots");
  }
  const { labels, sizes } = clusterTags(packTagSets(rest.map(({ keywords }) => keywords)));
  if (sizes.length < 2) {
    const problem = "Fine-tuning learns what sets groups of pictures apart, and these all have the same keywords";
    throw new KithError("too-little", problem, "give different pictures different keywords");
  }
  const trained = rest.flatMap((teacher, at) => (labels[at] < 0 ? [] : { ...teacher, label: labels[at] }));
  return { trained, heldOut: groups, byShoot, classes: sizes.length, among: all.ids.length };
}

/** The plan of an unfinished run with these settings, or else a new one. */
export async function planRun(context: Context, settings: TuningSettings): Promise<Plan> {
  const version = JSON.stringify([context.original.generation, settings]);
  const all = new Teachers(context);
  let plan = readLearned<Plan>(context.catalog, "training", version);
  if (!plan || !stillFits(plan, all)) {
    dropPlan(context);
    plan = await drawPlan(context, all, new Cut(settings.blocks));
    storeLearned(context.catalog, "training", version, plan);
  }
  mkdirSync(workFolder(context), { recursive: true });
  return plan;
}
