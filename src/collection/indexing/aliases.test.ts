import { rmSync, symlinkSync } from "node:fs";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { indexMetadata } from "../../../test/library.ts";
import { drawing, workspace } from "../../../test/workspace.ts";
import { filesWhere } from "../../catalog/files.ts";
import { indexedRoots, setRoot } from "../../catalog/roots.ts";
import { openPicture } from "../../files/picture.ts";
import { locateModel } from "../../model/location.ts";
import { Context } from "../context.ts";
import { localReader } from "../reading/file-reader.ts";
import { addRoots } from "./aliases.ts";
import { indexFolders } from "./folders.ts";

let jpeg: Buffer;
beforeAll(async () => {
  jpeg = await drawing("dog", 72).jpeg().toBuffer();
});

/** One picture at real/shoot/1.jpg, with links to the folders around it. Where it lies needs no vector. */
function linked() {
  const { path, write, catalog } = workspace();
  write("real/shoot/1.jpg", jpeg);
  for (const folder of ["a", "z"]) write(`${folder}/notes`, "");
  const links = { link: "real", shortcut: "real/shoot", "a/in": "real/shoot", "z/in": "real/shoot" };
  for (const [link, target] of Object.entries(links)) symlinkSync(path(target), path(link));
  const context = new Context({ catalog, model: locateModel() });
  context.workers = localReader({ capacity: 1, read: (file) => openPicture(file) });
  onTestFinished(() => context.close());
  const inside = (file) => file.slice(path().length + 1);
  const index = async (...folders) => {
    const tally = { added: 0, changed: 0, moved: 0, unchanged: 0, missing: 0, skipped: [] };
    const roots = addRoots(
      context.catalog,
      folders.map((folder) => path(folder)),
    );
    await indexFolders(context, roots.length > 0 ? roots : indexedRoots(context.catalog), tally, () => {});
    return filesWhere(context.catalog, "state != 'missing'").map((file) => inside(file.path));
  };
  return { path, context, index, roots: () => indexedRoots(context.catalog).map(inside) };
}

it.each([
  [["link"], ["real"], "link/shoot/1.jpg"],
  [["real"], ["link"], "real/shoot/1.jpg"],
  [["link", "real"], [], "link/shoot/1.jpg"],
  [["link"], ["real/shoot"], "link/shoot/1.jpg"],
  [["shortcut"], ["real"], "real/shoot/1.jpg"],
  [["real/shoot"], ["link"], "link/shoot/1.jpg"],
  [["a"], ["real"], "real/shoot/1.jpg"],
  [["real"], ["a"], "real/shoot/1.jpg"],
  [["a", "real", "z"], [], "real/shoot/1.jpg"],
  [["z"], ["a"], "z/in/1.jpg"],
])("stores a file once when %j is indexed and then %j", async (first, second, file) => {
  const { index } = linked();
  await index(...first);
  expect(await index(...second)).toEqual([file]);
  expect(await index()).toEqual([file]);
});

it("mends a catalog that has a folder under both paths", async () => {
  const { path, context, index, roots } = linked();
  for (const root of ["link", "real"]) {
    await indexMetadata(context.catalog.folder, path(root));
    setRoot(context.catalog, { path: path(root), state: "online" });
  }
  expect(filesWhere(context.catalog, "true")).toHaveLength(2);
  expect(await index()).toEqual(["link/shoot/1.jpg"]);
  expect(roots()).toEqual(["link"]);
});

it("takes a folder under its other link when the first has gone", async () => {
  const { path, index } = linked();
  await index("a", "z");
  const [kept] = await index();
  rmSync(path(kept.slice(0, 4)));
  expect(await index()).toEqual([kept[0] === "a" ? "z/in/1.jpg" : "a/in/1.jpg"]);
});
