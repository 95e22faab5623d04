import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { OnProgress } from "../progress.ts";
import { Child } from "../system/child.ts";
import type { BuildApi } from "./build-process.ts";
import { type Build, builtFile, graphFile, type ModelLocation, modelFingerprint } from "./location.ts";
import type { Tower } from "./shape.ts";

/** Another catalog, or another version of Kith, may share the cache. What it read this lately stays, in milliseconds. */
const STALE_AFTER = 7 * 24 * 3_600_000;

function filesFor(location: ModelLocation, build: Build): string[] {
  const built = ["probe.onnx", ...(build.tower === "text" ? ["tokens.sqlite"] : [])];
  return [
    ...["header", build.tower].map((name) => join(location.cache, name)),
    ...built.map((name) => builtFile(location, name)),
    graphFile(location, build),
  ];
}

/** Puts towers into the cache, each in a process that can be stopped. */
export class TowerBuilder {
  readonly #location: ModelLocation;
  readonly #running = new Map<string, { child: Child<BuildApi>; done: Promise<void> }>();

  constructor(location: ModelLocation) {
    this.#location = location;
  }

  /** Makes sure that a tower's published weights and its graph are in the cache. If they are, nothing is fetched. */
  async prepare(build: Build, onProgress: OnProgress = () => {}): Promise<void> {
    const file = graphFile(this.#location, build);
    if (!this.#running.has(file) && !filesFor(this.#location, build).every(existsSync)) {
      const child = new Child<BuildApi>("model/build-process", { progress: onProgress });
      const done = child
        .call((api) => api.build(this.#location, build))
        .finally(() => {
          this.#running.delete(file);
          return child.stop();
        });
      this.#running.set(file, { child, done });
    }
    await this.#running.get(file)?.done;
  }

  /** What has been fetched is kept, and the next `prepare` goes on from it. */
  async stop(): Promise<void> {
    await Promise.all([...this.#running.values()].map(({ child }) => child.stop()));
  }
}

export function prepareTower(location: ModelLocation, tower: Tower, onProgress?: OnProgress): Promise<void> {
  return new TowerBuilder(location).prepare({ tower }, onProgress);
}

/** Removes what was built for other fingerprints than `recipe` and the newest. It can all be built again. */
export function removeStaleFiles(location: ModelLocation, recipe: string): void {
  for (const name of existsSync(location.cache) ? readdirSync(location.cache) : []) {
    const [, fingerprint, part] = /^([0-9a-f]{12})-(.+)$/.exec(name) ?? [];
    const file = join(location.cache, name);
    if (!fingerprint || fingerprint === recipe || fingerprint === modelFingerprint()) continue;
    if (!part.startsWith("picture") && file === builtFile(location, part)) continue;
    try {
      const { atimeMs, mtimeMs } = statSync(file);
      if (Math.max(atimeMs, mtimeMs) < Date.now() - STALE_AFTER) rmSync(file);
    } catch {
      // The cache may be read-only, or another process was first.
    }
  }
}
