import { startKernel } from "../kernel.ts";
import { AXES, COARSE, CODE_BYTES, FINE, FINE_AXES, ROW_BYTES } from "./codebook.ts";

interface ScanKernel {
  interleave(rows: number, count: number, blocks: number): void;
  scan(
    blocks: number,
    count: number,
    tables: number,
    step: number,
    base: number,
    centred: boolean,
    shift: number,
    floor: number,
    ids: number,
    estimates: number,
  ): number;
}

/** Where coded rows are kept. */
export interface Partitions {
  /** How many rows each has. */
  sizes: Uint32Array;
  /** Fills `rows` with all of a partition's. */
  read(partition: number, rows: Uint8Array): void;
}

/** Partitions stay in memory once read, until they fill this many bytes; then all are dropped. */
const MOST_HELD = 700 * 1024 * 1024;
/** A scan may start while no more than this many rows have been found. */
export const MOST_FOUND = 1 << 16;

const blockBytes = (rows: number) => Math.ceil(rows / 16) * 16 * ROW_BYTES;

/** Estimates a query's products with the rows of partitions, which it reads as they are needed. */
export class Scanner {
  /** What the scans have found since `found` was last set to 0. */
  found = 0;
  readonly ids: Int32Array;
  readonly estimates: Float32Array;
  readonly #source: Partitions;
  readonly #kernel: ScanKernel;
  readonly #rows: Uint8Array;
  readonly #blocks: Uint8Array;
  readonly #tables: Uint8Array;
  /** Each partition's address, or 0. */
  readonly #held: Uint32Array;
  #used = 0;
  #step = 0;

  constructor(source: Partitions) {
    const largest = source.sizes.reduce((most, size) => Math.max(most, size), 0);
    const all = source.sizes.reduce((sum, size) => sum + blockBytes(size), 0);
    const { exports, arrays } = startKernel("partitions", {
      tables: [Uint8Array, 2 * CODE_BYTES * 16],
      ids: [Int32Array, MOST_FOUND + largest],
      estimates: [Float32Array, MOST_FOUND + largest],
      rows: [Uint8Array, largest * ROW_BYTES],
      blocks: [Uint8Array, Math.max(blockBytes(largest), Math.min(all, MOST_HELD))],
    });
    this.#source = source;
    this.#kernel = exports as ScanKernel;
    this.#held = new Uint32Array(source.sizes.length);
    ({
      ids: this.ids,
      estimates: this.estimates,
      rows: this.#rows,
      blocks: this.#blocks,
      tables: this.#tables,
    } = arrays);
  }

  /** Takes the next query, as its product with one spread along each axis. Returns the variance that its codes miss. */
  aim(weights: Float32Array): number {
    let largest = 0;
    let missed = 0;
    for (let axis = 0; axis < AXES; axis++) {
      const isFine = axis < FINE_AXES;
      const size = Math.abs(weights[axis]);
      largest = Math.max(
        largest,
        isFine ? size * FINE.levels[15] : (size + Math.abs(weights[axis ^ 1])) * COARSE.levels[3],
      );
      missed += size * size * (isFine ? FINE : COARSE).distortion;
    }
    this.#step = largest / 63;
    const [tables, scale] = [this.#tables, 1 / (this.#step || 1)];
    const [fine, coarse] = [FINE.levels, COARSE.levels];
    let to = 0;
    for (let axis = 0; axis < FINE_AXES; axis++) {
      for (let code = 0; code < 16; code++) tables[to++] = weights[axis] * scale * fine[code] + 63.5;
    }
    for (let axis = FINE_AXES; axis < AXES; axis += 2) {
      for (let code = 0; code < 16; code++) {
        tables[to++] = (weights[axis] * coarse[code & 3] + weights[axis + 1] * coarse[code >> 2]) * scale + 63.5;
      }
    }
    return missed + (2 * CODE_BYTES * this.#step ** 2) / 12;
  }

  /**
   * Finds those of a partition's first `count` rows whose estimate is above `floor`: `base` plus the product with what
   * the centroid leaves, and with a `shift`, over the root of the row's square distance from the mean plus that.
   */
  scan(partition: number, count: number, base: number, shift: number | undefined, floor: number): void {
    this.found += this.#kernel.scan(
      this.#held[partition] || this.#load(partition),
      count,
      this.#tables.byteOffset,
      this.#step,
      base,
      shift !== undefined,
      shift ?? 0,
      floor,
      this.ids.byteOffset + 4 * this.found,
      this.estimates.byteOffset + 4 * this.found,
    );
  }

  #load(partition: number): number {
    const size = this.#source.sizes[partition];
    if (this.#used + blockBytes(size) > this.#blocks.length) {
      this.#held.fill(0);
      this.#used = 0;
    }
    this.#source.read(partition, this.#rows.subarray(0, size * ROW_BYTES));
    const address = this.#blocks.byteOffset + this.#used;
    this.#kernel.interleave(this.#rows.byteOffset, size, address);
    this.#used += blockBytes(size);
    this.#held[partition] = address;
    return address;
  }
}
