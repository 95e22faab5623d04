import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { KithError } from "../errors.ts";
import { packageFile } from "../package-file.ts";
import { failureOf } from "./failure.ts";
import { loopbackHostOnly, ownOriginOnly, strictHeaders, tokenOnly } from "./guards.ts";
import { jobRoutes } from "./job-routes.ts";
import { faultsOnly, requestLog } from "./log.ts";
import { metrics } from "./metrics.ts";
import { openApiDocument } from "./openapi.ts";
import { pictureRoutes } from "./picture-routes.ts";
import { probeRoutes } from "./probes.ts";
import type { Services } from "./services.ts";
import { verbRoutes } from "./verb-routes.ts";

function apiRoutes(services: Services): Hono {
  const api = new Hono()
    .get("/openapi.json", (http) => http.json(openApiDocument(services.token !== undefined)))
    .route("/", verbRoutes(services))
    .route("/", pictureRoutes(services))
    .route("/", jobRoutes(services.jobs));
  for (const [path, allowed] of api.routes.reduce(
    (methods, { path, method }) => methods.set(path, new Set(methods.get(path)).add(method)),
    new Map<string, Set<string>>(),
  )) {
    api.all(path, (http) => {
      http.header("Allow", [...allowed].join(", "));
      throw new HTTPException(405, { message: `This path takes ${[...allowed].join(" or ")}.` });
    });
  }
  return api;
}

/** The whole server without a socket: the guards, the API and the page. */
export function createApp(services: Services): Hono {
  const root = packageFile("dist/web");
  const missing = () => {
    throw new KithError("not-found", "There is nothing at this path", "see /api/openapi.json");
  };
  const { collection, jobs, token, log = faultsOnly } = services;
  const { measure, expose } = metrics(collection, jobs);
  const app = new Hono().use(
    requestLog(log, ["/healthz", "/readyz", "/metrics"]),
    measure,
    strictHeaders,
    ownOriginOnly,
  );
  if (!token) app.use(loopbackHostOnly);
  app.route("/", probeRoutes(collection, log));
  if (token) app.use(tokenOnly(token));
  return app
    .get("/metrics", expose)
    .route("/api", apiRoutes(services))
    .all("/api/*", missing)
    .get("*", (http, next) => {
      // The assets' names hold a hash of their contents.
      http.header("Cache-Control", http.req.path.startsWith("/assets/") ? "private, max-age=31536000" : "no-cache");
      return next();
    })
    .get("*", serveStatic({ root }), serveStatic({ root, path: "index.html" }))
    .all("*", missing)
    .onError((error, http) => {
      const { status, ...failure } = failureOf(error);
      return http.json(failure, status);
    });
}
