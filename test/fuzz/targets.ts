import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { KithError } from "../../src/errors.ts";
import { LightroomCatalog } from "../../src/files/lightroom/lightroom-catalog.ts";
import { openMatrix } from "../../src/files/npy.ts";
import { openPicture } from "../../src/files/picture.ts";
import { blockMeans } from "../../src/files/pixels/block-means.ts";
import { readSidecar } from "../../src/files/sidecar.ts";
import { readTable } from "../../src/files/tables/read-table.ts";
import { readVocabulary } from "../../src/files/vocabulary/read-vocabulary.ts";
import { applyIntent, type Intent, isAsIntended } from "../../src/files/writing/intent.ts";
import { readPictureFile } from "../../src/files/writing/picture-file.ts";
import { readSidecarFile, rewriteSidecar } from "../../src/files/writing/sidecar-file.ts";
import { bareName, countIn, subjectOf } from "../../src/retrieval/phrasing.ts";
import { writeLightroom } from "../lightroom.ts";
import * as seeds from "./seeds.ts";

export interface Target {
  seeds(folder: string): Buffer[] | Promise<Buffer[]>;
  isText?: boolean;
  /** How many inputs take about a third of a second. */
  runs: number;
  /** Throws a `KithError` to refuse the input. `saved` puts it into a file of that name. */
  read(bytes: Buffer, saved: (name: string, bytes?: Buffer) => string): unknown;
}

export const saver =
  (folder: string, input: Buffer) =>
  (name: string, bytes = input) => {
    writeFileSync(join(folder, name), bytes);
    return join(folder, name);
  };

function check(holds: boolean, what: string): void {
  if (!holds) throw new Error(what);
}

async function drain(items: AsyncIterable<unknown>): Promise<void> {
  for await (const _ of items);
}

const intentFor = (had: Intent["had"]): Intent => ({
  had,
  wishes: [
    { path: ["Birds", "heron"], state: "absent" },
    { path: ["Sky", "dusk"], state: "automatic" },
  ],
  texts: { caption: "<New> & é" },
});

/** Lightroom's columns have no types. Each pair of bytes puts one of these into one of them. */
const ODD_VALUES = [null, 0, 2, -1.5, "", "a,b|c", Buffer.from("\0\0\0\0x\xff")];
let cleanLightroom: Buffer;

async function readOddLightroom(choices: Buffer, file: string): Promise<void> {
  const database = new Database(file).exec("PRAGMA synchronous = OFF");
  const columns = database
    .prepare(
      "SELECT t.name, c.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c WHERE c.name NOT LIKE 'id%'",
    )
    .raw()
    .all();
  for (let at = 0; at < Math.min(choices.length - 1, 8); at += 2) {
    const [table, column] = columns[choices[at] % columns.length];
    database.prepare(`UPDATE ${table} SET ${column} = ?`).run(ODD_VALUES[choices[at + 1] % ODD_VALUES.length]);
  }
  database.close();
  const catalog = await LightroomCatalog.open(file, `${file}-copy`);
  try {
    const pictures = [...catalog.pictures()];
    const texts = [
      ...catalog.roots.flatMap(({ path, relativePath, samples }) => [path, relativePath ?? "", ...samples]),
      ...pictures.flatMap(({ paths, description }) => [...paths, ...description.captions]),
    ];
    check(
      texts.every((text) => typeof text === "string"),
      "A path or a caption isn't text",
    );
  } finally {
    catalog.close();
  }
}

let cleanJpeg: { bytes: Buffer; means: Buffer } | undefined;

export const TARGETS: Record<string, Target> = {
  "a picture's layout and metadata": {
    seeds: seeds.pictures,
    runs: 400,
    // Under a RAW's name, a file is read from the disk in pieces.
    read: (bytes, saved) => openPicture(saved(bytes.length % 2 ? "a.jpg" : "a.nef")),
  },
  "a picture's pixels": {
    seeds: seeds.pictures,
    runs: 40,
    async read(_, saved) {
      const picture = await openPicture(saved("a.jpg"));
      check((await picture.pixels()).length === 224 * 224 * 3, "The square has another size");
      await picture.preview(64);
    },
  },
  "the JPEG kernel": {
    async seeds() {
      const all = await seeds.jpegs();
      cleanJpeg = { bytes: all[1], means: Buffer.from(blockMeans(all[1])?.data ?? []) };
      return all;
    },
    runs: 200,
    read(bytes) {
      const raster = blockMeans(bytes);
      check(!raster || raster.data.length === raster.width * raster.height * 3, "The means have another size");
      const after = cleanJpeg && blockMeans(cleanJpeg.bytes);
      check(!!after && !!cleanJpeg?.means.equals(after.data), "It changed the next picture");
    },
  },
  "embedding's edit of a picture": {
    seeds: seeds.pictures,
    runs: 400,
    read(bytes) {
      const carrier = readPictureFile(bytes, "a.jpg");
      carrier.blocksFor(applyIntent(carrier.fields, intentFor(carrier.description)));
    },
  },
  "an XMP sidecar and its edit": {
    seeds: seeds.sidecars,
    isText: true,
    runs: 500,
    read(bytes) {
      const { fields, description } = readSidecarFile(bytes);
      const intent = intentFor(description);
      const now = readSidecarFile(rewriteSidecar(bytes, applyIntent(fields, intent)).bytes).description;
      if (!isAsIntended(description, now, intent)) throw new KithError("bad-input", "It wouldn't read back as decided");
    },
  },
  "a caption file": {
    seeds: seeds.captionFiles,
    isText: true,
    runs: 100,
    read: (_, saved) => readSidecar({ path: saved("a.txt"), kind: "text" }),
  },
  "a table": { seeds: seeds.tables, isText: true, runs: 150, read: (_, saved) => drain(readTable(saved("table"))) },
  "a workbook": {
    seeds: () => [Buffer.from(seeds.WORKBOOK.join("\n"))],
    isText: true,
    runs: 40,
    read: (bytes, saved) => drain(readTable(saved("a.xlsx", seeds.workbookOf(bytes.toString().split("\n"))))),
  },
  "a vocabulary": {
    seeds: seeds.vocabularies,
    isText: true,
    runs: 200,
    read: (_, saved) => readVocabulary(saved("terms")),
  },
  "a Lightroom catalog": {
    seeds(folder) {
      const photos = [{ root: "D:/Photos/", file: "a/b.NEF", sidecars: "JPG", keywords: ["Birds|heron"], title: "T" }];
      cleanLightroom = readFileSync(writeLightroom(join(folder, "seed.lrcat"), { photos }));
      return Array.from({ length: 256 }, (_, at) => Buffer.of(at, at >> 3, 7 * at, at >> 1));
    },
    runs: 30,
    read: (bytes, saved) => readOddLightroom(bytes, saved("a.lrcat", cleanLightroom)),
  },
  "a .npy file": {
    seeds: seeds.matrices,
    runs: 200,
    read: async (_, saved) => drain((await openMatrix(saved("a.npy"))).batches()),
  },
  "a query": {
    seeds: seeds.queries,
    isText: true,
    runs: 1_000,
    read(bytes) {
      const subject = subjectOf(bytes.toString().slice(0, 10_000));
      bareName(subject, ["boat"]);
      countIn(subject);
    },
  },
};

/** What the runtime says of a slip in a reader, which tells a user nothing about their file. */
const SLIP =
  /Cannot read prop|is not (a function|iterable)|call stack|out of (range|bounds)|Invalid (typed )?(array|string) length|\b(undefined|NaN)\b(?! (entity|prefix))/i;

export const isClearRefusal = (error: unknown): boolean => error instanceof KithError && !SLIP.test(error.message);
