import { once } from "node:events";
import { readdirSync, utimesSync } from "node:fs";
import { createServer } from "node:http";
import { basename } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { drawing, workspace } from "../../test/workspace.ts";
import { jointFingerprint, modelFingerprint } from "./location.ts";
import { removeStaleFiles } from "./prepare.ts";

it.each(["text", "like"])("stops a download that a search by %s began when the collection closes", async (by) => {
  const hub = createServer().listen(0, "127.0.0.1");
  await once(hub, "listening");
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${hub.address().port}`).stubEnv("KITH_MODEL_FOLDER", "");
  onTestFinished(() => {
    vi.unstubAllEnvs();
    hub.close();
  });
  const { open, path, write } = workspace();
  const like = [write("dog.png", await drawing("dog").png().toBuffer())];
  const photos = await open({ models: path("models") });
  const search = photos.search(by === "text" ? { text: "a dog" } : { like }).catch((error) => error);
  const [{ socket }] = await once(hub, "request");
  await Promise.all([once(socket, "close"), photos.close()]);
  expect(await search).toMatchObject({ code: "cancelled" });
});

it("removes built files that no recipe in use has, once nobody has read them for a while", () => {
  const { path, write } = workspace();
  const [joint, newest] = [jointFingerprint(), modelFingerprint()];
  const kept = ["picture", `${joint}-text.onnx`, `${newest}-picture.onnx`, "aaaaaaaaaaaa-picture.onnx"];
  for (const name of [...kept, "bbbbbbbbbbbb-picture.onnx", "bbbbbbbbbbbb-text.onnx"])
    utimesSync(write(name, ""), 0, 0);
  kept.push(basename(write("cccccccccccc-picture.onnx", "")));
  removeStaleFiles({ cache: path() }, "aaaaaaaaaaaa");
  expect(readdirSync(path()).sort()).toEqual(kept.sort());
});
