import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { hostname } from "node:os";
import { getRequestListener } from "@hono/node-server";
import { z } from "zod";
import { queueAddress } from "../cluster/queue/address.ts";
import { spellings } from "../collection/indexing/aliases.ts";
import { indexOptions } from "../collection/indexing/options.ts";
import { callbackOption, checked, pathOption } from "../collection/options.ts";
import { KithError, reasonOf } from "../errors.ts";
import { absolute, isInBucket } from "../files/address.ts";
import type { Collection } from "../index.ts";
import { createApp } from "./app.ts";
import { indexInBackground } from "./background-indexing.ts";
import { isLoopback } from "./guards.ts";
import { Jobs } from "./jobs.ts";
import type { Log } from "./log.ts";
import { Reach } from "./reach.ts";
import { Uploads } from "./uploads.ts";

const serveOptions = z.strictObject({
  /** Indexed and watched while the server runs. With a token, they are all that it reaches. */
  folders: z.array(pathOption).default([]),
  /** 0 takes any free one. */
  port: z.int().min(0).max(65_535).default(5484),
  host: z.string().min(1).default("127.0.0.1"),
  /** Off loopback one is required, and generated if none is given. */
  token: z
    .string()
    .regex(/^[\w.~-]{16,}$/, "16 or more letters and digits")
    .optional(),
  /** Gets an entry for each request, job and change of readiness. */
  onLog: callbackOption<Log>().optional(),
  ...indexOptions.pick({ onProgress: true, onIndexed: true, onError: true, queue: true }).shape,
});

export type { LogEntry } from "./log.ts";
export type ServeOptions = z.input<typeof serveOptions>;

export interface Server {
  /** The address to open, with the token if there is one. */
  url: string;
  /** Stops listening and cancels jobs. The collection stays open. */
  close(): Promise<void>;
}

function listeningError(error: unknown, host: string, port: number): KithError {
  if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") {
    return new KithError(
      "busy",
      `Port ${port} is in use`,
      "stop the program that has it, or choose another with --port",
    );
  }
  return new KithError(
    "busy",
    `Kith can't listen on ${host}, port ${port} (${reasonOf(error)})`,
    "check --host and --port",
  );
}

/** Serves the web app and the HTTP API. */
export async function serve(collection: Collection, options?: ServeOptions): Promise<Server> {
  const { host, port, onProgress, onIndexed, onError, onLog: log, queue, ...given } = checked(serveOptions, options);
  if (queue) queueAddress(queue);
  const folders = given.folders.map((folder) => absolute(folder));
  const token = given.token ?? (isLoopback(host) ? undefined : randomBytes(24).toString("base64url"));
  if (token && folders.length === 0) {
    throw new KithError("usage", "A shared server reaches only the folders that it is given", "name at least one");
  }
  const roots = (await collection.status()).folders;
  const known = roots.map(({ path }) => path);
  const absent = folders.find(
    (folder) =>
      !known.includes(folder) && !isInBucket(folder) && !statSync(folder, { throwIfNoEntry: false })?.isDirectory(),
  );
  if (absent) throw new KithError("not-found", `The folder ${absent} doesn't exist`, "check the path");

  // A folder that is named through a link stays in the catalog under the path that it has there.
  const spelt = spellings(
    roots.flatMap(({ path, state }) => (state === "forgotten" ? [] : path)),
    folders,
  );
  const reached = folders.flatMap((folder) => [folder, spelt.get(folder) ?? []].flat());

  const [jobs, uploads] = [new Jobs(log), new Uploads(collection)];
  const app = createApp({
    collection,
    jobs,
    uploads,
    log,
    queue,
    token,
    reach: token ? new Reach(reached, uploads.folder) : undefined,
  });
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false })).listen(port, host);
  await once(server, "listening").catch((error) => Promise.reject(listeningError(error, host, port)));

  const indexing = { queue, onProgress, onIndexed, onError };
  const stopIndexing = folders.length > 0 ? indexInBackground(collection, jobs, folders, indexing) : undefined;

  const name = /^(0\.0\.0\.0|::)$/.test(host) ? hostname() : host.includes(":") ? `[${host}]` : host;
  return {
    url: `http://${name}:${(server.address() as AddressInfo).port}/${token ? `?token=${token}` : ""}`,
    async close() {
      stopIndexing?.();
      for (const { id } of jobs.running()) jobs.cancel(id);
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
