import * as fs from "node:fs";
import { getAttributeSync, setAttributeSync } from "@napi-rs/xattr";
import { afterEach, describe, expect, it } from "vitest";
import { jpegWith, library, subject, unique } from "../../../test/deciding.ts";
import { indexMetadata } from "../../../test/library.ts";
import { exiftool, rawFile, withIptc, xmpPacket } from "../../../test/pictures.ts";
import { fileAt } from "../../catalog/files.ts";
import { findPicture } from "../../files/folder.ts";
import { openPicture } from "../../files/picture.ts";
import { locateModel } from "../../model/location.ts";
import { Context } from "../context.ts";
import { isAsIndexed } from "./reread.ts";
import { job as undoJob } from "./undo-job.ts";
import { job as writeJob } from "./write-job.ts";

const contexts: Context[] = [];
afterEach(() => Promise.all(contexts.splice(0).map((context) => context.close())));

/** Runs the jobs in this process, which saves starting one for each. */
async function setUp(files) {
  const space = await library(files);
  const context = new Context({ catalog: space.catalog, model: locateModel() });
  contexts.push(context);
  return {
    ...space,
    write: (options = {}) => writeJob(context, options, () => {}),
    unwrite: ({ id }: { id?: number }) => undoJob(context, id as number, () => {}),
    isCurrent: (name) => isAsIndexed(fileAt(context.catalog, space.at(name)), findPicture(space.at(name))),
    embedded: async (name) => (await openPicture(space.at(name))).description.keywords.map((path) => path.join("|")),
  };
}

const raw = async (format) => rawFile(format, await unique().jpeg().toBuffer());
const RATED = '<xmp:Rating xmlns:xmp="http://ns.adobe.com/xap/1.0/">4</xmp:Rating></rdf:Description>';

describe("writing sidecars", () => {
  it("previews, carries embedded keywords into a sidecar that has none, and undoes to the byte", async () => {
    const { write, unwrite, accept, reject, contents, inSidecar, keywords, unwritten, isCurrent, at } = await setUp({
      "1.jpg": jpegWith("old", "wrong"),
      "2.jpg": jpegWith("inside"),
      "2.xmp": xmpPacket({}).replace("</rdf:Description>", RATED),
      "3.jpg": jpegWith("wrong"),
    });
    const before = contents();
    await reject("", "wrong");
    await accept("1.jpg", "Birds|鷺", "<&>");
    await accept("2.jpg", "-all=");
    const preview = await write({ dryRun: true });
    expect(preview.changes[0]).toMatchObject({
      target: at("1.jpg.xmp"),
      created: true,
      removed: [{ keyword: "wrong" }],
    });
    expect(preview.notes.join()).toMatch(/Lightroom ignores a sidecar.*safe order/);
    expect(contents()).toEqual(before);

    const written = await write();
    expect(written).toMatchObject({ changes: preview.changes, skipped: [], unwritten: 0 });
    expect(await inSidecar("1.jpg.xmp")).toEqual(["old", "Birds|鷺", "<&>"]);
    expect(await inSidecar("2.xmp")).toEqual(["inside", "-all="]);
    expect(await inSidecar("3.jpg.xmp")).toEqual([]);
    expect(["1.jpg", "2.jpg", "3.jpg"].every(isCurrent)).toBe(true);
    expect(await write({ paths: [at()] })).toMatchObject({ changes: [] });

    expect(await unwrite(written)).toEqual([]);
    expect(contents()).toEqual(before);
    expect([await keywords("2.jpg"), await unwritten()]).toEqual([["inside", "-all= accepted"], 5]);
  });

  it("never lets two photos share a new sidecar, and gives each copy the decisions alone", async () => {
    const copy = await jpegWith();
    const { write, accept, contents, inSidecar, keywords, at } = await setUp({
      "alone.nef": raw("nef"),
      "stem.cr2": raw("cr2"),
      "stem.jpg": jpegWith(),
      "x.jpg": copy,
      "x.xmp": subject("only here"),
      "y.jpg": copy,
    });
    for (const name of ["alone.nef", "stem.cr2", "x.jpg"]) await accept(name, "heron");
    await write({ paths: [at("alone.nef"), at("stem.cr2"), at("x.jpg")], embed: false });
    expect(Object.keys(contents()).filter((name) => name.endsWith(".xmp"))).toEqual([
      "alone.xmp",
      "stem.cr2.xmp",
      "x.xmp",
    ]);
    expect(await keywords("stem.jpg")).toEqual([]);
    expect((await write()).changes).toEqual([]);
    await write({ paths: [at("y.jpg")] });
    expect(await inSidecar("y.jpg.xmp")).toEqual(["heron"]);
  });

  it("reports what it can't write by name, writes the rest, and finishes once the cause is gone", async () => {
    const names = ["readonly", "linked", "broken", "changed", "gone", "fine"];
    const files = names.flatMap((name) => [
      [`${name}.jpg`, jpegWith()],
      [`${name}.xmp`, subject("old")],
    ]);
    const { write, accept, at, path, put, contents, index } = await setUp({
      ...Object.fromEntries(files),
      "broken.xmp": "<x",
    });
    await accept("", "heron");
    fs.chmodSync(at("readonly.xmp"), 0o444);
    fs.linkSync(at("linked.xmp"), path("link"));
    put("changed.xmp", subject("old", "newer"));
    fs.renameSync(at("gone.jpg"), path("gone.jpg"));
    const before = contents();
    const { skipped, changes, unwritten } = await write({ paths: names.map((name) => at(`${name}.jpg`)) });
    expect(skipped.map(({ file, reason }) => `${file.slice(at().length + 1)}: ${reason}`)).toEqual([
      expect.stringMatching(/^readonly.xmp: It is read-only/),
      expect.stringMatching(/^linked.xmp: It has hard links/),
      expect.stringMatching(/^broken.xmp: The sidecar can't be read/),
      expect.stringMatching(/^changed.jpg: .* changed since it was indexed/),
      expect.stringMatching(/^gone.jpg: It is offline/),
    ]);
    expect([changes.length, unwritten]).toEqual([1, 5]);
    expect(contents()).toEqual({ ...before, "fine.xmp": expect.not.stringMatching(before["fine.xmp"]) });

    fs.renameSync(path("gone.jpg"), at("gone.jpg"));
    put("broken.xmp", subject());
    await index();
    fs.chmodSync(at("readonly.xmp"), 0o644);
    fs.rmSync(path("link"));
    expect(await write()).toMatchObject({ skipped: [], unwritten: 0 });
  });

  it("keeps a link a link, and a file's mode and attributes, and advances its time", async () => {
    const { write, accept, at, path, index, inSidecar } = await setUp({ "1.jpg": jpegWith() });
    fs.writeFileSync(path("real.xmp"), subject("old"), { mode: 0o640 });
    fs.symlinkSync(path("real.xmp"), at("1.xmp"));
    setAttributeSync(path("real.xmp"), "user.colour", "red");
    const ahead = Math.floor(Date.now() / 1000) + 3600;
    fs.utimesSync(path("real.xmp"), ahead, ahead);
    await index();
    await accept("1.jpg", "heron");
    await write();
    expect([fs.lstatSync(at("1.xmp")).isSymbolicLink(), await inSidecar("1.xmp")]).toEqual([true, ["old", "heron"]]);
    expect(fs.statSync(path("real.xmp")).mode & 0o777).toBe(0o640);
    expect(fs.statSync(path("real.xmp")).mtimeMs).toBeGreaterThan(ahead * 1000);
    expect(String(getAttributeSync(path("real.xmp"), "user.colour"))).toBe("red");
  });

  it.each([
    ["darktable", ["1.jpg.xmp", "2.nef.xmp", "2.xmp", "3.nef.xmp"]],
    ["digikam", ["1.jpg.xmp", "2.nef.xmp", "2.xmp", "3.nef.xmp"]],
    ["immich", ["1.jpg.xmp", "2.xmp", "3.nef.xmp"]],
    ["lightroom", ["1.jpg", "2.xmp", "3.xmp"]],
  ])("puts keywords where %s reads them, and remembers", async (app, targets) => {
    const { write, accept, at, text } = await setUp({
      "1.jpg": jpegWith(),
      "2.nef": raw("nef"),
      "2.xmp": subject("old"),
      "3.nef": raw("nef"),
    });
    await write({ for: app });
    await accept("", "heron");
    expect((await write()).changes.map(({ target }) => target).sort()).toEqual(targets.map(at));
    expect(text("2.xmp").includes("TagsList")).toBe(app === "digikam" || app === "immich");
  });
});

describe("after a write", () => {
  it("undoing the decision puts the file right at the next write", async () => {
    const { write, photos, accept, reject, keywords, inSidecar, unwritten } = await setUp({
      "1.jpg": jpegWith("old", "kept"),
    });
    const decisions = [await accept("1.jpg", "heron"), await reject("1.jpg", "old")];
    await write();
    for (const { id } of decisions) await photos.undo({ id });
    expect([await keywords("1.jpg"), await unwritten()]).toEqual([["kept", "old"], 2]);
    await write();
    expect([await inSidecar("1.jpg.xmp"), await keywords("1.jpg"), await unwritten()]).toEqual([
      ["kept", "old"],
      ["kept", "old"],
      0,
    ]);
  });

  it("undo follows a rename, and takes only Kith's change out of a file that another app has edited", async () => {
    const { write, unwrite, accept, reject, at, put, text, index, inSidecar, keywords, contents } = await setUp({
      "1.jpg": jpegWith(),
      "1.xmp": subject("old", "wrong"),
      "2.jpg": jpegWith("inside"),
      "3.jpg": jpegWith(),
    });
    await accept("", "heron");
    await reject("1.jpg", "wrong");
    const written = await write();
    for (const name of ["3.jpg", "3.jpg.xmp"]) fs.renameSync(at(name), at(`new-${name}`));
    put("1.xmp", text("1.xmp").replace("<rdf:li>old", "<rdf:li>theirs</rdf:li><rdf:li>old"));
    put("2.jpg.xmp", text("2.jpg.xmp").replace("</rdf:Description>", RATED));
    expect(await unwrite(written)).toMatchObject([{ file: at("3.jpg.xmp") }]);
    await index();
    expect(await unwrite(written)).toEqual([]);
    expect(await inSidecar("1.xmp")).toEqual(["theirs", "old", "wrong"]);
    expect(text("2.jpg.xmp")).toMatch(/>4<\/xmp:Rating>/);
    expect(text("2.jpg.xmp")).not.toMatch("heron");
    expect(await keywords("2.jpg")).toEqual(["inside", "heron accepted"]);
    expect(Object.keys(contents())).toEqual(["1.jpg", "1.xmp", "2.jpg", "2.jpg.xmp", "new-3.jpg"]);
  });

  it("undoing two writes, the earlier first, removes the sidecar that it made", async () => {
    const { write, unwrite, accept, contents, inSidecar, keywords } = await setUp({ "1.jpg": jpegWith("old") });
    const before = contents();
    await accept("1.jpg", "one");
    const first = await write();
    await accept("1.jpg", "two");
    const second = await write();
    await unwrite(first);
    expect(await inSidecar("1.jpg.xmp")).toEqual(["old", "two"]);
    await unwrite(second);
    expect([contents(), await keywords("1.jpg")]).toEqual([before, ["old", "one accepted", "two accepted"]]);
  });

  it("a keyword removed in another app stays removed; many at once are a conflict that can be undone", async () => {
    const names = ["1", "2", "3", "4", "5", "6"];
    const { write, photos, accept, at, put, index, keywords, unwritten } = await setUp(
      Object.fromEntries(names.map((name) => [`${name}.jpg`, jpegWith()])),
    );
    await accept("", "heron");
    await write();
    put("1.jpg.xmp", subject("theirs"));
    await index();
    expect([await keywords("1.jpg"), (await photos.status()).conflicts]).toEqual([["theirs"], []]);
    expect((await write({ paths: [at()] })).changes).toEqual([]);

    for (const name of names.slice(1, 5)) put(`${name}.jpg.xmp`, subject("theirs"));
    fs.rmSync(at("6.jpg.xmp"));
    await index();
    expect([await keywords("6.jpg"), await unwritten()]).toEqual([["heron accepted"], 1]);
    const { conflicts } = await photos.status();
    expect(conflicts).toMatchObject([{ keywords: 5, files: 5 }]);
    await photos.undo({ id: conflicts[0].id });
    expect([(await write()).changes.length, await keywords("2.jpg")]).toEqual([6, ["theirs", "heron accepted"]]);
    expect((await photos.status()).conflicts).toEqual([]);
  });
});

describe("embedding", () => {
  it("clears every keyword field, converts IPTC whole, keeps extended XMP, and leaves a RAW alone", async () => {
    const { write, unwrite, accept, reject, at, path, index, contents, embedded, inSidecar, isCurrent } = await setUp({
      "all.jpg": jpegWith("wrong", "kept"),
      "all.xmp": subject("wrong", "sidecar"),
      "iptc.jpg": jpegWith().then((jpeg) => withIptc(jpeg, [Buffer.from("caf\xe9", "latin1")])),
      "raw.dng": raw("dng"),
    });
    const lists = [
      "IPTC:Keywords",
      "LastKeywordXMP",
      "XMP-mediapro:CatalogSets",
      "XMP-acdsee:Keywords",
      "TagsList",
      "WeightedFlatSubject",
    ];
    fs.writeFileSync(path("long.txt"), "long ".repeat(20_000));
    await exiftool(
      ...lists.flatMap((tag) => [`-${tag}=wrong`, `-${tag}=kept`]),
      '-XMP-acdsee:Categories=<Categories><Category Assigned="1">wrong</Category><Category Assigned="1">kept</Category></Categories>',
      ...[
        "-XPKeywords=wrong;kept",
        "-XMP-mediapro:CatalogSets=Things|wrong",
        "-XMP-mwg-kw:KeywordInfo={Hierarchy=[{Keyword=Things,Children=[{Keyword=wrong},{Keyword=kept}]},{Keyword=wrong}]}",
        "-By-line=José",
        "-IPTCDigest=new",
        `-XMP-dc:Source<=${path("long.txt")}`,
        at("all.jpg"),
      ],
    );
    await index();
    const before = contents();
    const long = "長".repeat(22);
    await accept("", "Birds|鷺", long);
    await reject("", "wrong");
    const written = await write({ embed: true });
    expect(written).toMatchObject({ skipped: [], unwritten: 0 });

    const [tags] = JSON.parse(await exiftool("-j", "-G1", "-a", at("all.jpg")));
    expect([JSON.stringify(tags).includes("wrong"), tags["XMP-dc:Source"].length]).toEqual([false, 100_000]);
    expect(tags).toMatchObject({
      "IPTC:Keywords": ["kept", "鷺"],
      "IPTC:By-line": "José",
      "IFD0:XPKeywords": "kept",
      "XMP-mwg-kw:HierarchicalKeywords1": "Things",
      "XMP-mwg-kw:HierarchicalKeywords2": "kept",
      "XMP-digiKam:TagsList": ["kept", "Birds/鷺", long],
      "XMP-acdsee:Categories": '<Categories><Category Assigned="1">kept</Category></Categories>',
      "Photoshop:IPTCDigest": tags["File:CurrentIPTCDigest"],
    });
    expect(await embedded("iptc.jpg")).toEqual(["café", "Birds|鷺", long]);
    expect(await inSidecar("all.xmp")).toEqual(["sidecar", "Birds|鷺", long]);
    expect([contents()["raw.dng"], await inSidecar("raw.xmp")]).toEqual([before["raw.dng"], ["Birds|鷺", long]]);
    expect(["all.jpg", "iptc.jpg"].every(isCurrent)).toBe(true);

    await exiftool("-XMP:Rating=3", "-XMP:Subject+=theirs", at("iptc.jpg"));
    expect(await unwrite(written)).toEqual([]);
    expect(contents()).toEqual({ ...before, "iptc.jpg": expect.any(String) });
    expect(await embedded("iptc.jpg")).toEqual(["café", "theirs"]);
    expect(await exiftool("-s3", "-Rating", "-IPTC:Keywords", at("iptc.jpg"))).toBe("3\ncafé\n");
  });

  it("doesn't revive keywords that an IPTC editor has removed", async () => {
    const { write, accept, embedded } = await setUp({
      "1.jpg": jpegWith("removed", "kept").then((jpeg) => withIptc(jpeg, [Buffer.from("kept")], Buffer.alloc(16, 1))),
    });
    await accept("1.jpg", "heron");
    expect(await write({ embed: true })).toMatchObject({ skipped: [] });
    expect(await embedded("1.jpg")).toEqual(["kept", "heron"]);
  });
});

describe("titles, captions, order and renames", () => {
  it.each([false, true])("are written and undone like keywords (embedded: %s)", async (embed) => {
    const { write, unwrite, photos, at, index, contents, unwritten } = await setUp({
      "1.jpg": jpegWith("a", "dogs", "b", "paris"),
    });
    const older = [
      "-ImageDescription=Old",
      "-IPTC:ObjectName=Old",
      "-IPTC:Keywords=dogs",
      "-XMP:Title=Old",
      "-XMP:Title-de=Alt",
    ];
    await exiftool(...older, at("1.jpg"));
    await index();
    const before = contents();
    const title = "Señal <1> ".repeat(8).trim();
    await photos.editKeywords({ rename: "dogs", to: "Animals|dog" });
    await photos.editKeywords({ rename: "paris", to: "Paris" });
    await photos.describe({ paths: [at()], title, caption: "Two\nlines", order: ["b"] });
    const written = await write({ embed });
    expect(written).toMatchObject({ changes: [{ title, caption: "Two\nlines" }], skipped: [], unwritten: 0 });

    const [tags] = JSON.parse(await exiftool("-j", at(embed ? "1.jpg" : "1.jpg.xmp")));
    expect(tags).toMatchObject({ Subject: ["b", "a", "dog", "Paris"], Title: title, Description: "Two\nlines" });
    if (embed)
      expect(tags).toMatchObject({
        "Title-de": "Alt",
        ImageDescription: "Two\nlines",
        Keywords: "dog",
        ObjectName: title.slice(0, 58),
      });
    expect((await write({ embed, paths: [at()] })).changes).toEqual([]);
    await unwrite(written);
    expect([contents(), await unwritten()]).toEqual([before, 5]);
  });
});

it("keeps a picture's last keyword removed for a catalog that never saw it go", async () => {
  const { write, reject, at, path, open } = await setUp({
    "1.jpg": jpegWith("wrong"),
    "2.jpg": jpegWith("kept"),
    "2.xmp": xmpPacket({}),
  });
  await reject("1.jpg", "wrong");
  await write();
  await indexMetadata(path("fresh"), at());
  const shown = await (await open({ catalog: path("fresh") })).show({ paths: [at()] });
  expect(shown.map(({ keywords }) => keywords.map(({ keyword }) => keyword))).toEqual([[], ["kept"]]);
});
