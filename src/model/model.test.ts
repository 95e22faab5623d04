import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { openPicture } from "../files/picture.ts";
import { packageFile } from "../package-file.ts";
import { dot } from "../vectors/vector.ts";
import { encode, pictureInput, textInput } from "./encoders.ts";
import { loadTower } from "./load.ts";
import { builtFile, locateModel } from "./location.ts";
import { Layers } from "./network/layers.ts";
import { publishedParameters } from "./network/parameters.ts";
import { towerGraph } from "./network/towers.ts";
import { publishedTensors } from "./published.ts";
import { startSession } from "./runtime.ts";
import { TextEncoder } from "./text-encoder.ts";
import { Tokenizer } from "./tokenizer.ts";

const location = locateModel();
const reference = JSON.parse(readFileSync(packageFile("test/fixtures/reference-vectors.json"), "utf8"));
const tokenizer = new Tokenizer(builtFile(location, "tokens.sqlite"));
const pixelsOf = async (file) => (await openPicture(packageFile(`test/fixtures/photos/${file}`))).pixels();

function floatTower(tower) {
  const layers = new Layers(publishedParameters(publishedTensors(location, tower), tower));
  return startSession(towerGraph(layers, tower).serialise(), 1);
}

describe("the tokenizer", () => {
  it.each(reference.texts)("splits $text as transformers does", ({ text, ids }) => {
    expect(tokenizer.encode(text)).toEqual(ids);
  });

  it("gives 64 ids with one end token for any text", () => {
    const texts = fc.oneof(
      fc.string({ unit: "binary", maxLength: 100 }),
      fc.constantFrom("<eos>", "\ud83d", "constructor __proto__"),
    );
    fc.assert(
      fc.property(texts, (text) => {
        const ids = tokenizer.encode(text);
        expect(ids.filter(Number.isInteger)).toHaveLength(64);
        expect(ids.filter((id) => id === 1)).toHaveLength(1);
      }),
      { seed: 1 },
    );
  });
});

describe("against the vectors of transformers", () => {
  it("the float32 text tower is exact", async () => {
    const input = textInput(publishedTensors(location, "text"), [reference.texts[3].ids]);
    const [vector] = await encode(await floatTower("text"), input);
    expect(dot(vector, reference.texts[3].vector)).toBeCloseTo(1, 4);
  });

  it("the float32 picture tower agrees from the file on", async () => {
    const tower = await floatTower("picture");
    for (const { file, vector } of reference.pictures) {
      expect(dot((await encode(tower, pictureInput(await pixelsOf(file))))[0], vector)).toBeGreaterThan(0.999);
    }
  });

  it("the int8 text tower is close", async () => {
    const encoder = new TextEncoder(location);
    const vectors = await encoder.embed(reference.texts.map(({ text }) => text));
    await encoder.close();
    for (const [i, { vector }] of reference.texts.entries()) expect(dot(vectors[i], vector)).toBeGreaterThan(0.99);
  });

  it("the int8 picture tower with merged tokens is close, and a vector doesn't depend on its batch", async () => {
    const tower = await loadTower(location, "picture", 1);
    const pixels = await Promise.all(reference.pictures.map(({ file }) => pixelsOf(file)));
    const together = await encode(tower, pictureInput(Buffer.concat(pixels)));
    for (const [i, { vector }] of reference.pictures.entries()) expect(dot(together[i], vector)).toBeGreaterThan(0.975);
    expect(dot((await encode(tower, pictureInput(pixels[1])))[0], together[1])).toBeCloseTo(1, 5);
  });
});
