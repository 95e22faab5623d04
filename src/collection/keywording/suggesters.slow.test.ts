import { expect, it } from "vitest";
import { writeNpy } from "../../../test/npy.ts";
import { workspace } from "../../../test/workspace.ts";
import { normal, seededRandom } from "../../vectors/random.ts";

it("answers a long run in order, and as it answers short ones", async () => {
  const { write, path, open } = workspace();
  const random = seededRandom(1);
  const rows = Array.from({ length: 4_300 }, (_, at) =>
    at < 300
      ? { file: `old/${at}.jpg`, keywords: [["dog", "cat", "car"][at % 3]] }
      : { file: `new/${Math.floor(at / 100) + 100}/${at + 10_000}.jpg` },
  );
  writeNpy(
    path("vectors.npy"),
    rows.map((_, at) => Array.from({ length: 768 }, (_, i) => 0.05 * normal(random) + Number(i === at % 3))),
  );
  const photos = await open();
  const table = write("table.jsonl", rows.map((row) => JSON.stringify(row)).join("\n"));
  await photos.index({ table, vectors: path("vectors.npy") });
  const suggested = async (folder) => {
    const found = [];
    for await (const one of photos.suggest({ paths: [path(folder)], why: true })) found.push(one);
    return found;
  };
  const all = await suggested("new");
  expect(all.map(({ file }) => file)).toEqual(rows.slice(300).map(({ file }) => path(file)));
  const last = await Promise.all([138, 139, 140, 141, 142].map((folder) => suggested(`new/${folder}`)));
  expect(all.slice(-500)).toEqual(last.flat());
});
