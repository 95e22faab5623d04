import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import type { ClientRequest } from "node:http";
import { setTimeout } from "node:timers/promises";
import { createSecureContext } from "node:tls";
import { Client, Connection } from "@opensearch-project/opensearch";
import { KithError, reasonOf } from "../../errors.ts";
import { decodeText } from "../../files/text.ts";
import { ClusterFault, clientFault, type Kind, notOpenSearch } from "./faults.ts";
import type { SearchClusterSettings } from "./settings.ts";

// Times are in milliseconds.
const LONGEST_REQUEST = 120_000;
/** How long faults that may pass are tried again. A connection that was kept open may merely have been closed. */
const PATIENCE: Partial<Record<Kind, number>> = { broken: 500, passing: 10_000, busy: 60_000 };
/** A node's silence is counted in ticks, so that it doesn't grow while this process is busy. */
const TICK = 250;
const TICKS_TO_PING = 6;
const TICKS_TO_GIVE_UP = 24;

/** Tells a slow request from a host that has vanished, which closes no connection: the first still answers pings. */
function watchedConnection(open: Set<ClientRequest>): typeof Connection {
  return class extends Connection {
    override request(...[params, callback]: Parameters<Connection["request"]>): ClientRequest {
      let [silence, isAnswering] = [0, false];
      let ping: ClientRequest | undefined;
      const request = super.request(params, callback).once("response", () => {
        isAnswering = true;
      });
      const timer = setInterval(() => {
        if (++silence === TICKS_TO_GIVE_UP) request.destroy(isAnswering ? undefined : new Error("no answer"));
        if (silence !== TICKS_TO_PING) return;
        ping = super.request({ method: "HEAD", path: "/" }, (_, response) => {
          if (response?.resume()) silence = 0;
        });
      }, TICK);
      open.add(request);
      return request.once("close", () => {
        clearInterval(timer);
        ping?.destroy();
        open.delete(request);
      });
    }
  };
}

function readTls({ tls }: SearchClusterSettings) {
  try {
    const [ca, cert, key] = [tls.ca, tls.cert, tls.key].map((file) => file && decodeText(readFileSync(file), file));
    // Node passes over an authority that it can't read.
    if (ca !== undefined) new X509Certificate(ca);
    return { secureContext: createSecureContext({ ca, cert, key }) };
  } catch (error) {
    const files = [...new Set(Object.values(tls).filter(Boolean))].join(", ");
    const step = "give PEM files, and a key without a passphrase that belongs to the certificate";
    throw new KithError("bad-input", `The certificates in ${files} can't be used (${reasonOf(error)})`, step);
  }
}

/** The way to a cluster: its nodes take requests in turn, and one that fails is passed over for a while. */
export class Link {
  readonly settings: SearchClusterSettings;
  readonly #client: Client;
  readonly #open = new Set<ClientRequest>();
  #closed = false;

  constructor(settings: SearchClusterSettings) {
    this.settings = settings;
    const { nodes, auth } = settings;
    this.#client = new Client({
      nodes,
      auth,
      ssl: readTls(settings),
      Connection: watchedConnection(this.#open),
      maxRetries: nodes.length - 1,
      requestTimeout: LONGEST_REQUEST,
    });
  }

  /** Sends one request, and gives the answer's body. */
  async ask<Body>(request: (client: Client) => Promise<{ body: unknown; statusCode?: number | null }>): Promise<Body> {
    this.stopIfClosed();
    try {
      const { body, statusCode } = await request(this.#client);
      if (typeof body === "object" && body !== null) return body as Body;
      throw notOpenSearch(this.settings, statusCode ?? 0);
    } catch (error) {
      throw clientFault(this.settings, error);
    } finally {
      this.stopIfClosed();
    }
  }

  /** Repeats `work` through faults that pass, such as the loss of a node. */
  async patiently<Result>(work: () => Promise<Result>): Promise<Result> {
    let since: number | undefined;
    for (let pause = 50; ; pause = Math.min(2 * pause, 2_000)) {
      try {
        return await work();
      } catch (error) {
        const patience = error instanceof ClusterFault ? (PATIENCE[error.kind] ?? 0) : 0;
        since ??= performance.now();
        if (performance.now() + pause - since > patience) throw error;
        await setTimeout(pause);
      }
    }
  }

  stopIfClosed(): void {
    if (this.#closed) throw new KithError("cancelled", "The collection was closed");
  }

  close(): void {
    this.#closed = true;
    // Unlike destroying them, this keeps the client from trying the next node.
    for (const request of this.#open) request.abort();
    void this.#client.close();
  }
}
