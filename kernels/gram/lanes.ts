export function sum(lanes: v128): f32 {
  const halves = i32x4.add(lanes, i32x4.shuffle(lanes, lanes, 2, 3, 0, 1));
  return f32(i32x4.extract_lane(halves, 0) + i32x4.extract_lane(halves, 1));
}

/** The sum of each of four vectors' int32 lanes, as float32. */
export function sums(a: v128, b: v128, c: v128, d: v128): v128 {
  const ab = i32x4.add(i32x4.shuffle(a, b, 0, 4, 1, 5), i32x4.shuffle(a, b, 2, 6, 3, 7));
  const cd = i32x4.add(i32x4.shuffle(c, d, 0, 4, 1, 5), i32x4.shuffle(c, d, 2, 6, 3, 7));
  return f32x4.convert_i32x4_s(i32x4.add(i32x4.shuffle(ab, cd, 0, 1, 4, 5), i32x4.shuffle(ab, cd, 2, 3, 6, 7)));
}

export function floatSum(lanes: v128): f32 {
  const halves = f32x4.add(lanes, f32x4.shuffle(lanes, lanes, 2, 3, 0, 1));
  return f32x4.extract_lane(halves, 0) + f32x4.extract_lane(halves, 1);
}

/** eˣ in each lane, for x from −80 to 80, to about seven digits: 2ⁿ times a Taylor series of the rest. */
export function exp(x: v128): v128 {
  const whole = f32x4.nearest(f32x4.mul(x, f32x4.splat(f32(Math.LOG2E))));
  const rest = f32x4.sub(x, f32x4.mul(whole, f32x4.splat(f32(Math.LN2))));
  let series = f32x4.add(f32x4.splat(1.0 / 120), f32x4.mul(rest, f32x4.splat(1.0 / 720)));
  series = f32x4.add(f32x4.splat(1.0 / 24), f32x4.mul(rest, series));
  series = f32x4.add(f32x4.splat(1.0 / 6), f32x4.mul(rest, series));
  series = f32x4.add(f32x4.splat(1.0 / 2), f32x4.mul(rest, series));
  series = f32x4.add(f32x4.splat(1), f32x4.mul(rest, series));
  series = f32x4.add(f32x4.splat(1), f32x4.mul(rest, series));
  return i32x4.add(series, i32x4.shl(i32x4.trunc_sat_f32x4_s(whole), 23));
}
