import type { QueueAddress } from "../../cluster/queue/address.ts";
import { removeStaleFiles } from "../../model/prepare.ts";
import type { Context } from "../context.ts";
import { type JobControls, runJob } from "../job.ts";
import { currentSpace, isNewest, readSwitch } from "./generations.ts";
import type { job } from "./reembed-job.ts";

/** Follows each indexing run, and costs nothing unless the model has changed. Says whether it had work to do. */
export async function reembed(context: Context, controls: JobControls, queue?: QueueAddress): Promise<boolean> {
  const space = currentSpace(context.catalog);
  removeStaleFiles(context.settings.model, space.generation);
  if (isNewest(space) && !readSwitch(context.catalog)) return false;
  await runJob<typeof job>(context, "reembedding/reembed-job", { queue }, controls);
  return true;
}
