import { BATCH, UNIT } from "../multiplier.ts";
import { AXES, COARSE, type Codebook, FINE, FINE_AXES, ROW_BYTES, upperHalf } from "./codebook.ts";
import { Matcher, Projector } from "./placing.ts";

/** A value's nearest level is looked up by its place among this many, from −4 to 4. */
const CELLS = 1024;

function nearestLevels(levels: Float32Array): Uint8Array {
  return new Uint8Array(CELLS).map((_, cell) => {
    const value = ((cell + 0.5) / CELLS) * 8 - 4;
    return levels.subarray(1).filter((level, below) => value > (level + levels[below]) / 2).length;
  });
}

/** Codes vectors as they are added, up to a given number. */
export class Coder {
  size = 0;
  /** [size, ROW_BYTES] and each row's partition, after `finish`. */
  readonly rows: Buffer;
  readonly partitions: Int32Array;
  readonly #codebook: Codebook;
  readonly #projector: Projector;
  readonly #matcher: Matcher;
  readonly #left = new Float32Array(AXES);
  readonly #fine = nearestLevels(FINE.levels);
  readonly #coarse = nearestLevels(COARSE.levels);
  readonly #totalSpread: number;
  #waiting = 0;

  constructor(codebook: Codebook, capacity: number) {
    this.rows = Buffer.alloc(capacity * ROW_BYTES);
    this.partitions = new Int32Array(capacity);
    this.#codebook = codebook;
    this.#totalSpread = codebook.spreads.reduce((sum, spread) => sum + spread);
    this.#projector = new Projector(codebook);
    this.#matcher = new Matcher(codebook);
  }

  add(id: number, vector: Int8Array | Int16Array): void {
    this.rows.writeUInt32LE(id, this.size++ * ROW_BYTES);
    this.#projector.set(this.#waiting++, vector);
    if (this.#waiting === BATCH) this.finish();
  }

  finish(): void {
    const first = this.size - this.#waiting;
    this.#projector.run(this.#waiting);
    this.partitions.set(this.#matcher.match(this.#projector.places.subarray(0, this.#waiting * AXES)), first);
    for (let at = 0; at < this.#waiting; at++) this.#code(first + at, at);
    this.#waiting = 0;
  }

  #code(row: number, inBatch: number): void {
    const { centroids, spreads } = this.#codebook;
    const { places, squares } = this.#projector;
    const { rows } = this;
    const left = this.#left;
    const centroid = this.partitions[row] * AXES;
    let total = 0;
    for (let axis = 0; axis < AXES; axis++) {
      left[axis] = (places[inBatch * AXES + axis] - centroids[centroid + axis] * (1 / UNIT)) / spreads[axis];
      total += left[axis] * left[axis] * spreads[axis];
    }
    const toCells = CELLS / 8 / (Math.sqrt(total / this.#totalSpread) || 1);
    let whole = 0;
    let kept = 0;
    let byte = 0;
    let used = 0;
    for (let axis = 0, to = row * ROW_BYTES + 8; axis < AXES; axis++) {
      const cell = Math.max(0, Math.min(CELLS - 1, (left[axis] * toCells + CELLS / 2) | 0));
      const isFine = axis < FINE_AXES;
      const level = isFine ? this.#fine[cell] : this.#coarse[cell];
      const weighted = left[axis] * spreads[axis] * spreads[axis];
      whole += weighted * left[axis];
      kept += weighted * (isFine ? FINE.levels[level] : COARSE.levels[level]);
      byte |= level << used;
      used += isFine ? 4 : 2;
      if (used < 8) continue;
      rows[to++] = byte;
      byte = used = 0;
    }
    // At this scale the code's product with the vector itself is right, so near copies aren't underrated.
    rows.writeUInt16LE(upperHalf(kept > 0 ? whole / kept : 0), row * ROW_BYTES + 4);
    rows.writeUInt16LE(upperHalf(squares[inBatch]), row * ROW_BYTES + 6);
  }
}
