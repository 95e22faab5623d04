import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism, hostname, release } from "node:os";
import { builtFile, type ModelLocation, modelFingerprint } from "../location.ts";

// What `auto` knows without starting a GPU.

/** Drivers get better, so a verdict lasts this many milliseconds. */
const LIFE = 30 * 24 * 3_600_000;

/** On Linux a GPU has a device file, and a software driver has none. Other systems don't tell. */
export function gpuSigns(): string[] {
  if (process.platform !== "linux") return [process.platform];
  const renderers = existsSync("/dev/dri") ? readdirSync("/dev/dri").filter((name) => name.startsWith("render")) : [];
  return [...renderers, ...["/dev/nvidiactl", "/dev/dxg"].filter(existsSync)];
}

/** A cache can be shared between machines, so each has a file of its own. */
export function verdictFile(location: ModelLocation, recipe = modelFingerprint()): string {
  const machine = createHash("sha256").update([hostname(), release(), availableParallelism(), ...gpuSigns()].join());
  return builtFile(location, `picture-device-${machine.digest("hex").slice(0, 8)}`, recipe);
}

export function readVerdict(file: string): "cpu" | "gpu" | undefined {
  const written = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const verdict = written > Date.now() - LIFE && readFileSync(file, "utf8");
  return verdict === "cpu" || verdict === "gpu" ? verdict : undefined;
}

export function storeVerdict(file: string, verdict: "cpu" | "gpu"): void {
  writeFileSync(file, verdict);
}

export function likelyDevice(location: ModelLocation): "cpu" | "gpu" {
  if (location.device !== "auto") return location.device;
  return (gpuSigns().length > 0 && readVerdict(verdictFile(location))) || "cpu";
}
