import { startKernel } from "../vectors/kernel.ts";
import { sample, seededRandom, shuffle } from "../vectors/random.ts";
import { meanOf, normalised } from "../vectors/vector.ts";
import { SIDE } from "./signature.ts";

// Finds each picture's likeliest copies without trying all pairs: the pictures are sorted by many random keys that
// copies tend to share, and each is compared with the few beside it.

/** What the model and the pixels say of a picture. One that came as a ready vector has no signature. */
export interface Looks {
  vector: Int8Array;
  signature?: Uint8Array;
}

interface NearbyKernel {
  compare(codes: number, order: number, count: number, window: number, nearest: number, kept: number): void;
}

/** Bytes; see kernels/nearby.ts. */
const CODE = { vector: 96, whole: 112 };
/** A letter names the largest of 32 parts of the vector, with its sign (cross-polytope hashing, Andoni et al. 2015). */
const LETTERS = 48;
const LETTER_PARTS = 32;
/** Keys from the vector find crops, and keys from the signature find copies whose loss of quality misleads the model. */
const ROUNDS = { vector: 60, signature: 4 };
const WINDOW = 24;
const KEPT = 8;
/** In bits of 768. Unrelated pictures differ in half of them. */
const FURTHEST = 320;

const WAVES = 12;
const COSINES = Float32Array.from({ length: WAVES * SIDE }, (_, at) =>
  Math.cos((Math.PI * Math.floor(at / SIDE) * ((at % SIDE) + 0.5)) / SIDE),
);

/** The lowest frequencies of each row of [rows, SIDE], turned: [WAVES, rows]. */
function lowWaves(values: ArrayLike<number>, rows: number): Float32Array {
  const waves = new Float32Array(WAVES * rows);
  for (let wave = 0; wave < WAVES; wave++) {
    for (let row = 0; row < rows; row++) {
      let sum = 0;
      for (let i = 0; i < SIDE; i++) sum += COSINES[wave * SIDE + i] * values[row * SIDE + i];
      waves[wave * rows + row] = sum;
    }
  }
  return waves;
}

function putSigns(bytes: Uint8Array, values: Float32Array): void {
  for (let bit = 0; bit < bytes.length * 8; bit++) bytes[bit >> 3] |= Number(values[bit] > 0) << (bit & 7);
}

/** Gives a vector's difference from the usual one, each part in units of its usual size. */
function standardiser(some: Int8Array[]) {
  const units = some.map(normalised);
  // Among a handful of pictures the mean is no usual picture, and copies would point away from each other.
  const trust = units.length / (units.length + 20);
  const mean = meanOf(units).map((part) => part * trust);
  const squares = meanOf(units.map((unit) => unit.map((part, i) => (part - mean[i]) ** 2)));
  const scales = squares.map((square) => 1 / Math.sqrt(square + 1e-4));
  const standardised = (vector: Int8Array) => {
    const unit = normalised(vector);
    for (let i = 0; i < unit.length; i++) unit[i] = (unit[i] - mean[i]) * scales[i];
    return unit;
  };
  return { standardised, variance: squares.reduce((sum, square) => sum + square) };
}

/** The most bits in which two vectors with this cosine differ, with room for those that lie close to the mean. */
function bitsApart(cosine: number, variance: number): number {
  const angle = Math.acos(Math.max(-1, 1 - (1 - cosine) / variance));
  return Math.min(FURTHEST, Math.ceil((1.5 * 8 * CODE.vector * angle) / Math.PI) + 20);
}

/**
 * For each of `count` pictures, a few others that may be copies of it, the likeliest first. For a picture without a
 * signature, those are only wanted from a cosine of `sure` up.
 */
export function findCandidates(
  count: number,
  looksOf: (row: number) => Looks,
  sure: number,
  onStep: (share: number) => void = () => {},
): (row: number) => number[] {
  const random = seededRandom(1);
  const { exports, arrays } = startKernel("nearby", {
    codes: [Uint8Array, count * CODE.whole],
    order: [Uint32Array, count * 2],
    nearest: [Int32Array, count * KEPT * 2],
  });
  const { codes, order, nearest } = arrays;
  const spaced = Array.from({ length: Math.min(count, 2_000) }, (_, i) => Math.floor(i * Math.max(1, count / 2_000)));
  const { standardised, variance } = standardiser(spaced.map((row) => looksOf(row).vector));
  const width = CODE.vector * 8;
  const parts = [0, 1].flatMap(() => shuffle([...Array(width).keys()], random));
  const letters = new Uint8Array(LETTERS * count);
  const furthest = new Uint16Array(count).fill(bitsApart(sure, variance));
  for (let row = 0; row < count; row++) {
    const { vector, signature } = looksOf(row);
    if (signature) furthest[row] = FURTHEST;
    nearest.fill(furthest[row], row * KEPT * 2, (row + 1) * KEPT * 2);
    const values = standardised(vector);
    const code = codes.subarray(row * CODE.whole, (row + 1) * CODE.whole);
    putSigns(code.subarray(0, CODE.vector), values);
    putSigns(code.subarray(CODE.vector), signature ? lowWaves(lowWaves(signature, SIDE), WAVES) : values);
    for (let letter = 0; letter < LETTERS; letter++) {
      let largest = 0;
      for (let i = 0; i < LETTER_PARTS; i++) {
        const value = values[parts[letter * LETTER_PARTS + i]];
        if (Math.abs(value) <= largest) continue;
        largest = Math.abs(value);
        letters[letter * count + row] = 2 * i + Number(value > 0);
      }
    }
    if (row % 1_000 === 0) onStep(row / count / 2);
  }

  const rounds = ROUNDS.vector + ROUNDS.signature;
  for (let round = 0; round < rounds; round++) {
    const chosen = shuffle(sample([...Array(LETTERS).keys()], 5, random), random);
    for (let row = 0; row < count; row++) {
      let key = 0;
      if (round >= ROUNDS.signature) for (const letter of chosen) key = (key << 6) | letters[letter * count + row];
      else for (let i = 0; i < 4; i++) key = (key << 8) | codes[row * CODE.whole + CODE.vector + 4 * round + i];
      order[2 * row] = row;
      order[2 * row + 1] = key;
    }
    new BigUint64Array(order.buffer, order.byteOffset, count).sort();
    (exports as NearbyKernel).compare(codes.byteOffset, order.byteOffset, count, WINDOW, nearest.byteOffset, KEPT);
    onStep(0.5 + round / rounds / 2);
  }
  return (row) => {
    const list = nearest.subarray(row * KEPT * 2, (row + 1) * KEPT * 2);
    return [...list].filter((_, at) => at % 2 === 1 && list[at - 1] < furthest[row]);
  };
}
