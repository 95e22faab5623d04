import type { Position } from "../../catalog/change-log.ts";
import { ClusterFault, isFault, notOpenSearch, type Refusal, refusal } from "./faults.ts";
import type { Link } from "./link.ts";

/**
 * How far a shard has got. Each holds a mark of its own, written after its pictures, so a shard that was emptied or
 * put back from a snapshot, and a replica that lags, say so themselves.
 */
export interface Mark extends Position {
  /** The catalog's revision when the shard last had every change; -1 until then. */
  whole: number;
  /** See ownership.ts. */
  claim: number;
}

export const UNMARKED: Mark = { revision: 0, picture: 0, whole: -1, claim: 0 };

interface Layout {
  /** For each shard, a routing value that leads to it. */
  routes: string[];
  /** The catalog's revision when the index was made. */
  born: number;
}

/** What tells that a document hasn't changed since it was read. */
interface Stamp {
  _seq_no: number;
  _primary_term: number;
}

export interface IndexState extends Layout {
  marks: Mark[];
  stamps: (Stamp | undefined)[];
}

interface Written extends Stamp {
  status: number;
  error?: Refusal;
}

/** Waiting longer for a cluster that has no manager, or for a shard that has no copy, is left to `patiently`. */
const SERVER_WAIT = "4s";
/** A busy cluster takes a while to start new shards. */
const CREATION_WAIT = "60s";

/** One index in the cluster. Its name is an alias, so that a write can't make the index anew without its mapping. */
export class ShardedIndex {
  readonly name: string;
  readonly #link: Link;

  constructor(link: Link, name: string) {
    this.#link = link;
    this.name = name;
  }

  /** Nothing where the index doesn't exist, or was never finished. */
  async read(): Promise<IndexState | undefined> {
    const { name: index } = this;
    const mappings = await this.#ifThere<Record<string, { mappings?: { _meta?: Layout } }>>((client) =>
      client.indices.getMapping({ index, cluster_manager_timeout: SERVER_WAIT }),
    );
    if (!mappings) return undefined;
    const [found] = Object.values(mappings);
    if (!found?.mappings) throw notOpenSearch(this.#link.settings, 200);
    const layout = found.mappings._meta;
    if (!layout) return undefined;
    const wanted = layout.routes.map((routing, shard) => ({ _id: `mark-${shard}`, routing }));
    const { docs } = await this.#link.ask<{ docs: (Stamp & { _source?: { mark: Mark }; error?: Refusal })[] }>(
      (client) => client.mget({ index, preference: "_primary", body: { docs: wanted } }),
    );
    const failed = docs.find(({ error }) => error);
    if (failed) throw refusal(this.#link.settings, 503, failed.error);
    const stamps = docs.map((doc) => (doc._source ? doc : undefined));
    return { ...layout, marks: docs.map(({ _source }) => _source?.mark ?? UNMARKED), stamps };
  }

  async create(fields: object, shards: number, born: number): Promise<IndexState> {
    await this.delete();
    const { name: index } = this;
    const long = { type: "long" };
    const body = {
      aliases: { [index]: {} },
      settings: {
        "index.knn": true,
        "index.number_of_shards": shards,
        // One node alone is green, and gains replicas when others join.
        "index.auto_expand_replicas": `0-${this.#link.settings.replicas}`,
        // With segment replication, a replica gets a change only some time after it was confirmed.
        "index.replication.type": "DOCUMENT",
        // A round that completes the index refreshes it, and a long run of others makes larger segments so.
        "index.refresh_interval": "30s",
      },
      mappings: {
        dynamic: false,
        properties: { ...fields, mark: { properties: { whole: long, claim: long } } },
      },
    };
    await this.#link.ask((client) =>
      client.indices.create({
        index: this.#dataName,
        wait_for_active_shards: "all",
        timeout: CREATION_WAIT,
        body,
      } as never),
    );
    const routes = new Map<number, string>();
    for (let value = 0; routes.size < shards; value++) {
      const routing = String(value);
      const answer = await this.#link.ask<{ shards: { shard: number }[][] }>((client) =>
        client.searchShards({ index, routing }),
      );
      const [copy] = answer.shards.flat();
      if (!copy) {
        const step = "check its free disk space and its allocation settings";
        throw new ClusterFault("refused", this.#link.settings, "has no node for a new index", step);
      }
      routes.set(copy.shard, routing);
    }
    const layout = { routes: [...routes.values()], born };
    await this.#link.ask((client) => client.indices.putMapping({ index, body: { _meta: layout } }));
    return { ...layout, marks: layout.routes.map(() => UNMARKED), stamps: [] };
  }

  /** Replaces the marks, unless they have changed since `state`. With `show`, searches then see all that was sent. */
  async mark(state: IndexState, marks: Mark[], show = false): Promise<IndexState> {
    const lines = marks.flatMap((mark, shard) => {
      const [target, stamp] = [{ _id: `mark-${shard}`, routing: state.routes[shard] }, state.stamps[shard]];
      const unchanged = stamp && { if_seq_no: stamp._seq_no, if_primary_term: stamp._primary_term };
      return [unchanged ? { index: { ...target, ...unchanged } } : { create: target }, { mark }];
    });
    return { ...state, marks, stamps: await this.#write(lines, [], show) };
  }

  /** Stores documents, and deletes the pictures that have none. One that arrives late never replaces a newer one. */
  async send(changes: (Position & { document?: object })[]): Promise<void> {
    const lines = changes.flatMap(({ picture, revision, document }) => {
      const target = { _id: picture, version: revision, version_type: "external_gte" };
      return document ? [{ index: target }, document] : [{ delete: target }];
    });
    if (lines.length > 0) await this.#link.patiently(() => this.#write(lines, [409]));
  }

  async delete(): Promise<void> {
    await this.#ifThere((client) => client.indices.delete({ index: this.#dataName }));
  }

  /** The indexes whose names start with `start`. */
  static async list(link: Link, start: string): Promise<ShardedIndex[]> {
    const found = await link.ask<object>((client) =>
      client.indices.getAlias({ index: `${start}*-data`, expand_wildcards: "all" }),
    );
    return Object.keys(found).map((name) => new ShardedIndex(link, name.replace(/-data$/, "")));
  }

  get #dataName(): string {
    return `${this.name}-data`;
  }

  async #write(lines: object[], harmless: number[], refresh = false): Promise<Written[]> {
    // The client's own serialiser looks through every number for ones that are too long.
    const body = `${lines.map((line) => JSON.stringify(line)).join("\n")}\n`;
    const { items } = await this.#link.ask<{ items: Record<string, Written>[] }>((client) =>
      client.bulk({ index: this.name, require_alias: true, timeout: SERVER_WAIT, refresh, body } as never),
    );
    const written = items.map((item) => Object.values(item)[0]);
    const failed = written.find(({ error, status }) => error && !harmless.includes(status));
    if (!failed) return written;
    throw refusal(this.#link.settings, failed.status, failed.error);
  }

  #ifThere<Body>(request: Parameters<Link["ask"]>[0]): Promise<Body | undefined> {
    return this.#link
      .ask<Body>(request)
      .catch((error) => (isFault(error, "missing") ? undefined : Promise.reject(error)));
  }
}
