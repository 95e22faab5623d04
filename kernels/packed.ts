// The finer stored form of a vector; src/vectors/packed.ts describes it.

/** Writes a packed vector of `width` numbers, a multiple of 64, as int16. */
export function unpack(packed: usize, width: i32, outliers: i32, out: usize): void {
  const three = i16x8.splat(3);
  let lows = packed + width;
  let to = out;
  for (let highs = packed; highs < packed + width; lows += 16) {
    let bits = v128.load(lows);
    for (const end = highs + 64; highs < end; highs += 8, to += 16) {
      v128.store(to, v128.or(i16x8.shl(v128.load8x8_s(highs), 2), v128.and(bits, three)));
      bits = i16x8.shr_u(bits, 2);
    }
  }
  for (const end = lows + (outliers << 1); lows < end; lows += 2) {
    const outlier = i32(load<u16>(lows));
    const at = out + ((outlier & 1023) << 1);
    store<i16>(at, load<i16>(at) + (outlier & ~1023));
  }
}

/** Scales `width` int16 numbers to int8, the largest to ±127. width is a multiple of 16. */
export function narrow(values: usize, width: i32, out: usize): void {
  const end = values + (width << 1);
  let most = i16x8.splat(1);
  for (let at = values; at < end; at += 16) most = i16x8.max_s(most, i16x8.abs(v128.load(at)));
  most = i16x8.max_s(most, i32x4.shuffle(most, most, 2, 3, 0, 1));
  most = i16x8.max_s(most, i32x4.shuffle(most, most, 1, 0, 3, 2));
  const scale = f32x4.splat(f32(127) / f32(max(i16x8.extract_lane_s(most, 0), i16x8.extract_lane_s(most, 1))));
  for (; values < end; values += 32, out += 16) {
    v128.store(out, i8x16.narrow_i16x8_s(scaled(values, scale), scaled(values + 16, scale)));
  }
}

function scaled(values: usize, scale: v128): v128 {
  // Adding 1.5 × 2²³ rounds a float32, and leaves the whole number in its low bits.
  const magic = f32x4.splat(12582912);
  const low = f32x4.add(f32x4.mul(f32x4.convert_i32x4_s(v128.load16x4_s(values)), scale), magic);
  const high = f32x4.add(f32x4.mul(f32x4.convert_i32x4_s(v128.load16x4_s(values, 8)), scale), magic);
  return i16x8.narrow_i32x4_s(i32x4.sub(low, magic), i32x4.sub(high, magic));
}
