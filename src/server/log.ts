import { inspect } from "node:util";
import type { MiddlewareHandler } from "hono";
import { failureOf } from "./failure.ts";

/** One thing that happened in the server. It never holds a request's options, query string or headers. */
export interface LogEntry {
  level: "info" | "warn" | "error";
  event: string;
  message: string;
  /** Only for a fault in Kith itself. */
  stack?: string;
  [field: string]: unknown;
}

export type Log = (entry: LogEntry) => void;

/** Where nobody asks for a log, faults in Kith itself still have to show somewhere. */
export const faultsOnly: Log = ({ stack }) => {
  if (stack) console.error(stack);
};

/** The caller's mistakes are warnings, and all else is an error. */
export function failureEntry(event: string, error: unknown): LogEntry {
  const { status, code, message } = failureOf(error);
  const stack = code === "internal" ? inspect(error) : undefined;
  return { level: status < 500 ? "warn" : "error", event, message, code, stack };
}

/** Logs each request when its answer starts. Those of monitors would drown the rest, and show only if they fail. */
export function requestLog(log: Log, unlogged: string[]): MiddlewareHandler {
  return async (http, next) => {
    const start = performance.now();
    await next();
    const [{ method, path }, { error }, { status }] = [http.req, http, http.res];
    if (!error && unlogged.includes(path)) return;
    const entry = error
      ? failureEntry("request", error)
      : { level: "info" as const, event: "request", message: `${method} ${path}` };
    log({ ...entry, method, path, status, milliseconds: Math.round(performance.now() - start) });
  };
}
