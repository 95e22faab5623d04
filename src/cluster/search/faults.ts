import { errors } from "@opensearch-project/opensearch";
import { KithError } from "../../errors.ts";
import type { SearchClusterSettings } from "./settings.ts";

export type Kind =
  /** No node answers. */
  | "away"
  /** The connection ended without an answer. */
  | "broken"
  /** It may work in a moment, as while the cluster replaces a node. */
  | "passing"
  /** The cluster asks for less load. */
  | "busy"
  /** The index isn't there. */
  | "missing"
  /** A shard lacks changes, or has another catalog's. */
  | "stale"
  /** Someone has to put it right. */
  | "refused";

/** Never has the client's error as its cause, since that holds the request and the answer. */
export class ClusterFault extends KithError {
  readonly kind: Kind;

  constructor(kind: Kind, { nodes }: SearchClusterSettings, problem: string, nextStep: string) {
    super("server", `The search cluster at ${nodes.join(", ")} ${problem}`, nextStep);
    this.kind = kind;
  }
}

export const isFault = (error: unknown, ...kinds: Kind[]): error is ClusterFault =>
  error instanceof ClusterFault && kinds.includes(error.kind);

/** An error as OpenSearch words it, for a whole request or for one item of a batch. */
export interface Refusal {
  type?: string;
  reason?: string;
  root_cause?: Refusal[];
  caused_by?: Refusal;
}

const CHECK_HEALTH = "check its health, and if shards are lost for good, run kith sync --rebuild";

export const partialAnswer = (settings: SearchClusterSettings, cause: string, kind: Kind = "passing") =>
  new ClusterFault(kind, settings, `gave only part of an answer (${cause})`, CHECK_HEALTH);

export const notOpenSearch = (settings: SearchClusterSettings, status: number) =>
  new ClusterFault("refused", settings, `doesn't answer as OpenSearch does (status ${status})`, "check the address");

export function refusal(settings: SearchClusterSettings, status: number, error?: Refusal): ClusterFault {
  const fault = (kind: Kind, problem: string, step: string) => new ClusterFault(kind, settings, problem, step);
  const { type, reason = "" } = error?.root_cause?.[0] ?? error ?? {};
  if (status === 401) {
    const problem = settings.auth || settings.tls.cert ? "refused the credentials" : "needs credentials";
    return fault("refused", problem, "check KITH_SEARCH_USER and KITH_SEARCH_PASSWORD, or KITH_SEARCH_CERT");
  }
  if (type === "security_exception" || (status === 403 && !type)) {
    // The rest of the reason names the user.
    const action = /no permissions for \[([^\]]+)/.exec(reason)?.[1] ?? "this request";
    const step = `give the user cluster_composite_ops, and indices_all on ${settings.prefix}-*`;
    return fault("refused", `doesn't permit ${action}`, step);
  }
  if (type === "index_not_found_exception") return fault("missing", "has lost Kith's index", "run kith sync");
  if (/unknown setting \[index\.knn|No handler for type \[knn_vector|unknown query \[knn/.test(reason)) {
    return fault("refused", "lacks the k-NN plugin", "install opensearch-knn on every node, or use the official image");
  }
  const said = type ? `${type}: ${reason.split("\n")[0].slice(0, 300)}` : `status ${status}`;
  if (type === "cluster_block_exception" && status !== 503) {
    return fault("refused", `takes no changes (${said})`, "free its disks, or lift the block");
  }
  if (status === 429) return fault("busy", `is overloaded (${said})`, "try again later");
  if (status >= 500 || status === 409 || type === "resource_already_exists_exception") {
    return fault("passing", `can't answer in full (${said})`, CHECK_HEALTH);
  }
  if (status === 413) return fault("refused", "refused a request as too large", "let its proxy pass bodies of 10 MB");
  return type ? fault("refused", `refused a request (${said})`, "check its log") : notOpenSearch(settings, status);
}

function unreachable(settings: SearchClusterSettings, message: string): ClusterFault {
  const fault = (kind: Kind, problem: string, step: string) => new ClusterFault(kind, settings, problem, step);
  if (/wrong version number|packet length too long/.test(message)) {
    return fault("refused", "doesn't speak TLS", "check the port, or start the address with http://");
  }
  if (/alert (certificate|bad certificate|unknown ca)/.test(message)) {
    return fault("refused", "needs a client certificate that it trusts", "check KITH_SEARCH_CERT and KITH_SEARCH_KEY");
  }
  // OpenSSL's own messages start with a line of codes and source files.
  const said = (/SSL routines:[^:]*:([^:]+)/.exec(message)?.[1] ?? message) || "connection refused";
  if (/certificate/i.test(said)) {
    const step = "name its authority's certificate with --search-ca, and use a host name that it is valid for";
    return fault("refused", `has a certificate that can't be trusted (${said})`, step);
  }
  if (/ECONNRESET|EPIPE|hang up|aborted|disconnected/.test(said)) {
    return fault("broken", `broke the connection (${said})`, "check whether it takes https:// or a client certificate");
  }
  return fault("away", `can't be reached (${said})`, "check the address, and that OpenSearch is running there");
}

/** Words what the client threw. */
export function clientFault(settings: SearchClusterSettings, error: unknown): unknown {
  if (error instanceof errors.ResponseError) return refusal(settings, error.statusCode, error.body?.error);
  if (error instanceof errors.DeserializationError) return notOpenSearch(settings, 200);
  return error instanceof errors.OpenSearchClientError ? unreachable(settings, error.message) : error;
}
