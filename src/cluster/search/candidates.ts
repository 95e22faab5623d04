import { readTotals } from "../../catalog/counts.ts";
import { filterClauses, sendable } from "./documents.ts";
import { partialAnswer, type Refusal, refusal } from "./faults.ts";
import type { Mirror } from "./mirror.ts";
import { isOwnClaim } from "./ownership.ts";

/** OpenSearch's limit on `k`, and on the hits of one answer. */
const WINDOW = 10_000;
/** One request has at most this many queries, and asks for about this many hits in all. */
const QUERIES_AT_ONCE = 32;
const HITS_AT_ONCE = 40_000;
const SERVER_WAIT = "60s";

interface Answer {
  status: number;
  error?: Refusal;
  timed_out: boolean;
  terminated_early?: boolean;
  _shards: { total: number; successful: number };
  hits?: { hits: { sort: [score: number, picture: number] }[] };
  aggregations: { marks: { doc_count: number; whole: { value: number }; claim: { value: number } } };
}

const WANTED = ["status", "error", "timed_out", "terminated_early", "_shards", "hits.hits.sort", "aggregations"];
const IS_MARK = { exists: { field: "mark.claim" } };

/**
 * How many nodes of a shard's graphs a search keeps in view. Texts lie far from all pictures, and need many: to find
 * 99% of the ten best, about 400 in a graph of 30,000 pictures and 1,500 in one of 120,000.
 */
function breadthFor(pictures: number, rough = false): number {
  return Math.round(Math.max(400, (rough ? 400 : 1_500) * (pictures / 120_000) ** 0.75));
}

/** Asks a space's index for the pictures whose int8 vectors point most nearly in a direction. */
export class Candidates {
  readonly #mirror: Mirror;
  readonly #revision: number;
  readonly #clauses: object[];
  readonly #breadth: number;

  /** Every shard that answers must have had all changes up to `revision`. */
  constructor(mirror: Mirror, revision: number, filter: Parameters<typeof filterClauses>[0], rough?: boolean) {
    this.#mirror = mirror;
    this.#revision = revision;
    this.#clauses = filterClauses(filter);
    this.#breadth = breadthFor(readTotals(mirror.catalog).pictures / mirror.shards, rough);
  }

  /** For each direction, `count` pictures, or else all that pass the filter. */
  async find(directions: Int8Array[], count: number): Promise<number[][]> {
    const found: number[][] = [];
    const step = Math.max(1, Math.min(QUERIES_AT_ONCE, Math.floor(HITS_AT_ONCE / count)));
    for (let first = 0; first < directions.length; first += step) {
      const vectors = directions.slice(first, first + step).map(sendable);
      const lists = count <= WINDOW ? await this.#ask(vectors.map((vector) => this.#walk(vector, count))) : [];
      // A walk can't reach every picture of a graph, so only a scan shows that there are no more.
      const short = [...vectors.keys()].filter((at) => (lists[at]?.length ?? 0) < count);
      const scanned = await this.#scan(
        short.map((at) => vectors[at]),
        count,
      );
      short.forEach((at, row) => {
        lists[at] = scanned[row];
      });
      found.push(...lists.map((hits) => hits.map(([, picture]) => picture)));
    }
    return found;
  }

  #walk(vector: number[], count: number) {
    const filter = this.#clauses.length > 0 ? { bool: { filter: this.#clauses } } : undefined;
    const knn = { vector, k: count, filter, method_parameters: { ef_search: Math.max(count, this.#breadth) } };
    return { query: { knn: { vector: knn } }, size: count };
  }

  /** Scores every picture that passes, a window of hits at a time. */
  async #scan(vectors: number[][], count: number) {
    const passing = { bool: { filter: this.#clauses, must_not: IS_MARK } };
    const lists = vectors.map((): [number, number][] => []);
    for (let have = 0; have < count; have += WINDOW) {
      const open = [...vectors.keys()].filter((at) => lists[at].length === have);
      if (open.length === 0) break;
      const searches = open.map((at) => {
        const params = { field: "vector", query_value: vectors[at], space_type: "cosinesimil" };
        const query = { script_score: { query: passing, script: { lang: "knn", source: "knn_score", params } } };
        return { query, size: Math.min(WINDOW, count - have), search_after: lists[at].at(-1) };
      });
      for (const [row, hits] of (await this.#ask(searches)).entries()) lists[open[row]].push(...hits);
    }
    return lists;
  }

  /** Each search also reads the marks of the very copies that answer it. */
  #ask(searches: { query: object }[]): Promise<[score: number, picture: number][][]> {
    const { link, index } = this.#mirror;
    const lines = searches.flatMap(({ query, ...rest }) => [
      { allow_partial_search_results: false },
      {
        ...rest,
        query: { bool: { should: [query, { constant_score: { filter: IS_MARK, boost: 0 } }] } },
        post_filter: { bool: { must_not: IS_MARK } },
        aggs: {
          marks: {
            filter: IS_MARK,
            aggs: { whole: { min: { field: "mark.whole" } }, claim: { max: { field: "mark.claim" } } },
          },
        },
        sort: ["_score", "picture"],
        stored_fields: "_none_",
        track_total_hits: false,
        timeout: SERVER_WAIT,
      },
    ]);
    const request = { index: index.name, filter_path: WANTED.map((path) => `responses.${path}`), body: lines };
    return link.patiently(async () => {
      const { responses = [] } = await link.ask<{ responses?: Answer[] }>((client) => client.msearch(request as never));
      if (responses.length !== searches.length) throw partialAnswer(link.settings, "searches are missing");
      return responses.map((answer) => this.#hitsOf(answer));
    });
  }

  #hitsOf({ status, error, timed_out, terminated_early, _shards, hits, aggregations }: Answer) {
    const { catalog, link, space } = this.#mirror;
    if (error) throw refusal(link.settings, status, error);
    if (timed_out || terminated_early) throw partialAnswer(link.settings, "it ran out of time");
    const failed = _shards.total - _shards.successful;
    if (failed > 0) throw partialAnswer(link.settings, `${failed} of ${_shards.total} shards failed`);
    const { doc_count, whole, claim } = aggregations.marks;
    const isWhole = doc_count === _shards.total && whole.value >= this.#revision;
    if (!isWhole || !isOwnClaim(catalog, space.id, claim.value)) {
      throw partialAnswer(link.settings, "a copy of a shard is out of date", "stale");
    }
    return hits?.hits.map(({ sort }) => sort) ?? [];
  }
}
