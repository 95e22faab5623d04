import { createRequire } from "node:module";
import type * as Runtime from "onnxruntime-node";

// Set before the library loads, or its Linux build uploads telemetry. An import would be hoisted above this line.
process.env.ORT_DISABLE_TELEMETRY = "1";
const runtime: typeof Runtime = createRequire(import.meta.url)("onnxruntime-node");

export const { Tensor } = runtime;
export type Session = Runtime.InferenceSession;

/**
 * Loads a graph from a file or from bytes. Runs block the event loop, so sessions belong in child processes.
 * `unsignedWeights` turns int8 weights into their unsigned form, which gives the same sums more slowly.
 */
export function startSession(graph: string | Uint8Array, threads: number, unsignedWeights = false): Promise<Session> {
  return runtime.InferenceSession.create(graph as string, {
    intraOpNumThreads: threads,
    logSeverityLevel: 4,
    extra: { session: { x64quantprecision: unsignedWeights ? "1" : "0", force_spinning_stop: "1" } },
  });
}

/** Loads a graph onto a GPU: through CUDA where its libraries are installed, and otherwise through WebGPU. */
export function startGpuSession(graph: string | Uint8Array): Promise<Session> {
  const start = (provider: string) =>
    runtime.InferenceSession.create(graph as string, { executionProviders: [provider], intraOpNumThreads: 1 });
  return start("cuda").catch(() => start("webgpu"));
}
