import { writeFileSync } from "node:fs";

/** What a .npy file has before its values. */
export function npyHeader(rows: number, width: number, type = "<f4"): Buffer {
  const header = `{'descr': '${type}', 'fortran_order': False, 'shape': (${rows}, ${width}), }`.padEnd(117);
  return Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, "latin1");
}

/** Writes rows of equal length as a float32 .npy file. */
export function writeNpy(file: string, rows: readonly ArrayLike<number>[]): void {
  const width = rows[0].length;
  const values = new Float32Array(rows.length * width);
  rows.forEach((row, i) => {
    values.set(row, i * width);
  });
  writeFileSync(file, npyHeader(rows.length, width));
  writeFileSync(file, values, { flag: "a" });
}
