// Runs where the temporary folder ignores letter case: on macOS and Windows, or with TMPDIR on an exFAT drive.
import { existsSync, renameSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { expect, it } from "vitest";
import { jpegWith } from "./deciding.ts";
import { workspace } from "./workspace.ts";

const ignoresCase = [basename(tmpdir()).toUpperCase(), basename(tmpdir()).toLowerCase()].every((name) =>
  existsSync(join(dirname(tmpdir()), name)),
);

it.runIf(ignoresCase)("finds a picture named in any case, and follows a folder whose name changes case", async () => {
  const { path, write, open } = workspace();
  write("a/Trip/Day/IMG.jpg", await jpegWith());
  const photos = await open();
  await photos.index({ folders: [path("a")] });
  expect(await photos.accept({ paths: [path("a/trip/DAY/img.JPG")], keyword: "heron" })).toMatchObject({
    decisions: 1,
  });
  renameSync(path("a/Trip"), path("a/between"));
  renameSync(path("a/between"), path("a/trip"));
  expect(await photos.index()).toMatchObject({ added: 0, moved: 1 });
  expect(await photos.show({ paths: [path("a/TRIP")] })).toMatchObject([
    { file: path("a/trip/Day/IMG.jpg"), keywords: [{ keyword: "heron" }], copies: [] },
  ]);
});
