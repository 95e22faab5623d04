import type { Catalog } from "./catalog.ts";
import { type Condition, conditionOf, type FilterPart, type PictureFilter, partsOf } from "./filter.ts";

/** Pictures that are tested to tell how wide a filter is. */
const SAMPLE = 200;
/** Testing one picture costs about as much as listing this many. */
const TEST_COST = 6;
/** About how many pictures that pass a search has to find. */
const WANTED = 400;
const [PASSES, FAILS] = [1, 2];

/** A filter on a large catalog. It lists the pictures of a narrow one, and tests candidates against a wide one. */
export class Sieve {
  /** About how many pictures pass. */
  readonly estimate: number;
  /** Whether listing them costs less than the tests that a search would need. */
  readonly isNarrow: boolean;
  readonly #catalog: Catalog;
  readonly #parts: FilterPart[];
  readonly #leading?: FilterPart;
  /** By picture; 0 until it is known. */
  readonly #verdicts: Uint8Array;
  #listed?: number[];
  /** The tests that are left before listing would have been cheaper. */
  #credit: number;

  constructor(catalog: Catalog, filter: PictureFilter) {
    this.#catalog = catalog;
    this.#parts = partsOf(filter);
    const last = catalog.value<number>("SELECT max(id) FROM pictures") ?? 0;
    this.#verdicts = new Uint8Array(last + 1);
    // Steps of the golden ratio spread evenly, and fall in with no pattern of the catalog's.
    const sample = Array.from({ length: SAMPLE }, (_, n) => 1 + Math.floor(((n * 0.618033988749895) % 1) * last));
    const countOf = (parts: FilterPart[]) => (this.#among(sample, parts).length * last) / Math.min(last || 1, SAMPLE);
    this.estimate = this.#parts.length > 0 ? countOf(this.#parts) : last;
    let listed = last;
    for (const part of this.#parts.filter(({ list }) => list)) {
      const count = this.#parts.length > 1 ? countOf([part]) : this.estimate;
      if (count < listed) [listed, this.#leading] = [count, part];
    }
    this.#credit = this.#parts.length > 1 || !this.#leading ? listed : listed / TEST_COST;
    this.isNarrow = this.#credit <= (WANTED * last) / (this.estimate || 1);
  }

  /** The filter as a condition on `pictures`, for a query that stops once it has enough of them. */
  get condition(): Condition {
    return conditionOf(this.#parts, this.isNarrow ? this.#leading : undefined);
  }

  /** All that pass, in ascending order. */
  list(): number[] {
    if (!this.#listed) {
      const { sql, values } = conditionOf(this.#parts, this.#leading);
      this.#listed = this.#catalog.column<number>(`SELECT id FROM pictures WHERE ${sql} ORDER BY id`, ...values);
      for (const picture of this.#listed) this.#verdicts[picture] = PASSES;
    }
    return this.#listed;
  }

  /** Makes `passes` right for these pictures. */
  test(pictures: number[]): void {
    if (this.#listed) return;
    const unknown = pictures.filter((picture) => this.#verdicts[picture] === 0);
    // A wide filter can still leave out all that lies near a query.
    this.#credit -= unknown.length;
    if (this.#credit < 0) this.list();
    else if (unknown.length > 0) {
      for (const picture of unknown) this.#verdicts[picture] = FAILS;
      for (const picture of this.#among(unknown, this.#parts)) this.#verdicts[picture] = PASSES;
    }
  }

  passes(picture: number): boolean {
    return this.#verdicts[picture] === PASSES;
  }

  #among(pictures: number[], parts: FilterPart[]): number[] {
    const [only] = partsOf({ only: pictures });
    const { sql, values } = conditionOf(parts, only);
    return this.#catalog.column(`SELECT id FROM pictures WHERE ${sql}`, ...values);
  }
}

const latest = new WeakMap<Catalog, { key: string; sieve: Sieve }>();

/** The same sieve comes back until the filter or the catalog changes. */
export function sieveOf(catalog: Catalog, filter: PictureFilter): Sieve {
  // Codes change without a new revision.
  const codes = filter.theme && catalog.get("SELECT data_version, total_changes() FROM pragma_data_version");
  const key = JSON.stringify([catalog.revision, filter, codes]);
  const known = latest.get(catalog);
  const sieve = known?.key === key ? known.sieve : new Sieve(catalog, filter);
  latest.set(catalog, { key, sieve });
  return sieve;
}

/** Up to `limit` of the pictures that pass, the newest first and those without a date last. */
export function newestPictures(catalog: Catalog, filter: PictureFilter, limit: number): number[] {
  const { condition, isNarrow } = sieveOf(catalog, filter);
  const select = (from: string, order: string, most: number) =>
    catalog.column<number>(
      `SELECT pictures.id FROM ${from} AND ${condition.sql} ORDER BY ${order} LIMIT ?`,
      ...[...condition.values, Number.isFinite(most) ? most : -1],
    );
  const withFile = "pictures CROSS JOIN files WHERE files.id = pictures.file";
  if (isNarrow) return select(withFile, "files.date DESC, pictures.id", limit);
  const byDate = `files CROSS JOIN contents ON contents.id = files.content CROSS JOIN pictures ON pictures.id = picture
    WHERE files.id = pictures.file AND files.date IS NOT NULL`;
  const dated = select(byDate, "files.date DESC, pictures.id", limit);
  return dated.concat(select(`${withFile} AND files.date IS NULL`, "pictures.id", limit - dated.length));
}
