// A direction in ten bits a number. An embedding has a few numbers twenty times the size of the rest, which in int8
// leave the rest three or four bits. Here the step suits the rest, and the few get six more bits. The bytes are:
//   width      each number's bits 2 to 9, as int8
//   width / 4  its bits 0 and 1; number 64 b + 8 s + l has the pair s of the uint16 8 b + l
//   2 × 16     uint16 for the outliers: a position in the low ten bits, and above them what to add there
//   1          zero, which gives the form a length that no int8 embedding has
import { argumentError } from "../errors.ts";
import { startKernel } from "./kernel.ts";
import { topPositions } from "./top.ts";

interface PackedKernel {
  unpack(packed: number, width: number, outliers: number, out: number): void;
  narrow(values: number, width: number, out: number): void;
}

const OUTLIERS = 16;
const EXTRA = 2 * OUTLIERS + 1;
const WIDEST = 1024;
/** So many steps are tried, each this share coarser than the finest, to suit so many of a viewpoint's numbers. */
const [TRIES, COARSER, HEAVY] = [32, 0.00125, 6];

export const isPacked = (data: Uint8Array): boolean => data.length % 80 === EXTRA;

const largest = new Float32Array(OUTLIERS + 1);

/** The size of the unit: what brings all but the outliers within ten bits, and those within sixteen. */
function stepOf(vector: Float32Array): number {
  largest.fill(0);
  for (let i = 0; i < vector.length; i++) {
    const size = Math.abs(vector[i]);
    if (size <= largest[OUTLIERS]) continue;
    let at = OUTLIERS;
    for (; at > 0 && largest[at - 1] < size; at--) largest[at] = largest[at - 1];
    largest[at] = size;
  }
  return Math.max(largest[OUTLIERS] / 511, largest[0] / 32_000) || 1;
}

const heavyPlaces = new WeakMap<Float32Array, number[]>();

/** Of the scales just under `finest`, the one at which the numbers that weigh most in `viewpoint` round best. */
function scaleFor(vector: Float32Array, viewpoint: Float32Array, finest: number): number {
  const places = heavyPlaces.get(viewpoint) ?? topPositions(viewpoint.map(Math.abs), HEAVY);
  heavyPlaces.set(viewpoint, places);
  let [best, least] = [finest, Infinity];
  for (let attempt = 0; attempt < TRIES; attempt++) {
    const scale = finest * (1 - attempt * COARSER);
    let sum = 0;
    let squares = 0;
    for (const at of places) {
      const error = viewpoint[at] * (Math.floor(vector[at] * scale + 0.5) - vector[at] * scale);
      sum += error;
      squares += error * error;
    }
    // Queries are only near the viewpoint, so errors that cancel along it still count a little.
    const cost = sum * sum + squares / 10;
    if (cost < least) [best, least] = [scale, cost];
  }
  return best;
}

/** `viewpoint` is a vector that many queries lie close to, and whose length is mostly in a few numbers. */
export function pack(vector: Float32Array, viewpoint: Float32Array): Uint8Array {
  const width = vector.length;
  if (width % 64 !== 0 || width > WIDEST) throw argumentError("a vector", `a multiple of 64 up to ${WIDEST}`, width);
  const data = Buffer.allocUnsafe(1.25 * width + EXTRA).fill(0, width);
  const scale = scaleFor(vector, viewpoint, 1 / stepOf(vector));
  let outliers = 1.25 * width;
  for (let i = 0; i < width; i++) {
    const value = Math.floor(vector[i] * scale + 0.5);
    if (Math.abs(value) > 511) outliers = data.writeUInt16LE(((value + 512) & 0xfc00) | i, outliers);
    data[i] = value >> 2;
    data[width + ((i >> 6) << 4) + ((i & 7) << 1) + ((i >> 5) & 1)] |= (value & 3) << ((i >> 2) & 6);
  }
  return data;
}

function startUnpacking() {
  const { exports, arrays } = startKernel("packed", {
    packed: [Uint8Array, 2 * WIDEST],
    values: [Int16Array, WIDEST],
    bytes: [Int8Array, WIDEST],
  });
  return { kernel: exports as PackedKernel, ...arrays };
}

let unpacking: ReturnType<typeof startUnpacking> | undefined;

function load(data: Uint8Array) {
  unpacking ??= startUnpacking();
  const width = (data.length - EXTRA) / 1.25;
  unpacking.packed.set(data);
  unpacking.kernel.unpack(unpacking.packed.byteOffset, width, OUTLIERS, unpacking.values.byteOffset);
  return { unpacking, width };
}

/** The numbers, in an array that the next call here overwrites. */
export function unpacked(data: Uint8Array): Int16Array {
  const { unpacking, width } = load(data);
  return unpacking.values.subarray(0, width);
}

/** The direction as `quantised` gives it. */
export function narrowed(data: Uint8Array): Int8Array {
  const { unpacking, width } = load(data);
  unpacking.kernel.narrow(unpacking.values.byteOffset, width, unpacking.bytes.byteOffset);
  return unpacking.bytes.slice(0, width);
}
