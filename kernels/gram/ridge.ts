import { exp, floatSum } from "./lanes";

// Both work in place on the lower triangle of a float32 matrix [size, span], span being a multiple of 4.

/**
 * Turns the products of rows into exp(sharpness × (cos − 1)), plus `bonus` where two rows are of one group. The cosine
 * is that of the unit vectors less a mean m: (a·b × units[a] × units[b] − offsets[a] − offsets[b]) × scales[a] × scales[b].
 * `factors` is [units, offsets, scales, groups], each float32 [span]. The last row's cosines go to `cosines`.
 */
export function likeness(
  matrix: usize,
  size: i32,
  span: i32,
  factors: usize,
  sharpness: f32,
  bonus: f32,
  cosines: usize,
): void {
  const stride = usize(span) << 2;
  const offsets = factors + stride;
  const scales = offsets + stride;
  const groups = scales + stride;
  for (let i: usize = 0; i < usize(size) << 2; i += 4, matrix += stride) {
    const unit = v128.load32_splat(factors + i);
    const offset = v128.load32_splat(offsets + i);
    const scale = v128.load32_splat(scales + i);
    const group = v128.load32_splat(groups + i);
    for (let j: usize = 0; j <= i; j += 16) {
      const plain = f32x4.mul(f32x4.mul(v128.load(matrix + j), unit), v128.load(factors + j));
      const centred = f32x4.sub(f32x4.sub(plain, offset), v128.load(offsets + j));
      const cosine = f32x4.mul(f32x4.mul(centred, scale), v128.load(scales + j));
      const bounded = f32x4.pmax(f32x4.splat(-4), f32x4.pmin(f32x4.splat(4), cosine));
      const look = exp(f32x4.mul(f32x4.splat(sharpness), f32x4.sub(bounded, f32x4.splat(1))));
      const shared = v128.and(f32x4.splat(bonus), f32x4.eq(group, v128.load(groups + j)));
      v128.store(cosines + j, cosine);
      v128.store(matrix + j, f32x4.add(look, shared));
    }
  }
}

/**
 * Replaces the matrix by L, with L Lᵀ = matrix + ridge × I. `column` is room for [span] numbers.
 * A pivot that rounding has pushed to zero or below is raised to a tiny one.
 */
export function factor(matrix: usize, size: i32, span: i32, ridge: f32, column: usize): void {
  const stride = usize(span) << 2;
  const end = matrix + usize(size) * stride;
  memory.fill(column, 0, stride);
  for (let j: usize = 0, own = matrix; own < end; j += 4, own += stride) {
    // Row j up to the diagonal, with zeros after it, so that products can run on to a multiple of 4.
    memory.copy(column, own, j);
    let inverse: f32 = 0;
    for (let row = own; row < end; row += stride) {
      let lanes = f32x4.splat(0);
      for (let k: usize = 0; k < j; k += 16) {
        lanes = f32x4.add(lanes, f32x4.mul(v128.load(row + k), v128.load(column + k)));
      }
      const rest = load<f32>(row + j) - floatSum(lanes);
      if (row === own) inverse = 1 / sqrt<f32>(max<f32>(rest + ridge, 1e-6));
      store<f32>(row + j, row === own ? 1 / inverse : rest * inverse);
    }
  }
}
