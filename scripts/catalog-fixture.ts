// Makes the test fixture of the catalog format that the built Kith writes: npx tsx scripts/catalog-fixture.ts
// Run it once for each new format, before its release. The fixture of a released format never changes.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import Database from "better-sqlite3";
import sharp from "sharp";
import { packageFile } from "../src/package-file.ts";
import { pictureMaker } from "../test/archive.ts";
import { answersOf, fixtureOf, MADE_IN } from "../test/catalog-fixture.ts";
import { writeNpy } from "../test/npy.ts";
import { rawFile, withXmp, xmpPacket } from "../test/pictures.ts";

const { Collection }: typeof import("../src/index.ts") = await import(packageFile("dist/index.js"));

const SHAPES = {
  circle: '<circle cx="32" cy="32" r="22"/>',
  square: '<path d="M12 12h40v40H12z"/>',
  triangle: '<path d="M32 8 56 54H8z"/>',
};
const COLOURS = ["red", "green", "blue", "orange"];

const at = (name: string) => join(MADE_IN, name);

function put(name: string, contents: string | Uint8Array): string {
  mkdirSync(dirname(at(name)), { recursive: true });
  writeFileSync(at(name), contents);
  return at(name);
}

function drawn(shape: keyof typeof SHAPES, colour: string): Promise<Buffer> {
  const svg = `<svg width="64" height="64"><g fill="${colour}">${SHAPES[shape]}</g></svg>`;
  return sharp(Buffer.from(svg)).flatten({ background: "white" }).jpeg().toBuffer();
}

async function makeFiles(): Promise<void> {
  for (const colour of COLOURS) {
    const packet = (shape: string) =>
      xmpPacket({ "dc:subject": [colour], "lr:hierarchicalSubject": [`Shapes|${shape}`] });
    put(`photos/circles/${colour}.jpg`, withXmp(await drawn("circle", colour), packet("circle")));
    put(`photos/squares/${colour}.jpg`, withXmp(await drawn("square", colour), xmpPacket({ "dc:subject": ["old"] })));
    put(`photos/squares/${colour}.xmp`, packet("square"));
    put(`photos/triangles/${colour}.jpg`, await drawn("triangle", colour));
  }
  put("photos/circles/red.txt", "A red circle on a white page.");
  put("photos/new/cópia.jpg", await drawn("triangle", "red"));
  put("photos/new/purple.jpg", await drawn("circle", "purple"));
  put("photos/new/black.nef", await rawFile("nef", await drawn("square", "black")));
  put("photos/new/gone.jpg", await drawn("triangle", "black"));
  put("photos/new/broken.jpg", "not a picture");
  put("photos/left-out/grey.jpg", await drawn("circle", "grey"));
  const rows = COLOURS.map((colour) => `photos/triangles/${colour}.jpg,"triangle; ${colour}",One ${colour} triangle`);
  put("table.csv", ["file,keywords,caption", ...rows].join("\n"));
  put("vocabulary.txt", "Shapes\n\tcircle\n\t\t{disc}\n\tsquare\n\ttriangle\n\tstar\n[Family]\n\tDoe, Jo\n");
  const imported = pictureMaker().shoots(6, 10);
  const lines = imported.map(({ file, keywords }) => JSON.stringify({ file, keywords }));
  put("imported/items.jsonl", lines.join("\n"));
  writeNpy(
    at("items.npy"),
    imported.map(({ vector }) => vector),
  );
}

rmSync(MADE_IN, { recursive: true, force: true });
await makeFiles();
const photos = await Collection.open({ catalog: at("catalog") });
const paths = (...names: string[]) => ({ paths: names.map((name) => at(`photos/${name}`)) });
await photos.index({ folders: [at("photos")], table: at("table.csv"), vocabulary: at("vocabulary.txt") });
await photos.index({ table: at("imported/items.jsonl"), vectors: at("items.npy") });
rmSync(at("items.npy"));

// Written: into new sidecars, existing ones and a picture.
await photos.accept({ ...paths("new/purple.jpg", "new/black.nef"), keyword: ["Cão", "Family|Doe, Jo"] });
await photos.reject({ ...paths("squares/red.jpg"), keyword: ["red"] });
await photos.write();
await photos.accept({ ...paths("circles/blue.jpg"), keyword: ["007"] });
await photos.write({ embed: true });
// Undone: a write, and then its decision.
const mistake = await photos.accept({ ...paths("triangles/green.jpg"), keyword: ["mistake"] });
await photos.write();
await photos.undo();
await photos.undo({ id: mistake.id });
// Pending.
await photos.editKeywords({ rename: "orange", to: "amber" });
await photos.editKeywords({ neverSuggest: ["castle"] });
await photos.accept({ ...paths("new/purple.jpg"), keyword: ["circle"], minConfidence: 1e-6 });
await photos.accept({ ...paths("new/gone.jpg", "new/cópia.jpg", "left-out"), keyword: ["keeper"] });
await photos.describe({ ...paths("circles/green.jpg"), title: "Go", caption: "A green light.", order: ["green"] });
await photos.dismiss({ keyword: ["boat", "car"] });
await photos.forget({ folder: at("photos/left-out") });
rmSync(at("photos/new/gone.jpg"));
await photos.index();
await photos.learn();
const answers = await answersOf(photos, MADE_IN);
await photos.close();

const database = new Database(at("catalog/catalog.sqlite"));
const fixture = fixtureOf(database.pragma("user_version", { simple: true }) as number);
database.exec("VACUUM").close();
rmSync(fixture, { recursive: true, force: true });
cpSync(MADE_IN, join(fixture, "files"), {
  recursive: true,
  filter: (path) => !/catalog\.sqlite|\.lock|previews/.test(path),
});
writeFileSync(join(fixture, "catalog.sqlite.gz"), gzipSync(readFileSync(at("catalog/catalog.sqlite"))));
writeFileSync(join(fixture, "answers.json"), `${JSON.stringify(answers)}\n`);
rmSync(MADE_IN, { recursive: true });
