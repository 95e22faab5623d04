import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { z } from "zod";
import { isUnder } from "../catalog/paths.ts";
import { checked } from "../collection/options.ts";
import { KithError } from "../errors.ts";
import { absolute, isInBucket } from "../files/address.ts";
import { LIMITS } from "../limits.ts";
import { idempotency } from "./idempotency.ts";
import type { Work } from "./jobs.ts";
import type { Services } from "./services.ts";
import { requestSchema, VERBS, type Verb, type VerbName } from "./verbs.ts";

export const pageOptions = z.object({
  offset: z.coerce.number().int().min(0).default(0),
  count: z.coerce.number().int().min(1).optional(),
});

async function optionsIn(http: Context): Promise<Record<string, unknown>> {
  const body = await http.req.text();
  try {
    return JSON.parse(body || "{}") ?? {};
  } catch {
    throw new KithError("usage", "The request's body isn't JSON", "send the verb's options as one JSON object");
  }
}

/** Gives every object that names a file of the catalog its picture's shape, so that a page can show it. */
async function addShapes({ collection }: Services, result: unknown): Promise<void> {
  const named: { file: string; preview?: unknown }[] = [];
  const gather = (value: unknown) => {
    if (typeof value !== "object" || value === null) return;
    if ("file" in value && typeof value.file === "string") named.push(value as { file: string });
    Object.values(value).forEach(gather);
  };
  gather(result);
  const shapes = await collection.shapes(named.map(({ file }) => file));
  for (const [i, item] of named.entries()) item.preview = shapes[i];
}

/** A client may refresh a bucket's folder that the catalog has, and never chooses where the server connects. */
async function refuseNewBuckets({ collection }: Services, folders: string[] = []): Promise<void> {
  const named = folders.filter(isInBucket).map((folder) => absolute(folder));
  const known = named.length > 0 ? (await collection.status()).folders : [];
  if (named.every((folder) => known.some(({ path }) => isUnder(folder, path)))) return;
  throw new HTTPException(403, { message: "A bucket can't be added over HTTP; add it with the kith command." });
}

const isIterable = (value: unknown): value is AsyncIterable<unknown> | unknown[] =>
  Array.isArray(value) || Symbol.asyncIterator in Object(value);

function route(services: Services, name: VerbName, verb: Verb) {
  const { collection, jobs, reach, queue } = services;
  const schema = requestSchema(verb);
  return async (http: Context) => {
    const given = await optionsIn(http);
    checked(schema, given);
    const { offset, count = Infinity } = checked(pageOptions, http.req.query());
    if (name === "index") await refuseNewBuckets(services, given.folders as string[] | undefined);
    const options = reach?.confine(name, verb, given) ?? given;
    let more = false;

    const work: Work = async (controls) => {
      const taken = Object.entries({ ...controls, queue }).filter(([option]) => option in verb.options.shape);
      let result: unknown;
      try {
        result = await collection[name]({ ...options, ...Object.fromEntries(taken) } as never);
      } finally {
        if (verb.changes && !options.dryRun) jobs.emit("changed");
      }
      if (verb.changes) reach?.noteAction(name, result);
      if (isIterable(result)) {
        const items: unknown[] = [];
        // A generator is run no further than the page needs.
        for await (const item of result) {
          items.push(...(reach ? (reach.screen([item]) as unknown[]) : [item]));
          more = items.length > offset + count;
          if (more) break;
        }
        result = items.slice(offset, offset + count);
      } else if (reach) result = reach.screen(result);
      await addShapes(services, result);
      return result;
    };

    const awaited = !http.req.header("prefer")?.includes("respond-async");
    const job = jobs.start(name, work, awaited);
    if (!awaited) return http.json({ job: job.id }, 202, { Location: `/api/jobs/${job.id}` });
    if (!verb.changes) http.req.raw.signal.addEventListener("abort", job.cancel);
    const result = await job.finished;
    if (more) http.header("Link", `</api/${name}?offset=${offset + count}&count=${count}>; rel="next"`);
    return http.json(result ?? null);
  };
}

export function verbRoutes(services: Services): Hono {
  const routes = new Hono();
  const limit = bodyLimit({
    maxSize: LIMITS.requestBytes,
    onError() {
      throw new KithError("limit", `The request is larger than the limit of ${LIMITS.requestBytes >> 20} MB`);
    },
  });
  const once = idempotency();
  for (const [name, verb] of Object.entries(VERBS))
    routes.post(`/${name}`, limit, once, route(services, name as VerbName, verb));
  return routes;
}
