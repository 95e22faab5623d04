// A unit vector x is coded as the partition whose centroid c lies nearest, and what is left over:
//   z = axes × (x − mean)      z ≈ c + scale × spreads × levels[code]
// A coded row is ROW_BYTES long: its id as uint32; `scale` and |x − mean|², each as the upper half of a float32; and
// the code, with four bits for each of the first FINE_AXES axes and two for the rest, lowest bits first.

export const AXES = 320;
export const FINE_AXES = 64;
export const CODE_BYTES = FINE_AXES / 2 + (AXES - FINE_AXES) / 4;
export const ROW_BYTES = 8 + CODE_BYTES;

const mirrored = (levels: number[]) => Float32Array.from([...levels.map((level) => -level).reverse(), ...levels]);

/** Lloyd and Max's levels for a standard normal, and the share of its variance that each set misses. */
export const FINE = {
  levels: mirrored([0.1284, 0.3881, 0.6568, 0.9424, 1.2562, 1.618, 2.069, 2.7326]),
  distortion: 0.0095,
};
export const COARSE = { levels: mirrored([0.4528, 1.5104]), distortion: 0.1175 };

/** Its int16 arrays count in `UNIT`s. */
export interface Codebook {
  mean: Float32Array;
  /** The principal components, [AXES, width]; zeros where the vectors span fewer. */
  axes: Int16Array;
  /** What they leave of some vectors, [some, width], which shows how much of a query they miss. */
  remainders: Int16Array;
  /** What the leading axes are multiplied by before a vector is matched with a centroid. */
  weights: Float32Array;
  /** [partitions, AXES]. */
  centroids: Int16Array;
  /** The standard deviation about the centroids, along each axis. */
  spreads: Float32Array;
}

export const partitionsOf = ({ centroids }: Codebook): number => centroids.length / AXES;

const float = new Float32Array(1);
const bits = new Uint32Array(float.buffer);

export function upperHalf(value: number): number {
  float[0] = value;
  return (bits[0] + 0x8000) >>> 16;
}

function fromUpperHalf(half: number): number {
  bits[0] = half << 16;
  return float[0];
}

/** What a search needs to know of a partition before it reads it. */
export interface Extent {
  /** How far its rows lie from the centroid, in `spreads`, the far ones counting most. */
  reach: number;
  /** Their mean square distance from the mean. */
  square: number;
}

export function extentOf(rows: Uint8Array): Extent {
  const halves = new Uint16Array(rows.buffer, rows.byteOffset, rows.length / 2);
  let [powers, squares] = [0, 0];
  for (let at = 0; at < halves.length; at += ROW_BYTES / 2) {
    powers += (fromUpperHalf(halves[at + 2]) ** 2) ** 2;
    squares += fromUpperHalf(halves[at + 3]);
  }
  const count = rows.length / ROW_BYTES || 1;
  return { reach: (powers / count) ** 0.25, square: squares / count };
}
