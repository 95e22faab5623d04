import { sum, sums } from "./gram/lanes";

export { factor, likeness } from "./gram/ridge";
export { logSum, scan } from "./gram/words";

/** Widens `count` int8 rows to int16, and notes each one's length as float32. width is a multiple of 8. */
export function widen(bytes: usize, count: i32, width: i32, rows: usize, lengths: usize): void {
  for (let row = 0; row < count; row++) {
    let squares = i32x4.splat(0);
    for (const end = bytes + width; bytes < end; bytes += 8, rows += 16) {
      const values = v128.load8x8_s(bytes);
      v128.store(rows, values);
      squares = i32x4.add(squares, i32x4.dot_i16x8_s(values, values));
    }
    store<f32>(lengths + (row << 2), sqrt<f32>(sum(squares)));
  }
}

/**
 * out = lefts × rightsᵀ, in blocks of 2 × 4. Where both are the same rows, only blocks that touch the lower triangle.
 * lefts: int16 [rows, width]; rights: int16 [columns, width]; out: float32 [rows, columns]; all sizes multiples of 4.
 */
export function gram(lefts: usize, rows: i32, rights: usize, columns: i32, width: i32, out: usize): void {
  const stride = width << 1;
  for (let i = 0; i < rows; i += 2) {
    for (let j = 0; j < (lefts === rights ? i + 1 : columns); j += 4) {
      let a0 = i32x4.splat(0);
      let a1 = a0;
      let a2 = a0;
      let a3 = a0;
      let b0 = a0;
      let b1 = a0;
      let b2 = a0;
      let b3 = a0;
      let left = lefts + i * stride;
      let right = rights + j * stride;
      for (const end = left + stride; left < end; left += 16, right += 16) {
        const a = v128.load(left);
        const b = v128.load(left + stride);
        let other = v128.load(right);
        a0 = i32x4.add(a0, i32x4.dot_i16x8_s(a, other));
        b0 = i32x4.add(b0, i32x4.dot_i16x8_s(b, other));
        other = v128.load(right + stride);
        a1 = i32x4.add(a1, i32x4.dot_i16x8_s(a, other));
        b1 = i32x4.add(b1, i32x4.dot_i16x8_s(b, other));
        other = v128.load(right + 2 * stride);
        a2 = i32x4.add(a2, i32x4.dot_i16x8_s(a, other));
        b2 = i32x4.add(b2, i32x4.dot_i16x8_s(b, other));
        other = v128.load(right + 3 * stride);
        a3 = i32x4.add(a3, i32x4.dot_i16x8_s(a, other));
        b3 = i32x4.add(b3, i32x4.dot_i16x8_s(b, other));
      }
      const top = out + ((i * columns + j) << 2);
      v128.store(top, sums(a0, a1, a2, a3));
      v128.store(top + (columns << 2), sums(b0, b1, b2, b3));
    }
  }
}

/** out += Σ weights[r] × rows[r]. rows: int16 [count, width]; weights: float32 [count]; out: float32 [width]. */
export function blend(rows: usize, count: i32, width: i32, weights: usize, out: usize): void {
  for (let row = 0; row < count; row++) {
    const weight = v128.load32_splat(weights + (row << 2));
    for (let at = out; at < out + (width << 2); at += 16, rows += 8) {
      v128.store(at, f32x4.add(v128.load(at), f32x4.mul(weight, f32x4.convert_i32x4_s(v128.load16x4_s(rows)))));
    }
  }
}
