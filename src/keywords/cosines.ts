import { startKernel } from "../vectors/kernel.ts";
import { dot, quantised } from "../vectors/vector.ts";

interface GramKernel {
  widen(bytes: number, count: number, width: number, rows: number, lengths: number): void;
  gram(lefts: number, rows: number, rights: number, columns: number, width: number, out: number): void;
  blend(rows: number, count: number, width: number, weights: number, out: number): void;
  likeness(
    matrix: number,
    size: number,
    span: number,
    factors: number,
    sharpness: number,
    bonus: number,
    cosines: number,
  ): void;
  factor(matrix: number, size: number, span: number, ridge: number, column: number): void;
}

export const padded = (count: number, step: number) => Math.ceil(count / step) * step;

function startWorkspace(width: number, capacity: number) {
  const stride = padded(width, 8);
  const { exports, arrays } = startKernel("gram", {
    bytes: [Int8Array, capacity * stride],
    wide: [Int16Array, capacity * stride],
    lengths: [Float32Array, capacity],
    factors: [Float32Array, 4 * capacity],
    out: [Float32Array, Math.max(capacity ** 2, stride)],
  });
  return { kernel: exports as GramKernel, width, stride, capacity, ...arrays };
}

let workspace: ReturnType<typeof startWorkspace> | undefined;

/** Puts rows, and from the next multiple of 4 on columns, where the kernel can reach them. */
export function load(rows: readonly Int8Array[], columns: readonly Int8Array[] = []) {
  const first = padded(rows.length, 4);
  const count = first + padded(columns.length, 4);
  if (workspace?.width !== rows[0].length || workspace.capacity < count)
    workspace = startWorkspace(rows[0].length, 2 * count);
  const { kernel, stride, bytes, wide, lengths } = workspace;
  for (let i = 0; i < rows.length; i++) bytes.set(rows[i], i * stride);
  for (let j = 0; j < columns.length; j++) bytes.set(columns[j], (first + j) * stride);
  kernel.widen(bytes.byteOffset, count, stride, wide.byteOffset, lengths.byteOffset);
  return workspace;
}

/**
 * The cosine of every row with every column, as [rows, columns]; without columns, of the rows with each other.
 * A vector of zeros has cosine 0 with everything.
 */
export function cosines(rows: readonly Int8Array[], columns?: readonly Int8Array[]): Float32Array {
  const count = (columns ?? rows).length;
  const result = new Float32Array(rows.length * count);
  if (result.length === 0) return result;
  const { kernel, stride, wide, lengths, out } = load(rows, columns);
  const [height, span] = [padded(rows.length, 4), padded(count, 4)];
  const first = columns ? height : 0;
  kernel.gram(wide.byteOffset, height, wide.byteOffset + 2 * first * stride, span, stride, out.byteOffset);
  for (let i = 0; i < rows.length; i++) {
    for (let j = 0; j < (columns ? count : i + 1); j++) {
      const cosine = out[i * span + j] / (lengths[i] * lengths[first + j] || 1);
      result[i * count + j] = cosine;
      if (!columns) result[j * count + i] = cosine;
    }
  }
  return result;
}

/** Rows that go through the kernel at a time, so that its memory stays small. */
const BLEND_ROWS = 256;

/** The sum of one or more rows' unit vectors, each times its weight. */
export function blend(rows: readonly Int8Array[], weightOf: (row: number) => number): Float32Array {
  const sum = new Float32Array(rows[0].length);
  for (let first = 0; first < rows.length; first += BLEND_ROWS) {
    const part = rows.slice(first, first + BLEND_ROWS);
    const { kernel, stride, wide, lengths, out } = load(part);
    for (let i = 0; i < part.length; i++) lengths[i] = weightOf(first + i) / (lengths[i] || 1);
    out.set(sum);
    kernel.blend(wide.byteOffset, part.length, stride, lengths.byteOffset, out.byteOffset);
    sum.set(out.subarray(0, sum.length));
  }
  return sum;
}

/** A vector in the form that the kernel takes. */
export interface Arrow {
  direction: Int8Array;
  length: number;
}

export function arrowOf(vector: Float32Array): Arrow {
  return { direction: quantised(vector), length: Math.sqrt(dot(vector, vector)) };
}

/** The mean of a collection's unit vectors. */
export interface Centre extends Arrow {
  mean: Float32Array;
}

export function centreAt(mean: Float32Array): Centre {
  return { mean, ...arrowOf(mean) };
}
