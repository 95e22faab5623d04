import { type ChildProcess, execFile, type SpawnOptions, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import envPaths from "env-paths";
import { withLock } from "../../src/system/lock.ts";

// Real servers for the cluster's tests and benchmarks: installed once, and run on loopback.

const SERVERS = process.env.KITH_SERVERS || join(envPaths("kith", { suffix: "" }).cache, "servers");

/**
 * Installs conda-forge's `packages` unless the cache has them, and returns their folder, which holds `bin`.
 * `finish` may add to a new installation. One that was cut short is made again.
 */
export async function installed(packages: string[], finish?: (folder: string) => Promise<void>): Promise<string> {
  const folder = join(SERVERS, packages.join("+").replaceAll("=", "-"));
  const mark = join(folder, ".complete");
  mkdirSync(SERVERS, { recursive: true });
  await withLock(`${folder}.lock`, async () => {
    if (existsSync(mark)) return;
    rmSync(folder, { recursive: true, force: true });
    const args = ["create", "--yes", "--quiet", "--prefix", folder, "--override-channels", "--channel", "conda-forge"];
    await promisify(execFile)("micromamba", [...args, ...packages]).catch((error) => {
      if (error.code !== "ENOENT") throw error;
      throw new Error(
        `Installing ${packages.join(" and ")} takes micromamba, which isn't on the PATH; ` +
          "see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html",
      );
    });
    await finish?.(folder);
    writeFileSync(mark, "");
  });
  return folder;
}

const given = new Set<number>();

/** Comes from below the range that the system gives to clients, so that it stays free while a server restarts. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(20_000, 32_000);
    if (given.has(port)) continue;
    given.add(port);
    const probe = createServer().listen(port, "127.0.0.1");
    try {
      await once(probe, "listening");
    } catch {
      continue;
    }
    await once(probe.close(), "close");
    return port;
  }
}

/** Asks until `check` gives something truthy, and returns that. A check that throws counts as a no. */
export async function until<Value>(what: string, check: () => Value | Promise<Value>, seconds = 120) {
  let cause: unknown;
  for (const end = performance.now() + 1000 * seconds; performance.now() < end; await setTimeout(100)) {
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(`Waited ${seconds} s in vain for ${what}`, { cause });
}

const running = new Set<ChildProcess>();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

/** A server's process. It can be started again after a stop, and doesn't outlive this process. */
export class Server {
  /** The end of what it has printed. */
  output = "";
  readonly #spawn: () => ChildProcess;
  readonly #isReady: () => unknown;
  #child?: ChildProcess;

  constructor(command: string, args: string[], isReady: () => unknown, options: SpawnOptions = {}) {
    this.#spawn = () => spawn(command, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    this.#isReady = isReady;
  }

  /** Resolves once `isReady` gives something truthy. */
  async start(seconds?: number): Promise<this> {
    const child = this.#spawn();
    this.#child = child;
    running.add(child);
    const note = (text: unknown) => {
      this.output = (this.output + text).slice(-8000);
    };
    for (const stream of [child.stdout, child.stderr]) stream?.on("data", note);
    child.on("error", note).on("close", () => running.delete(child));
    try {
      await until("it to answer", async () => !running.has(child) || (await this.#isReady()), seconds);
      if (!running.has(child)) throw new Error("It ended");
    } catch (cause) {
      await this.stop();
      throw new Error(`${child.spawnfile} didn't start:\n${this.output}`, { cause });
    }
    return this;
  }

  /** Kills it, unless another signal is given, and waits for its end. */
  async stop(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    const child = this.#child;
    if (!child || !running.has(child)) return;
    child.kill(signal);
    await once(child, "close");
  }
}
