import { exp, floatSum, sums } from "./lanes";

/**
 * The products of four queries, int16 [4, width], with int8 rows [count, width], each times its row's scale and its
 * query's step. out: float32 [4, count]. count is even, and width a multiple of 8.
 */
export function scan(
  rows: usize,
  scales: usize,
  count: i32,
  width: i32,
  queries: usize,
  steps: usize,
  out: usize,
): void {
  const stride = usize(width) << 1;
  const line = usize(count) << 2;
  for (let at: usize = 0; at < line; at += 8, rows += width) {
    let a0 = i32x4.splat(0);
    let a1 = a0;
    let a2 = a0;
    let a3 = a0;
    let b0 = a0;
    let b1 = a0;
    let b2 = a0;
    let b3 = a0;
    for (let query = queries; query < queries + stride; query += 16, rows += 8) {
      const a = v128.load8x8_s(rows);
      const b = v128.load8x8_s(rows + width);
      let other = v128.load(query);
      a0 = i32x4.add(a0, i32x4.dot_i16x8_s(a, other));
      b0 = i32x4.add(b0, i32x4.dot_i16x8_s(b, other));
      other = v128.load(query + stride);
      a1 = i32x4.add(a1, i32x4.dot_i16x8_s(a, other));
      b1 = i32x4.add(b1, i32x4.dot_i16x8_s(b, other));
      other = v128.load(query + 2 * stride);
      a2 = i32x4.add(a2, i32x4.dot_i16x8_s(a, other));
      b2 = i32x4.add(b2, i32x4.dot_i16x8_s(b, other));
      other = v128.load(query + 3 * stride);
      a3 = i32x4.add(a3, i32x4.dot_i16x8_s(a, other));
      b3 = i32x4.add(b3, i32x4.dot_i16x8_s(b, other));
    }
    const first = f32x4.mul(f32x4.mul(sums(a0, a1, a2, a3), v128.load32_splat(scales + at)), v128.load(steps));
    const second = f32x4.mul(f32x4.mul(sums(b0, b1, b2, b3), v128.load32_splat(scales + at, 4)), v128.load(steps));
    const low = f32x4.shuffle(first, second, 0, 4, 1, 5);
    const high = f32x4.shuffle(first, second, 2, 6, 3, 7);
    v128.store64_lane(out + at, low, 0);
    v128.store64_lane(out + at + line, low, 1);
    v128.store64_lane(out + at + 2 * line, high, 0);
    v128.store64_lane(out + at + 3 * line, high, 1);
  }
}

/** log Σ exp(scale × value) over float32 [count], a multiple of 4. Terms under e⁻¹⁰ of the largest are left out. */
export function logSum(values: usize, count: i32, scale: f32): f32 {
  const end = values + (usize(count) << 2);
  let best = f32x4.splat(-Infinity);
  for (let at = values; at < end; at += 16) best = f32x4.pmax(best, v128.load(at));
  best = f32x4.pmax(best, f32x4.shuffle(best, best, 2, 3, 0, 1));
  best = f32x4.pmax(best, f32x4.shuffle(best, best, 1, 0, 3, 2));
  let lanes = f32x4.splat(0);
  for (let at = values; at < end; at += 16) {
    const logit = f32x4.mul(f32x4.splat(scale), f32x4.sub(v128.load(at), best));
    lanes = f32x4.add(lanes, v128.and(exp(logit), f32x4.gt(logit, f32x4.splat(-10))));
  }
  return scale * f32x4.extract_lane(best, 0) + Mathf.log(floatSum(lanes));
}
