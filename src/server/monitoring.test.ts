import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { listening } from "../../test/listening.ts";
import { workspace } from "../../test/workspace.ts";
import { createApp } from "./app.ts";
import { Jobs } from "./jobs.ts";
import { sparing } from "./sparing.ts";
import { Uploads } from "./uploads.ts";

const { open } = workspace(afterAll);
const TOKEN = "a-token-for-the-tests";
let embedded;

beforeAll(async () => {
  embedded = await open();
});

function serverOn(collection, token?) {
  const entries = [];
  const log = (entry) => entries.push(entry);
  const app = createApp({ collection, jobs: new Jobs(log), uploads: new Uploads(collection), token, log });
  const headers = { authorization: `Bearer ${TOKEN}` };
  const post = (verb, body, more = {}) =>
    app.request(`/api/${verb}`, { method: "POST", body, headers: { ...headers, ...more } });
  const scrape = async () => (await (await app.request("/metrics", { headers })).text()).split("\n");
  return { app, entries, post, scrape };
}

it("answers probes without the token, and keeps its metrics behind it", async () => {
  const { app, entries } = serverOn(embedded, TOKEN);
  expect(await (await app.request("/healthz")).json()).toEqual({ status: "alive" });
  await expect
    .poll(async () => (await app.request("/readyz")).json(), { timeout: 60_000 })
    .toEqual({ status: "ready" });
  expect((await app.request("/metrics")).status).toBe(401);
  expect(entries).toMatchObject([
    { event: "readiness", level: "info" },
    { path: "/metrics", code: "unauthorised" },
  ]);
  expect((await serverOn(embedded).app.request("http://evil.example/readyz")).status).toBe(403);
});

it("counts requests by route, whatever paths are asked for", async () => {
  const { app, post, scrape } = serverOn(embedded);
  await post("status", "{}");
  await post("search", "{");
  await post("status", "{}", { prefer: "respond-async" });
  for (const id of ["one", "two"]) for (const path of ["/api/jobs/", "/api/", "/"]) await app.request(path + id);
  const lines = await scrape();
  expect(
    lines.filter((line) => line.startsWith("kith_http_request_duration_seconds_count")).map((line) => line.slice(40)),
  ).toEqual([
    '{route="/api/status",status="200"} 1',
    '{route="/api/search",status="400"} 1',
    '{route="/api/status",status="202"} 1',
    '{route="/api/jobs/:id",status="404"} 2',
    '{route="/api/*",status="404"} 2',
    '{route="/*",status="200"} 2',
  ]);
  expect(lines).toEqual(
    expect.arrayContaining([
      "kith_pictures 0",
      'kith_http_failures_total{code="usage"} 1',
      'kith_jobs_total{verb="status",state="done"} 1',
      expect.stringMatching(/^process_resident_memory_bytes \d/),
    ]),
  );
  expect(lines.filter((line) => line.startsWith("kith_search_cluster"))).toEqual([]);
});

it("is alive but not ready while its search cluster is away, and says why only in the log", async () => {
  const closed = await listening();
  await closed.close();
  const { app, entries, post, scrape } = serverOn(await open({ searchUrl: closed.url.replace("//", "//ann:s3cret@") }));
  const ready = await app.request("/readyz");
  expect([ready.status, await ready.json()]).toEqual([503, { status: "failing", code: "server" }]);
  expect((await app.request("/healthz")).status).toBe(200);
  expect(await scrape()).toContain("kith_search_cluster_up 0");
  expect((await post("sync", "{}")).status).toBe(503);
  expect(entries[0]).toMatchObject({
    level: "error",
    message: expect.stringContaining(`${closed.url} can't be reached`),
  });
  expect(JSON.stringify(entries)).not.toContain("s3cret");
});

it("logs a fault of its own with the stack, and never a query string or a request's options", async () => {
  const broken = { catalog: embedded.catalog, search: () => Promise.reject(new TypeError("a slip")) };
  const { app, entries, post } = serverOn(broken, TOKEN);
  await app.request(`/?token=${TOKEN}`);
  expect(await (await post("search", '{"text": "private words"}')).text()).not.toContain("slip");
  expect(entries).toMatchObject([
    { level: "info", method: "GET", path: "/", status: 302 },
    { level: "error", status: 500, code: "internal", stack: expect.stringContaining("TypeError: a slip") },
  ]);
  expect(JSON.stringify(entries)).not.toMatch(/private words|a-token/);
});

it("does costly work once for many callers, and doesn't keep them waiting for it", async () => {
  const pending = [];
  const work = vi.fn(() => new Promise((resolve) => pending.push(resolve)));
  const ask = sparing(work, { fresh: 60_000, patience: 1, late: "late" });
  expect(await Promise.all([ask(), ask()])).toEqual(["late", "late"]);
  pending[0]("done");
  await expect.poll(ask).toBe("done");
  expect(work).toHaveBeenCalledOnce();
});
