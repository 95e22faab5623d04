import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../src/package-file.ts";
import { cachePath } from "./folders.ts";

/** A Python with these packages: `KITH_BENCH_PYTHON` if set, or else a virtual environment made on first use. */
export function pythonWith(packages: string[]): string {
  if (process.env.KITH_BENCH_PYTHON) return process.env.KITH_BENCH_PYTHON;
  const environment = cachePath("python");
  const python = join(environment, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
  if (!existsSync(python)) execFileSync("python3", ["-m", "venv", environment], { stdio: "inherit" });
  execFileSync(python, ["-m", "pip", "install", "--quiet", ...packages], { stdio: "inherit" });
  return python;
}

/** A peer runs at its best: with its BLAS choosing its own kernels, and without telemetry. */
export const PEER_ENVIRONMENT = {
  ...process.env,
  OPENBLAS_CORETYPE: undefined,
  OPENBLAS_L2_SIZE: undefined,
  ORT_DISABLE_TELEMETRY: "1",
  OPENVINO_TELEMETRY_OPTOUT: "1",
};

export const peerScript = (name: string) => packageFile(`bench/peers/${name}.py`);

/** Runs bench/peers/NAME.py, and parses the last line that it prints as JSON. */
export function runPeer<Result>(name: string, packages: string[], ...parameters: (string | number)[]): Result {
  const output = execFileSync(pythonWith(packages), [peerScript(name), ...parameters.map(String)], {
    env: PEER_ENVIRONMENT,
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: Infinity,
  });
  return JSON.parse(output.toString().trim().split("\n").at(-1) as string);
}
