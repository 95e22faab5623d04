import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { type ErrorCode, explained, KithError } from "../errors.ts";

const STATUS: Record<ErrorCode, ContentfulStatusCode> = {
  usage: 400,
  "not-found": 404,
  "too-little": 409,
  cancelled: 409,
  limit: 413,
  "bad-input": 422,
  catalog: 500,
  crashed: 500,
  model: 503,
  busy: 503,
  server: 503,
  disk: 507,
};

const HTTP_CODES: Record<number, string> = { 401: "unauthorised", 403: "forbidden", 405: "method" };

export interface Failure {
  status: ContentfulStatusCode;
  code: string;
  message: string;
}

/** Any thrown value as an answer. The details of a fault in Kith itself stay on the server, in its log. */
export function failureOf(thrown: unknown): Failure {
  const error = explained(thrown);
  if (error instanceof KithError) return { status: STATUS[error.code], code: error.code, message: error.message };
  if (error instanceof HTTPException)
    return { status: error.status, code: HTTP_CODES[error.status] ?? "usage", message: error.message };
  return { status: 500, code: "internal", message: "Kith failed unexpectedly; the server's log has the details." };
}
