// From files to catalog, against OpenVINO and ONNX Runtime on the same model, and against a smaller model.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { mergesOf } from "../src/model/location.ts";
import { packageFile } from "../src/package-file.ts";
import { kith } from "./harness/command.ts";
import { dataPath } from "./harness/data.ts";
import { floatTower } from "./harness/float-model.ts";
import { scratchFolder } from "./harness/folders.ts";
import { twelveMegapixels } from "./harness/large-photos.ts";
import { heading, report } from "./harness/report.ts";
import { multiplications, multiplyLimit } from "./indexing/multiply-limit.ts";
import { embedWith, smallTower } from "./indexing/peers.ts";

const [same, smaller, limit] = [await floatTower("picture"), smallTower(), await multiplyLimit()];

async function race(name: string, folder: string, atLeast: { openvino: number; onnxruntime: number }) {
  heading(`Indexing ${name}`);
  const files = readdirSync(folder).map((file) => join(folder, file));
  // Everyone starts warm: with the pictures and its own model, built or compiled, in the system's cache.
  for (const file of files) readFileSync(file);
  await kith(scratchFolder(), "index", packageFile("test/fixtures/photos"));
  const { stdout, seconds } = await kith(scratchFolder(), "index", folder, "--device", "cpu", "--json");
  const pace = JSON.parse(stdout).added / seconds;
  report("Kith, the whole command, pictures a second", pace);
  const peers = [
    ["OpenVINO", "openvino", same, atLeast.openvino],
    ["ONNX Runtime float32", "onnxruntime", same, atLeast.onnxruntime],
    ["ViT-B/32 in ONNX Runtime float32", "onnxruntime", smaller, undefined],
  ] as const;
  for (const [label, runtime, model, target] of peers) {
    embedWith(runtime, model, files.slice(0, 2));
    const peerPace = files.length / embedWith(runtime, model, files);
    report(`${label}, pictures a second`, peerPace);
    report("  Kith's speed against it", pace / peerPace, { unit: "×", atLeast: target });
  }
  report("Share of the 8-bit multiply limit", (100 * pace * multiplications(mergesOf())) / limit, { unit: "%" });
}

heading("The 8-bit multiply limit");
report("Pictures a second, with Kith's merged tokens", limit / multiplications(mergesOf()));
report("Pictures a second, with all tokens", limit / multiplications([]));

await race("PASCAL-Sentence", dataPath("pascal-sentence/images"), { openvino: 1.5, onnxruntime: 2 });
await race("12-megapixel JPEGs", (await twelveMegapixels(200)).folder, { openvino: 1.3, onnxruntime: 1.8 });
