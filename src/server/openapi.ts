import { previewOptions } from "../collection/browsing/preview.ts";
import { PACKAGE } from "../package-file.ts";
import { pageOptions } from "./verb-routes.ts";
import { jsonSchemaOf, requestSchema, VERBS, type Verb } from "./verbs.ts";

const text = { type: "string" };
const object = (properties: object, required = Object.keys(properties)) => ({ type: "object", properties, required });
const named = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const json = (description: string, schema: object) => ({ description, content: { "application/json": { schema } } });
const parameter = (place: string, name: string, schema: object) => ({
  in: place,
  name,
  schema,
  required: place === "path",
});

const SCHEMAS = {
  Failure: object({ code: text, message: text }),
  Shape: object({ id: text, width: { type: "integer" }, height: { type: "integer" } }),
  Job: object(
    {
      id: text,
      verb: text,
      state: { enum: ["running", "done", "failed", "cancelled"] },
      progress: object({ stage: text, done: { type: "number" }, total: { type: "number" }, unit: text }, [
        "stage",
        "done",
      ]),
      result: {},
      error: named("Failure"),
    },
    ["id", "verb", "state"],
  ),
};

function operation(operationId: string, summary: string, responses: object, rest: object = {}) {
  return { operationId, summary, ...rest, responses: { ...responses, default: json("A failure", named("Failure")) } };
}

function verbOperation(name: string, verb: Verb) {
  const isList = verb.answer.endsWith("[]");
  const item = { type: "object", properties: { preview: named("Shape") } };
  const paging = Object.entries(pageOptions.shape).map(([option, schema]) =>
    parameter("query", option, jsonSchemaOf(schema)),
  );
  const responses = {
    200: json(`The library's ${verb.answer}`, isList ? { type: "array", items: item } : item),
    202: json("Started; /api/events follows it", object({ job: text })),
  };
  return operation(name, verb.summary, responses, {
    parameters: [
      ...(isList ? paging : []),
      parameter("header", "Prefer", { enum: ["respond-async"] }),
      parameter("header", "Idempotency-Key", text),
    ],
    requestBody: json("The library's options", jsonSchemaOf(requestSchema(verb))),
  });
}

export function openApiDocument(needsToken: boolean): object {
  const job = { parameters: [parameter("path", "id", text)] };
  const picture = [
    parameter("path", "id", jsonSchemaOf(previewOptions.shape.id)),
    parameter("query", "size", jsonSchemaOf(previewOptions.shape.size)),
  ];
  const jpeg = { 200: { description: "A JPEG", content: { "image/jpeg": {} } }, 304: { description: "Unchanged" } };
  const events = {
    200: { description: 'The events "job", with a Job, and "changed"', content: { "text/event-stream": {} } },
  };
  const upload = {
    parameters: [parameter("query", "name", text)],
    requestBody: { required: true, content: { "application/octet-stream": { schema: { ...text, format: "binary" } } } },
  };
  const uploaded = {
    200: json("Its file can be given as like, unlike or a path", object({ file: text, preview: named("Shape") })),
  };
  const readiness = object({ status: { enum: ["ready", "waiting", "failing"] }, code: text }, ["status"]);
  const ready = { 200: json("A search has just worked", readiness), 503: json("It failed, or is slow", readiness) };
  const alive = { 200: json("It answers", object({ status: { const: "alive" } })) };
  const exposition = { 200: { description: "Prometheus's text format", content: { "text/plain": { schema: text } } } };
  return {
    openapi: "3.1.0",
    info: { title: "Kith", version: PACKAGE.version, description: PACKAGE.description },
    security: needsToken ? [{ token: [] }] : [],
    components: { schemas: SCHEMAS, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    paths: {
      ...Object.fromEntries(
        Object.entries(VERBS).map(([name, verb]) => [`/api/${name}`, { post: verbOperation(name, verb) }]),
      ),
      "/api/pictures/{id}": { get: operation("picture", "A preview of a picture", jpeg, { parameters: picture }) },
      "/api/uploads": { post: operation("upload", "Send a picture to search by", uploaded, upload) },
      "/api/events": { get: operation("events", "Follow jobs and changes", events) },
      "/healthz": { get: operation("health", "Whether the server is alive", alive, { security: [] }) },
      "/readyz": { get: operation("readiness", "Whether searches work", ready, { security: [] }) },
      "/metrics": { get: operation("metrics", "Figures for Prometheus", exposition) },
      "/api/jobs": {
        get: operation("jobs", "List running jobs", { 200: json("Jobs", { type: "array", items: named("Job") }) }),
      },
      "/api/jobs/{id}": {
        get: operation("job", "Look a job up", { 200: json("The job", named("Job")) }, job),
        delete: operation("cancel", "Cancel a job", { 204: { description: "It was asked to stop" } }, job),
      },
    },
  };
}
