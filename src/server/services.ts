import type { Collection } from "../index.ts";
import type { Jobs } from "./jobs.ts";
import type { Log } from "./log.ts";
import type { Reach } from "./reach.ts";
import type { Uploads } from "./uploads.ts";

/** What the routes work with. */
export interface Services {
  collection: Collection;
  jobs: Jobs;
  uploads: Uploads;
  log?: Log;
  /** The work queue for all indexing. A request never names one. */
  queue?: string;
  /** These two come together, on a server that others can connect to. */
  token?: string;
  reach?: Reach;
}
