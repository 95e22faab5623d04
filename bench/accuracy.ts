// What 8-bit products and merged tokens cost in quality, against the published network in float32.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { locateModel } from "../src/model/location.ts";
import { TextEncoder } from "../src/model/text-encoder.ts";
import { topPositions } from "../src/vectors/top.ts";
import { dot } from "../src/vectors/vector.ts";
import { importedCollection, pictureVectors, readVectors } from "./harness/collections.ts";
import { corel, pascal } from "./harness/data.ts";
import { floatTower } from "./harness/float-model.ts";
import { cachePath, scratchFolder } from "./harness/folders.ts";
import { runPeer } from "./harness/python.ts";
import { heading, mean, report } from "./harness/report.ts";
import { embedWith } from "./indexing/peers.ts";
import { collectionOf, f1Of, type Photo, suggested, usualSplit } from "./keywording/corel.ts";

async function floatVectors(set: string, items: { file: string }[]): Promise<Float32Array[]> {
  const [out, files] = [cachePath(`${set}-float32.npy`), items.map(({ file }) => file)];
  if (!existsSync(out)) embedWith("onnxruntime", await floatTower("picture"), files, out);
  return readVectors(out);
}

async function floatTexts(texts: string[]): Promise<Float32Array[]> {
  const [listing, out] = [join(scratchFolder(), "captions.json"), cachePath("pascal-captions-float32.npy")];
  writeFileSync(listing, JSON.stringify(texts));
  const packages = ["numpy", "onnxruntime", "tokenizers"];
  if (!existsSync(out))
    runPeer("text_tower", packages, await floatTower("text"), locateModel().cache, "embed", listing, out);
  return readVectors(out);
}

/** The share of queries whose own picture has the highest cosine, in points. */
function cosineHits(queries: Float32Array[], pictures: Float32Array[]): number {
  const best = (query: Float32Array) =>
    topPositions(
      pictures.map((picture) => dot(query, picture)),
      1,
    )[0];
  return 100 * mean(queries.map((query, i) => Number(best(query) === i)));
}

heading("PASCAL-Sentence: a picture's first caption ranks it first, of 800");
const captions = pascal().map((item) => item.captions[0]);
const [own, floats] = [await pictureVectors("pascal"), await floatVectors("pascal", pascal())];
report("Mean cosine of Kith's vectors to float32", mean(own.map((vector, i) => dot(vector, floats[i]))));
const floatHits = cosineHits(await floatTexts(captions), floats);
const withinAPoint = { unit: "%", atLeast: floatHits - 1 };
report("Float32, by cosine", floatHits, { unit: "%" });
const encoder = new TextEncoder(locateModel());
report("Kith's towers, by cosine", cosineHits(await encoder.embed(captions), own), withinAPoint);
await encoder.close();
const { collection, folder } = await importedCollection(own.map((vector, i) => ({ file: `${i}.jpg`, vector })));
const hits: number[] = [];
for (const [i, text] of captions.entries()) {
  hits.push(Number((await collection.search({ text, limit: 1 }))[0].file === join(folder, `${i}.jpg`)));
}
await collection.close();
report("Kith's default search", 100 * mean(hits), withinAPoint);

heading("Corel-5k: suggestions on the usual split");
async function f1With(vectors: Float32Array[]) {
  const swapped = (photos: Photo[]) => photos.map((photo) => ({ ...photo, vector: vectors[photo.place] }));
  const { collection, folder } = await collectionOf({
    train: swapped(usualSplit.train),
    test: swapped(usualSplit.test),
  });
  const answers = await suggested(collection, folder, usualSplit.test);
  await collection.close();
  return f1Of([answers]);
}
const [float, kith] = [await f1With(await floatVectors("corel", corel())), await f1With(await pictureVectors("corel"))];
report("Float32, F1 per keyword", float.perKeyword);
report("Kith, F1 per keyword", kith.perKeyword, { atLeast: float.perKeyword - 0.5 });
report("Float32, F1 per picture", float.perPicture);
report("Kith, F1 per picture", kith.perPicture, { atLeast: float.perPicture - 0.5 });
