import { serveParent } from "../../system/child.ts";
import { encode, pictureInput } from "../encoders.ts";
import { Graph } from "../network/graph.ts";
import { type Session, startGpuSession, Tensor } from "../runtime.ts";
import { PICTURE_TOKENS, WIDTH } from "../shape.ts";

// Holds the GPU, so that a driver that crashes or hangs takes no picture with it.

let session: Session;

async function timed<Result>(work: () => Promise<Result>) {
  const start = performance.now();
  return { result: await work(), milliseconds: performance.now() - start };
}

/** Opens the GPU with one of the tower's matrix products, and fails if there is none. */
async function open(): Promise<void> {
  const graph = new Graph();
  const weights = graph.constant(new Float32Array(WIDTH * WIDTH).fill(1), [WIDTH, WIDTH]);
  graph.output("vector", graph.op("MatMul", [graph.input("input", "Float32Array", [-1, WIDTH]), weights]));
  session = await startGpuSession(graph.serialise());
}

/** How many milliseconds that product takes on one picture's tokens. */
async function timeProduct(): Promise<number> {
  const input = new Tensor(new Float32Array(PICTURE_TOKENS * WIDTH), [PICTURE_TOKENS, WIDTH]);
  return (await timed(() => session.run({ input }))).milliseconds;
}

async function load(file: string): Promise<void> {
  session = await startGpuSession(file);
}

const embed = (pixels: Uint8Array) => timed(() => encode(session, pictureInput(pixels)));

const api = { open, timeProduct, load, embed };
export type GpuApi = typeof api;
serveParent(api);
