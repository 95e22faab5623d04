function sum(lanes: v128): i32 {
  return (
    i32x4.extract_lane(lanes, 0) +
    i32x4.extract_lane(lanes, 1) +
    i32x4.extract_lane(lanes, 2) +
    i32x4.extract_lane(lanes, 3)
  );
}

/**
 * out[r] = step × scales[r] × (rows[r] · query). rows: int16 [count, width]; query: int16 [width]; width is a multiple
 * of 32.
 */
export function dots(rows: usize, scales: usize, count: i32, width: i32, query: usize, step: f32, out: usize): void {
  for (let r = 0; r < count; r++) {
    let even = i32x4.splat(0);
    let odd = i32x4.splat(0);
    let q = query;
    for (const end = rows + (width << 1); rows < end; rows += 64, q += 64) {
      even = i32x4.add(even, i32x4.add(product(rows, q), product(rows + 16, q + 16)));
      odd = i32x4.add(odd, i32x4.add(product(rows + 32, q + 32), product(rows + 48, q + 48)));
    }
    store<f32>(out + (r << 2), f32(sum(i32x4.add(even, odd))) * step * load<f32>(scales + (r << 2)));
  }
}

function product(a: usize, b: usize): v128 {
  return i32x4.dot_i16x8_s(v128.load(a), v128.load(b));
}

/** The length of an int16 row. */
export function lengthOf(row: usize, width: i32): f32 {
  let lanes = f32x4.splat(0);
  for (const end = row + (width << 1); row < end; row += 16) {
    lanes = f32x4.add(lanes, f32x4.convert_i32x4_s(product(row, row)));
  }
  lanes = f32x4.add(lanes, f32x4.shuffle(lanes, lanes, 2, 3, 0, 1));
  return sqrt<f32>(f32x4.extract_lane(lanes, 0) + f32x4.extract_lane(lanes, 1));
}
