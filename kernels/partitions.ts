// The approximate index's inner loops. src/vectors/partitions/codebook.ts describes a coded row.
import { gram } from "./gram";

export { lengthOf } from "./scan";

const CODE_BYTES = 96;
const ROW_BYTES = CODE_BYTES + 8;
/** Sixteen rows: their ids, their second words, and then each byte of their codes side by side. */
const BLOCK_BYTES = 16 * ROW_BYTES;
/** Columns whose products are taken together, so that they stay in the cache. */
const TILE = 512;

/** out = lefts × rightsᵀ, as `gram` does it. */
export function products(lefts: usize, rows: i32, rights: usize, columns: i32, width: i32, out: usize): void {
  gram(lefts, rows, rights, columns, width, out);
}

/**
 * For each row of lefts, the row of rights with the highest product plus bias, as int32 in `best`.
 * biases: float32 [columns]; scores: float32 [rows] and out: float32 [rows, 512] are scratch.
 */
export function highest(
  lefts: usize,
  rows: i32,
  rights: usize,
  columns: i32,
  width: i32,
  biases: usize,
  out: usize,
  scores: usize,
  best: usize,
): void {
  for (let first = 0; first < columns; first += TILE) {
    const count = min(TILE, columns - first);
    gram(lefts, rows, rights + first * (width << 1), count, width, out);
    for (let row = 0; row < rows; row++) {
      let top = f32x4.splat(first > 0 ? load<f32>(scores + (row << 2)) : -Infinity);
      for (let column = 0; column < count; column += 4) {
        const bias = v128.load(biases + ((first + column) << 2));
        const four = f32x4.add(v128.load(out + ((row * count + column) << 2)), bias);
        if (!v128.any_true(f32x4.gt(four, top))) continue;
        top = f32x4.pmax(four, f32x4.shuffle(four, four, 2, 3, 0, 1));
        top = f32x4.pmax(top, f32x4.shuffle(top, top, 1, 0, 3, 2));
        store<i32>(best + (row << 2), first + column + ctz(i32x4.bitmask(f32x4.eq(four, top))));
      }
      store<f32>(scores + (row << 2), f32x4.extract_lane(top, 0));
    }
  }
}

/** Turns `count` coded rows into blocks. Rows i and 8 + i of a block share a 16-bit lane, which `scan` takes apart. */
export function interleave(rows: usize, count: i32, blocks: usize): void {
  for (let row = 0; row < count; row++, rows += ROW_BYTES) {
    const block = blocks + (row >> 4) * BLOCK_BYTES;
    store<u32>(block + ((row & 15) << 2), load<u32>(rows));
    store<u32>(block + ((row & 15) << 2), load<u32>(rows, 4), 64);
    let to = block + 128 + ((row & 7) << 1) + ((row >> 3) & 1);
    for (let from = rows + 8; from < rows + ROW_BYTES; from += 4, to += 64) {
      const four = load<u32>(from);
      store<u8>(to, four);
      store<u8>(to, four >> 8, 16);
      store<u8>(to, four >> 16, 32);
      store<u8>(to, four >> 24, 48);
    }
  }
}

/** For sixteen code bytes, the sum of what their two halves are worth. */
function lookUp(codes: usize, tables: usize, half: v128): v128 {
  const bytes = v128.load(codes);
  return i8x16.add(
    i8x16.swizzle(v128.load(tables), v128.and(bytes, half)),
    i8x16.swizzle(v128.load(tables, 16), v128.and(i16x8.shr_u(bytes, 4), half)),
  );
}

/**
 * Estimates the scores of `count` rows in blocks, and writes the ids (int32) and estimates (float32) of those above
 * `floor`. Returns how many. tables: uint8 [192, 16], each the product in `step`s, plus 63. An estimate is `base` plus
 * the row's scale times the sum of its table entries; if `centred`, over the root of its square distance plus `shift`.
 */
export function scan(
  blocks: usize,
  count: i32,
  tables: usize,
  step: f32,
  base: f32,
  centred: bool,
  shift: f32,
  floor: f32,
  ids: usize,
  estimates: usize,
): i32 {
  // The first page is free for scratch.
  const sums: usize = 1024;
  const half = i8x16.splat(15);
  const zero = i16x8.splat(i16(2 * 63 * CODE_BYTES));
  let found = 0;
  for (let first = 0; first < count; first += 16, blocks += BLOCK_BYTES) {
    // Whole lanes are summed, wrapping, and so are their high bytes; the difference leaves the sum of the low ones.
    let both = i16x8.splat(0);
    let high = both;
    for (let codes = blocks + 128, table = tables; codes < blocks + BLOCK_BYTES; codes += 64, table += 128) {
      const a = lookUp(codes, table, half);
      const b = lookUp(codes + 16, table + 32, half);
      const c = lookUp(codes + 32, table + 64, half);
      const d = lookUp(codes + 48, table + 96, half);
      both = i16x8.add(both, i16x8.add(i16x8.add(a, b), i16x8.add(c, d)));
      high = i16x8.add(high, i16x8.add(i16x8.shr_u(a, 8), i16x8.shr_u(b, 8)));
      high = i16x8.add(high, i16x8.add(i16x8.shr_u(c, 8), i16x8.shr_u(d, 8)));
    }
    v128.store(sums, i16x8.sub(i16x8.sub(both, i16x8.shl(high, 8)), zero));
    v128.store(sums, i16x8.sub(high, zero), 16);
    for (let row = 0; row < 16; row += 4) {
      const words = v128.load(blocks + (row << 2), 64);
      const product = f32x4.mul(f32x4.convert_i32x4_s(v128.load16x4_s(sums + (row << 1))), f32x4.splat(step));
      let four = f32x4.add(f32x4.splat(base), f32x4.mul(product, i32x4.shl(words, 16)));
      if (centred) {
        const square = f32x4.add(i32x4.shl(i32x4.shr_u(words, 16), 16), f32x4.splat(shift));
        four = f32x4.div(four, f32x4.sqrt(f32x4.pmax(square, f32x4.splat(1e-4))));
      }
      let above = i32x4.bitmask(f32x4.gt(four, f32x4.splat(floor)));
      if (above === 0) continue;
      v128.store(sums, four, 32);
      for (; above !== 0 && first + row + ctz(above) < count; above &= above - 1, found++) {
        store<u32>(ids + (found << 2), load<u32>(blocks + ((row + ctz(above)) << 2)));
        store<f32>(estimates + (found << 2), load<f32>(sums + (ctz(above) << 2), 32));
      }
    }
  }
  return found;
}
