import { Hono } from "hono";
import type { Collection } from "../index.ts";
import { failureEntry, type Log } from "./log.ts";
import { sparing } from "./sparing.ts";

interface Readiness {
  status: "ready" | "waiting" | "failing";
  /** The failure's code. Its message may name paths and hosts, and goes to the log. */
  code?: unknown;
}

/**
 * For load balancers and supervisors, which have no token. Only a search shows that searches work: it takes the
 * catalog, the text model, and the index or every shard of the cluster. It also loads them before a user has to wait.
 */
export function probeRoutes(collection: Collection, log: Log): Hono {
  let logged = "";
  const check = async (): Promise<Readiness> => {
    const entry = await collection.search({ text: "ready", limit: 1, method: "dense" }).then(
      () => ({ level: "info" as const, event: "readiness", message: "Ready", code: undefined }),
      (error) => failureEntry("readiness", error),
    );
    if (entry.message !== logged) log(entry);
    logged = entry.message;
    return entry.code ? { status: "failing", code: entry.code } : { status: "ready" };
  };
  const readiness = sparing<Readiness>(check, { fresh: 2_000, patience: 8_000, late: { status: "waiting" } });
  return new Hono()
    .get("/healthz", (http) => http.json({ status: "alive" }, 200, { "Cache-Control": "no-store" }))
    .get("/readyz", async (http) => {
      const answer = await readiness();
      return http.json(answer, answer.status === "ready" ? 200 : 503, { "Cache-Control": "no-store" });
    });
}
