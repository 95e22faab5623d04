import type { Handler, MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { KithError } from "../errors.ts";
import type { Collection } from "../index.ts";
import { failureOf } from "./failure.ts";
import type { JobState, Jobs } from "./jobs.ts";
import { sparing } from "./sparing.ts";

const SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120];
/** Prometheus gives a scrape ten seconds. */
const PATIENCE = 4_000;

const CATALOG_GAUGES = {
  kith_pictures: "Pictures in the catalog",
  kith_keyworded_pictures: "Pictures that have keywords",
  kith_unwritten_decisions: "Decisions that have yet to be written to files",
  kith_skipped_files: "Files and rows that the last indexing left out",
};
const CLUSTER_GAUGES = {
  kith_search_cluster_up: "1 while every shard of the search cluster answers",
  kith_search_cluster_backlog: "Changes that the search cluster lacks",
};

/** A figure that isn't known is left out, and never shown as 0. */
type Figures<Gauges> = Partial<Record<keyof Gauges, number>>;

async function catalogFigures(collection: Collection): Promise<Figures<typeof CATALOG_GAUGES>> {
  const { pictures, keyworded, unwritten, skipped } = await collection.status();
  return {
    kith_pictures: pictures,
    kith_keyworded_pictures: keyworded,
    kith_unwritten_decisions: unwritten,
    kith_skipped_files: skipped.length,
  };
}

async function clusterFigures(collection: Collection): Promise<Figures<typeof CLUSTER_GAUGES>> {
  try {
    const { changes } = await collection.sync({ dryRun: true });
    return { kith_search_cluster_up: 1, kith_search_cluster_backlog: changes };
  } catch (error) {
    const hasNoCluster = error instanceof KithError && error.code === "usage";
    return hasNoCluster ? {} : { kith_search_cluster_up: 0 };
  }
}

function addGauges(registry: Registry, gauges: Record<string, string>, read: () => Promise<Record<string, number>>) {
  for (const [name, help] of Object.entries(gauges)) {
    new Gauge({
      name,
      help,
      registers: [registry],
      async collect() {
        const value = await read().then(
          (figures) => figures[name],
          () => undefined,
        );
        if (value === undefined) this.remove();
        else this.set(value);
      },
    });
  }
}

/** Node's own figures belong to the process, and their observers can't be stopped, so all servers share them. */
let processRegistry: Registry | undefined;

/** `measure` goes around every request, and `expose` answers a scrape. No label takes its values from a request. */
export function metrics(collection: Collection, jobs: Jobs): { measure: MiddlewareHandler; expose: Handler } {
  if (!processRegistry) {
    processRegistry = new Registry();
    collectDefaultMetrics({ register: processRegistry });
  }
  const registry = Registry.merge([processRegistry]);
  const registers = [registry];

  const requests = new Histogram({
    name: "kith_http_request_duration_seconds",
    help: "Time until an answer starts",
    labelNames: ["route", "status"],
    buckets: SECONDS,
    registers,
  });
  const failures = new Counter({
    name: "kith_http_failures_total",
    help: "Requests that failed",
    labelNames: ["code"],
    registers,
  });
  const ended = new Counter({
    name: "kith_jobs_total",
    help: "Long jobs that have ended",
    labelNames: ["verb", "state"],
    registers,
  });
  jobs.on("job", ({ verb, state }: JobState) => state === "running" || ended.inc({ verb, state }));
  addGauges(registry, { kith_jobs_running: "Long jobs under way" }, async () => ({
    kith_jobs_running: jobs.running().length,
  }));
  // Counting a large catalog holds up searches.
  addGauges(
    registry,
    CATALOG_GAUGES,
    sparing(() => catalogFigures(collection), { fresh: 60_000, patience: PATIENCE, late: {} }),
  );
  const late = { kith_search_cluster_up: 0 };
  addGauges(
    registry,
    CLUSTER_GAUGES,
    sparing(() => clusterFigures(collection), { fresh: 5_000, patience: PATIENCE, late }),
  );

  return {
    async measure(http, next) {
      const end = requests.startTimer();
      await next();
      end({ route: routePath(http), status: http.res.status });
      if (http.error) failures.inc({ code: failureOf(http.error).code });
    },
    expose: async (http) =>
      http.body(await registry.metrics(), 200, { "Content-Type": registry.contentType, "Cache-Control": "no-store" }),
  };
}
