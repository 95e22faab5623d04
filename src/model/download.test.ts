import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { workspace } from "../../test/workspace.ts";
import { fetchPiece } from "./download.ts";

const published = randomBytes(300_000);
const wanted = published.subarray(1_000, 250_000);
const sha256 = createHash("sha256").update(wanted).digest("hex");
const piece = { name: "part", file: "weights", start: 1_000, end: 250_000, sha256 };

/** A hub that sends at most `hub.allowance` bytes of each answer before it drops the connection. */
async function startHub() {
  const hub = { allowance: Infinity, status: 206, starts: [], source: "" };
  const server = createServer((request, response) => {
    const [start, last] = request.headers.range.match(/\d+/g).map(Number);
    hub.starts.push(start);
    const body = published.subarray(start, last + 1);
    response.writeHead(hub.status, { "content-length": body.length, ratelimit: '"resolvers";r=0;t=1' });
    if (body.length <= hub.allowance) response.end(body);
    else response.write(body.subarray(0, hub.allowance), () => setTimeout(() => response.destroy(), 50));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  hub.source = `http://127.0.0.1:${server.address().port}`;
  return hub;
}

it("resumes where a connection broke, reports progress, and then leaves the network alone", async () => {
  const hub = await startHub();
  hub.allowance = 60_000;
  const location = { cache: workspace().path("models"), source: hub.source };
  const reports = [];
  expect(readFileSync(await fetchPiece(location, piece, (report) => reports.push(report))).equals(wanted)).toBe(true);
  expect(hub.starts.at(-1)).toBeGreaterThan(piece.end - 60_001);
  expect(reports.at(-1)).toMatchObject({ done: wanted.length, total: wanted.length, unit: "bytes" });
  hub.starts = [];
  await fetchPiece(location, piece);
  expect(hub.starts).toEqual([]);
});

it("says what to do when the hub fails, and resumes in a later run", async () => {
  const [hub, { path, write }] = [await startHub(), workspace()];
  const location = { cache: path("models"), source: hub.source };
  write("models/part.partial", wanted.subarray(0, 5_000));
  hub.status = 503;
  await expect(fetchPiece(location, piece)).rejects.toThrow(/couldn't be fetched.*answered 503.*run the command again/);
  hub.status = 206;
  expect(readFileSync(await fetchPiece(location, piece)).equals(wanted)).toBe(true);
  expect(new Set(hub.starts)).toEqual(new Set([6_000]));
});

it("waits for as long as the hub's rate limit says", async () => {
  const hub = await startHub();
  hub.status = 429;
  const resetAfterWait = ({ stage }) => {
    if (stage.startsWith("Waiting 1 s")) hub.status = 206;
  };
  await fetchPiece({ cache: workspace().path("models"), source: hub.source }, piece, resetAfterWait);
  expect(hub.starts).toEqual([1_000, 1_000]);
});

it("starts again when what it resumed was rubbish", async () => {
  const [hub, { path, write }] = [await startHub(), workspace()];
  write("models/part.partial", Buffer.alloc(5_000));
  expect(readFileSync(await fetchPiece({ cache: path("models"), source: hub.source }, piece)).equals(wanted)).toBe(
    true,
  );
});

it("fetches once for two callers at the same time", async () => {
  const hub = await startHub();
  const location = { cache: workspace().path("models"), source: hub.source };
  await Promise.all([fetchPiece(location, piece), fetchPiece(location, piece)]);
  expect(hub.starts).toEqual([1_000]);
});

it("takes the model from a folder, and refuses other weights or none", async () => {
  const { path, write } = workspace();
  const location = { cache: path("models"), source: path("copy") };
  await expect(fetchPiece(location, piece)).rejects.toThrow("is missing or incomplete");
  write("copy/weights", randomBytes(300_000));
  await expect(fetchPiece(location, piece)).rejects.toThrow("isn't the file published");
  expect(existsSync(path("models/part"))).toBe(false);
  write("copy/weights", published);
  expect(readFileSync(await fetchPiece(location, piece)).equals(wanted)).toBe(true);
});
