import { once } from "node:events";
import { existsSync, readdirSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { pictureMaker } from "../../../test/archive.ts";
import { writeNpy } from "../../../test/npy.ts";
import { scenes } from "../../../test/scenes.ts";
import { workspace } from "../../../test/workspace.ts";
import { WIDTH } from "../../model/shape.ts";
import { normalised } from "../../vectors/vector.ts";

const COUNT = 21_000;

test("the index file of an imported collection outlives kills and damage, with several processes on it", async () => {
  const { path, write, kith, start, catalog } = workspace();
  const [maker, scene] = [scenes(WIDTH, 300), pictureMaker(1).vectorOf(["dog"], "park")];
  const vectors = Array.from({ length: COUNT }, () =>
    normalised(maker.picture()).map((value, at) => value + scene[at]),
  );
  writeNpy(path("vectors.npy"), vectors);
  write("table.jsonl", vectors.map((_, row) => JSON.stringify({ file: `p/${row}.jpg` })).join("\n"));
  expect((await kith(["index", "--table", "table.jsonl", "--vectors", "vectors.npy"])).stderr).not.toMatch(/error/i);
  const folder = join(catalog, "index");
  const files = () => (existsSync(folder) ? readdirSync(folder) : []);
  expect(files()).toHaveLength(1);

  const search = ["--json", "search", "--like", "p/7.jpg", "--method", "dense", "--limit", "5"];
  const first = await kith(search);
  const expected = first.lines();
  expect(expected, first.stderr).toHaveLength(5);

  // Once while it plans, and once as soon as it has begun to write.
  for (const isTime of [() => setTimeout(1_000, true), () => setTimeout(1, files().length > 0)]) {
    rmSync(folder, { recursive: true, force: true });
    const child = start(search);
    const exit = once(child, "exit");
    while (child.exitCode === null && !(await isTime()));
    child.kill("SIGKILL");
    await exit;
  }
  const searchTogether = async () => {
    for (const run of await Promise.all([kith(search), kith(search), kith(search)]))
      expect(run.lines()).toEqual(expected);
    expect(files()).toHaveLength(1);
  };
  await searchTogether();
  truncateSync(join(folder, files()[0]), 100_000);
  await searchTogether();

  await kith(["forget", "p"]);
  expect(files()).toEqual([]);
}, 600_000);
