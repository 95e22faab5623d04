export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** A copy of length 1. A vector of zeros stays zeros. This also turns a stored int8 vector back into floats. */
export function normalised(vector: ArrayLike<number>): Float32Array {
  const scale = 1 / (Math.sqrt(dot(vector, vector)) || 1);
  const unit = new Float32Array(vector.length);
  for (let i = 0; i < unit.length; i++) unit[i] = vector[i] * scale;
  return unit;
}

/** target += weight × vector, in place. */
export function addScaled<Target extends Float32Array | Float64Array>(
  target: Target,
  vector: ArrayLike<number>,
  weight: number,
): Target {
  for (let i = 0; i < target.length; i++) target[i] += weight * vector[i];
  return target;
}

/** The mean of one or more vectors. */
export function meanOf(vectors: readonly ArrayLike<number>[]): Float32Array {
  const mean = new Float64Array(vectors[0].length);
  for (const vector of vectors) addScaled(mean, vector, 1 / vectors.length);
  return Float32Array.from(mean);
}

export function largestMagnitude(vector: ArrayLike<number>): number {
  let largest = 0;
  for (let i = 0; i < vector.length; i++) largest = Math.max(largest, Math.abs(vector[i]));
  return largest;
}

/** The vector's direction as int8, its largest part at ±127. Only directions are compared, so no scale is kept. */
export function quantised(vector: ArrayLike<number>): Int8Array {
  const scale = 127 / (largestMagnitude(vector) || 1);
  const bytes = new Int8Array(vector.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = Math.round(vector[i] * scale);
  return bytes;
}

/** target = scale × vector, rounded. */
export function roundInto(target: Int16Array, vector: ArrayLike<number>, scale: number): void {
  for (let i = 0; i < vector.length; i++) target[i] = Math.floor(vector[i] * scale + 0.5);
}

/** Writes a vector into `unit` at length 1. Apart from `normalised`, so that V8 compiles it for integers alone. */
export function normalise(vector: Int8Array | Int16Array, unit: Float32Array): void {
  unit.set(vector);
  let square = 0;
  for (let i = 0; i < unit.length; i++) square += unit[i] * unit[i];
  for (let i = 0, scale = 1 / (Math.sqrt(square) || 1); i < unit.length; i++) unit[i] *= scale;
}
