// Collections of any size, blended from real vectors: the mean, plus 0.8 of a real picture's difference from it, plus
// 0.6 of Gaussian noise with the real covariance, normalised. The real pictures are Corel's 4,500 for training, and the
// keywords are Tate's tag sets. Row n is the same at every size.
import { createCipheriv } from "node:crypto";
import { existsSync } from "node:fs";
import { Graph } from "../../src/model/network/graph.ts";
import { startSession, Tensor } from "../../src/model/runtime.ts";
import { WIDTH } from "../../src/model/shape.ts";
import { cholesky } from "../../src/vectors/cholesky.ts";
import { centred, matrixOf, rowOf, rowProducts, rowsOf, transposed } from "../../src/vectors/matrix.ts";
import { meanOf } from "../../src/vectors/vector.ts";
import { writeNpy } from "../../test/npy.ts";
import { type ImportedRow, pictureVectors, readVectors } from "./collections.ts";
import { corel, readItems } from "./data.ts";
import { cachePath } from "./folders.ts";

/** Rows in one product. Blocks are always computed whole, so that a row doesn't depend on what was asked for. */
const BLOCK = 2_000;
const FOLDER_SIZE = 200;

/** Corel's vectors, kept apart from the model's generation: a catalog of millions is too costly to make again. */
async function realVectors(split: "train" | "test"): Promise<Float32Array[]> {
  const file = cachePath("blended-source.npy");
  if (!existsSync(file)) writeNpy(file, await pictureVectors("corel"));
  const items = corel();
  return (await readVectors(file)).filter((_, i) => items[i].split === split);
}

/** Corel's 499 test pictures, which have no part in the blend. */
export const heldOutPictures = () => realVectors("test");

const STEPS = 1 << 16;
const RADII = Float32Array.from({ length: STEPS }, (_, i) => Math.sqrt(-2 * Math.log((i + 0.5) / STEPS)));
const COSINES = Float32Array.from({ length: STEPS }, (_, i) => Math.cos((2 * Math.PI * i) / STEPS));

/** Standard normal draws by Box and Muller's method. A cipher keyed by the seed is the quickest source of seeded bits. */
function fillNormal(values: Float32Array, seed: number): void {
  const key = Buffer.alloc(16);
  key.writeUInt32LE(seed);
  const bytes = createCipheriv("aes-128-ctr", key, Buffer.alloc(16)).update(Buffer.alloc(2 * values.length));
  const bits = new Uint16Array(bytes.buffer, bytes.byteOffset, values.length);
  for (let i = 0; i < values.length; i += 2) {
    values[i] = RADII[bits[i]] * COSINES[bits[i + 1]];
    values[i + 1] = RADII[bits[i]] * COSINES[(bits[i + 1] + STEPS / 4) & (STEPS - 1)];
  }
}

/** `count` vectors from row `from` on, [rows, 768] at a time. With `half`, as the bits of float16. */
export async function* blendedVectors(
  count: number,
  { half = false, from = 0 } = {},
): AsyncGenerator<Float32Array | Uint16Array> {
  const real = await realVectors("train");
  const mean = meanOf(real);
  const differences = centred(matrixOf(real), mean);
  const columns = transposed(differences);
  const covariance = rowProducts(columns, columns).values.map((sum) => sum / real.length);
  const lower = { rows: WIDTH, columns: WIDTH, values: Float32Array.from(cholesky(covariance, WIDTH, 1e-9)) };
  for (const row of rowsOf(differences)) row.set(row.map((value, i) => mean[i] + 0.8 * value));

  const graph = new Graph();
  const [noise, centres] = ["noise", "centres"].map((name) => graph.input(name, "Float32Array", [BLOCK, WIDTH]));
  const factor = graph.constant(lower.values, [WIDTH, WIDTH]);
  const blend = graph.op("Gemm", [noise, factor, centres], { alpha: { float: 0.6 }, transB: 1 });
  const unit = graph.op("LpNormalization", [blend]);
  graph.output("vectors", half ? graph.toHalf(unit) : unit, half ? "Uint16Array" : "Float32Array");
  const session = await startSession(graph.serialise(), 1);

  const [draws, starts] = [new Float32Array(BLOCK * WIDTH), new Float32Array(BLOCK * WIDTH)];
  for (let first = from; first < from + count; first += BLOCK) {
    fillNormal(draws, first);
    for (let row = 0; row < BLOCK; row++) starts.set(rowOf(differences, (first + row) % real.length), row * WIDTH);
    const { vectors } = await session.run({
      noise: new Tensor("float32", draws, [BLOCK, WIDTH]),
      centres: new Tensor("float32", starts, [BLOCK, WIDTH]),
    });
    yield (vectors.data as Float32Array | Uint16Array).subarray(0, (from + count - first) * WIDTH);
  }
  await session.release();
}

/**
 * The file and keywords of each row. A real picture draws on 13 consecutive records of Tate's, which are mostly one
 * artist's, so that its blends have related keywords and there is something to learn.
 */
export function blendedRecords(): (row: number) => { file: string; keywords: string[] } {
  const tagSets = readItems<{ tags: string[] }>("tate-subjects").map(({ tags }) => tags);
  const real = corel().filter(({ split }) => split === "train").length;
  return (row) => {
    const within = (Math.floor(row / real) * 0.618034) % 1;
    return {
      file: `${Math.floor(row / FOLDER_SIZE)}/${row}.jpg`,
      keywords: tagSets[Math.floor((((row % real) + within) * tagSets.length) / real)],
    };
  };
}

/** A collection that is small enough to hold in memory. */
export async function blendedRows(count: number): Promise<ImportedRow[]> {
  const recordOf = blendedRecords();
  const rows: ImportedRow[] = [];
  for await (const block of blendedVectors(count)) {
    for (let start = 0; start < block.length; start += WIDTH) {
      rows.push({ ...recordOf(rows.length), vector: block.subarray(start, start + WIDTH) });
    }
  }
  return rows;
}
