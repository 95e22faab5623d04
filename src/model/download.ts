import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync, statSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout } from "node:timers/promises";
import { explained, KithError, reasonOf } from "../errors.ts";
import type { OnProgress } from "../progress.ts";
import { withLock } from "../system/lock.ts";
import { type ModelLocation, REPOSITORY } from "./location.ts";

/** Bytes `start` to `end` (not included) of a published file, kept in the cache as `name`. */
export interface Piece {
  name: string;
  file: string;
  start: number;
  end: number;
  sha256: string;
}

/** Failures in a row, with no byte gained between them, before a download is given up. */
const ATTEMPTS = 3;
const OTHER_SOURCE = `or download ${REPOSITORY} elsewhere and name its folder in KITH_MODEL_FOLDER`;

/** The hub counts each address's requests in windows of this length, and says when the current one ends. */
const LONGEST_WAIT_SECONDS = 300;

const sizeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

async function openSource(source: string, piece: Piece, from: number): Promise<AsyncIterable<Uint8Array>> {
  if (!/^https?:/.test(source)) {
    const file = join(source, piece.file);
    if (sizeOf(file) >= piece.end) return createReadStream(file, { start: from, end: piece.end - 1 });
    throw new KithError("model", `${file} is missing or incomplete`, `put the files of ${REPOSITORY} in that folder`);
  }
  const { EnvHttpProxyAgent, fetch } = await import("undici");
  const response = await fetch(`${source}/${piece.file}`, {
    headers: { range: `bytes=${from}-${piece.end - 1}`, "accept-encoding": "identity" },
    dispatcher: new EnvHttpProxyAgent({ bodyTimeout: 60_000 }),
  });
  const whole = response.status === 200 && from === 0 && response.headers.get("content-length") === `${piece.end}`;
  if (response.body && (response.status === 206 || whole)) return response.body;
  await response.body?.cancel();
  const error = new Error(
    response.ok ? "the server doesn't send parts of files" : `the server answered ${response.status}`,
  );
  const reset = response.status === 429 && /\bt=(\d+)/.exec(response.headers.get("ratelimit") ?? "")?.[1];
  const seconds = Number(reset || response.headers.get("retry-after")) || 0;
  throw Object.assign(error, { waitSeconds: Math.min(seconds, LONGEST_WAIT_SECONDS) });
}

async function complete(partial: string, source: string, piece: Piece, onProgress?: OnProgress): Promise<void> {
  const total = piece.end - piece.start;
  for (let failures = 0; sizeOf(partial) < total; ) {
    const had = sizeOf(partial);
    let done = had;
    try {
      await pipeline(
        await openSource(source, piece, piece.start + had),
        async function* (chunks) {
          for await (const chunk of chunks) {
            done += chunk.length;
            onProgress?.({ stage: `Fetching the model (${piece.name})`, done, total, unit: "bytes" });
            yield chunk;
          }
        },
        createWriteStream(partial, { flags: "a" }),
      );
      if (done < total) throw new Error("the connection closed early");
    } catch (error) {
      if (explained(error) instanceof KithError) throw explained(error);
      failures = sizeOf(partial) > had ? 0 : failures + 1;
      if (failures === ATTEMPTS) {
        const reason = reasonOf((error as Error).cause ?? error);
        const step = `check the connection and run the command again to resume, ${OTHER_SOURCE}`;
        throw new KithError(
          "model",
          `The model couldn't be fetched from ${new URL(source, "file:").host} (${reason})`,
          step,
        );
      }
      const { waitSeconds = 0 } = error as { waitSeconds?: number };
      if (waitSeconds > 0) onProgress?.({ stage: `Waiting ${waitSeconds} s, as the model's server asks`, done: 0 });
      await setTimeout(1000 * waitSeconds + failures * 500);
    }
  }
}

/** Returns the piece's file in the cache, fetching what is missing of it first. Only a checked piece gets its name. */
export async function fetchPiece(location: ModelLocation, piece: Piece, onProgress?: OnProgress): Promise<string> {
  const file = join(location.cache, piece.name);
  const cached = () => sizeOf(file) === piece.end - piece.start;
  if (cached()) return file;
  await mkdir(location.cache, { recursive: true });
  const waiting = () => onProgress?.({ stage: "Waiting for another process to fetch the model", done: 0 });
  const fetchAndCheck = async () => {
    if (cached()) return;
    const partial = `${file}.partial`;
    const resumed = existsSync(partial);
    await complete(partial, location.source, piece, onProgress);
    const hash = createHash("sha256");
    await pipeline(createReadStream(partial), hash);
    if (hash.digest("hex") === piece.sha256) return rename(partial, file);
    await rm(partial);
    // A power cut can leave rubbish in a partial file.
    if (resumed) return fetchAndCheck();
    throw new KithError(
      "model",
      `${piece.file} isn't the file published in ${REPOSITORY}`,
      `try again, ${OTHER_SOURCE}`,
    );
  };
  await withLock(`${file}.lock`, fetchAndCheck, waiting);
  return file;
}
