import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, watch, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { jpegWith, library, subject, unique } from "../../../test/deciding.ts";
import { exiv2OtherTags, exiv2Values } from "../../../test/exiv2.ts";
import { contentsOf } from "../../../test/library.ts";
import { canMount, smallDrive, startKith } from "../../../test/mishaps.ts";
import { exiftool } from "../../../test/pictures.ts";
import { workspace } from "../../../test/workspace.ts";
import { openPicture } from "../../files/picture.ts";
import { moveOffsetsToBases } from "../../files/writing/heif-offsets.ts";
import { locateModel } from "../../model/location.ts";
import { packageFile } from "../../package-file.ts";
import { Context } from "../context.ts";
import { job as undoJob } from "./undo-job.ts";
import { job as writeJob } from "./write-job.ts";

const WORDS = ["Cão", "鷺", "цапля", "بلشون", "बगुला", "🦢", "007", "-all=", '$(x) <&"> #%d'];

describe("as Exiv2 reads it", () => {
  it.each([true, false])("has the keywords and all else as before, until undone (embedded: %s)", async (embed) => {
    const { photos, at, index, accept, reject, contents } = await library({
      "a.jpg": unique().withIccProfile("p3").jpeg().toBuffer(),
      "b.tif": unique().tiff({ compression: "lzw" }).toBuffer(),
      "c.png": unique().png().toBuffer(),
      "d.webp": unique().webp().toBuffer(),
      "e.heic": readFileSync(packageFile("test/fixtures/quarters.heic")),
    });
    const pictures = Object.keys(contents());
    const tags = [
      "-Artist=Ana",
      "-GPSLatitude=38.7",
      "-XMP:Rating=4",
      "-XMP:Rights=© Ana",
      "-XMP:Subject=old",
      "-XMP:Subject=wrong",
    ];
    await exiftool(...tags, ...pictures.map(at));
    await exiftool("-IPTC:Keywords=old", "-IPTC:Keywords=wrong", "-IPTC:By-line=José", at("a.jpg"), at("b.tif"));
    await exiftool(...tags, "-XMP-crs:Exposure2012=0.5", at("a.xmp"));
    const heic = readFileSync(at("e.heic"));
    moveOffsetsToBases(heic);
    writeFileSync(at("e.heic"), heic);
    await index();
    const pixels = () => Promise.all(pictures.map(async (name) => (await openPicture(at(name))).pixels()));
    const others = () =>
      [...pictures, "a.xmp"].map((name) => exiv2OtherTags(at(name)).filter((tag) => !/Byline/.test(tag)));
    const before = { bytes: contents(), others: others(), pixels: await pixels() };
    expect(before.others.every((lines) => lines.includes("Xmp.xmp.Rating 4"))).toBe(true);

    await accept("", ...WORDS, "Birds|heron");
    await reject("", "wrong");
    const { changes, skipped } = await photos.write({ embed });
    expect([changes.length, skipped]).toEqual([embed ? 6 : 5, []]);
    for (const { target } of changes) {
      expect(exiv2Values(target, "Xmp.dc.subject")).toEqual([["old", ...WORDS, "heron"].join(", ")]);
      expect(exiv2Values(target, "Xmp.lr.hierarchicalSubject")).toEqual([["old", ...WORDS, "Birds|heron"].join(", ")]);
    }
    for (const name of embed ? ["a.jpg", "b.tif"] : []) {
      expect(exiv2Values(at(name), "Iptc.Application2.Keywords")).toEqual(["old", ...WORDS, "heron"]);
      expect(exiv2Values(at(name), "Iptc.Application2.Byline")).toEqual(["José"]);
    }
    expect(others()).toEqual(before.others);
    expect((await pixels()).every((now, index) => Buffer.compare(now, before.pixels[index]) === 0)).toBe(true);

    expect(await photos.undo()).toMatchObject({ kind: "write", undone: true });
    expect(contents()).toEqual(before.bytes);
  });
});

describe("a write that is cut short", () => {
  it("leaves every file old or new after 100 kills, and the next run finishes it", { timeout: 1_800_000 }, async () => {
    const names = Array.from({ length: 40 }, (_, index) => `${index}`);
    const files = names.flatMap((name, index) => [
      [`${name}.${index < 2 ? "jpg" : "webp"}`, index < 2 ? jpegWith("old") : unique().webp().toBuffer()],
      ...(index % 2 ? [[`${name}.xmp`, subject("old")]] : []),
    ]);
    const { photos, catalog, at, accept, contents, index, unwritten } = await library(Object.fromEntries(files));
    const context = new Context({ catalog, model: locateModel() });
    onTestFinished(() => context.close());
    const undoAll = async () => {
      const writes = (await photos.history()).filter(({ kind, undone }) => kind === "write" && !undone);
      for (const { id } of writes) expect(await undoJob(context, id, () => {})).toEqual([]);
    };

    /** Starts the command, and says when it has made or removed its first file. */
    const start = (command: string) => {
      const watcher = watch(at());
      const { ended, kill } = startKith(catalog, [command]);
      ended.then(() => watcher.close());
      return { ended, kill, writing: Promise.race([once(watcher, "change"), ended]) };
    };

    // Lightroom's places make one run embed into JPEGs, update sidecars and make new ones.
    await photos.write({ for: "lightroom" });
    await accept("", "heron");
    const old = contents();
    const began = performance.now();
    await start("write").ended;
    const duration = performance.now() - began;
    const fresh = contents();
    await undoAll();

    let torn = 0;
    for (let round = 0; round < 110; round++) {
      const isUndo = round >= 100;
      if (isUndo) await writeJob(context, {}, () => {});
      const run = start(isUndo ? "undo" : "write");
      // Most of a run is start-up, so most kills are aimed at the short time in which files change.
      if (round % 5 > 0) await run.writing;
      await setTimeout(round % 5 > 0 ? 200 * Math.random() ** 3 : duration * Math.random());
      run.kill();
      await run.ended;

      const now = Object.entries(contents()).filter(([name]) => !name.startsWith(".kith-"));
      for (const [name, hash] of now) expect([old[name], fresh[name]], name).toContain(hash);
      expect(now.filter(([name]) => name in old)).toHaveLength(Object.keys(old).length);
      if (![old, fresh].some((whole) => JSON.stringify(whole) === JSON.stringify(contents()))) torn++;

      if (round % 2) await index();
      if (!isUndo) {
        expect(await writeJob(context, {}, () => {})).toMatchObject({ skipped: [], unwritten: 0 });
        expect(contents()).toEqual(fresh);
      }
      await undoAll();
      expect([contents(), await unwritten()]).toEqual([old, names.length]);
    }
    expect(torn).toBeGreaterThan(20);
  });

  it.runIf(canMount).each(["pictures", "catalog"])("loses nothing when the disk of the %s fills", async (full) => {
    const { path, write, catalog } = workspace();
    for (const folder of ["pictures", "catalog"]) write(`${folder}/.keep`, "");
    const drive = await smallDrive(path(full), 8);
    const seen = (name: string) => drive.seen(path(name));
    const kith = (...args: string[]) => startKith(catalog, args, drive.launcher).ended;

    for (let index = 0; index < 12; index++) writeFileSync(seen(`pictures/${index}.jpg`), await jpegWith("old"));
    writeFileSync(seen("pictures/0.xmp"), subject("old"));
    await kith("index", path("pictures"));
    await kith("accept", path("pictures"), "--keyword", "heron");
    const old = contentsOf(seen("pictures"));
    const states = [];
    for (const free of full === "pictures" ? [0, 12, 12] : [0, 40, 80]) {
      const { status, stderr } = await drive.withFree(free, () => kith("write", "--embed"));
      if (free === 0) expect([status, stderr]).toEqual([1, expect.stringContaining("The disk is full")]);
      states.push(contentsOf(seen("pictures")));
    }

    expect(JSON.parse((await kith("write", "--embed", "--json")).stdout)).toMatchObject({ skipped: [], unwritten: 0 });
    const fresh = contentsOf(seen("pictures"));
    expect(Object.keys(fresh)).toEqual(Object.keys(old));
    for (const state of states) for (const name in old) expect([old[name], fresh[name]]).toContain(state[name]);
    for (let index = 0; index < 12; index++) {
      expect(exiv2Values(seen(`pictures/${index}.jpg`), "Xmp.dc.subject")).toEqual(["old, heron"]);
    }
  });
});

it.runIf(process.platform === "linux")("reports a file that another program has locked", async () => {
  const { photos, at, accept } = await library({ "1.jpg": jpegWith(), "1.xmp": subject(), "2.jpg": jpegWith() });
  await accept("", "heron");
  const holder = spawn("flock", [at("1.xmp"), "sh", "-c", "echo && exec cat"]);
  await once(holder.stdout, "data");
  const report = await photos.write();
  holder.stdin.end();
  await once(holder, "exit");
  expect(report).toMatchObject({
    skipped: [{ file: at("1.xmp"), reason: expect.stringMatching(/locked/) }],
    unwritten: 1,
  });
  expect(await photos.write()).toMatchObject({ skipped: [], unwritten: 0 });
});
