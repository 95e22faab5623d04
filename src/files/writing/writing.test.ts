import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { xmpPacket } from "../../../test/pictures.ts";
import { pathKey, tidyKeywords } from "../description.ts";
import { changeOf, isNoChange } from "./fields.ts";
import { applyIntent, isAsIntended, takeBack } from "./intent.ts";
import { withIptcFields } from "./iptc-fields.ts";
import { applyPatch, makePatch } from "./patch.ts";
import { readSidecarFile, rewriteSidecar } from "./sidecar-file.ts";

const RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"';
const DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"';
const seeded = { seed: 1, numRuns: 150 };

function written(bytes, wishes) {
  const { fields, description } = readSidecarFile(bytes);
  const intent = { had: description, wishes, texts: {} };
  const after = applyIntent(fields, intent);
  const edit = { before: fields, after, had: description, change: changeOf(description, wishes) };
  return { ...rewriteSidecar(bytes, after), intent, edit };
}

describe("changing a sidecar", () => {
  const heron = [{ path: ["heron"], state: "present" }];
  const plain = xmpPacket({ "dc:subject": ["old"] });

  it.each(
    Object.entries({
      "a byte order mark and CRLF": Buffer.from(`\ufeff${plain.replaceAll("\n", "\r\n")}`),
      "UTF-16": Buffer.from(`\ufeff${plain}`, "utf16le"),
      "big-endian UTF-16": Buffer.from(`\ufeff${plain}`, "utf16le").swap16(),
      "a late declaration and a comment": Buffer.from(`\n<?xml version="1.0"?><!-- 🦢 -->${plain}`),
      "an attribute for a list": Buffer.from(
        `<rdf:RDF ${RDF}><rdf:Description ${DC} dc:subject='old' dc:format="a>b"/></rdf:RDF>`,
      ),
      "plain text for a list": Buffer.from(
        `<rdf:RDF ${RDF}><rdf:Description><dc:subject ${DC}>old</dc:subject></rdf:Description></rdf:RDF>`,
      ),
      "other prefixes": Buffer.from(
        plain
          .replaceAll("rdf:", "r:")
          .replace("xmlns:rdf", "xmlns:r")
          .replaceAll("dc", "ns1")
          .replace("org/ns1", "org/dc"),
      ),
      CDATA: Buffer.from(plain.replace("old", "<![CDATA[old]]>")),
      "the field twice": Buffer.from(
        plain.replace("</rdf:Description>", "<dc:subject><rdf:Bag/></dc:subject></rdf:Description>"),
      ),
    }),
  )("works with %s", (_, bytes) => {
    const result = written(bytes, heron);
    expect(readSidecarFile(result.bytes).description.keywords).toEqual([["old"], ["heron"]]);
    expect(result.bytes.subarray(0, 20)).toEqual(bytes.subarray(0, 20));
  });

  it("leaves every other byte where it was, the same names inside a structure included", () => {
    const others = `<!-- mine --><dc:relation rdf:parseType="Resource"><dc:subject>inner</dc:subject></dc:relation>\t\r\n`;
    const text = plain.replace("<dc:subject>", `${others}<dc:subject>`);
    const result = written(Buffer.from(text), [...heron, { path: ["inner"], state: "absent" }]).bytes.toString();
    expect(result.startsWith(text.slice(0, text.indexOf(others) + others.length))).toBe(true);
    expect(result.endsWith("</rdf:RDF></x:xmpmeta>")).toBe(true);
  });

  it("drops a path's ancestors from the flat list with it, unless something else needs them", () => {
    const bytes = xmpPacket({
      "dc:subject": ["Birds", "heron", "Places", "Kenya", "Lamu"],
      "lr:hierarchicalSubject": ["Birds|heron", "Places|Kenya", "Places|Lamu"],
    });
    const wishes = [
      ["Birds", "heron"],
      ["Places", "Kenya"],
    ].map((path) => ({ path, state: "absent" }));
    expect(written(Buffer.from(bytes), wishes).edit.after).toMatchObject({
      subject: ["Places", "Lamu"],
      pipePaths: ["Places|Lamu"],
    });
  });

  it("takes a keyword out of the Metadata Working Group's tree, also where its fields are attributes", () => {
    const node = (fields, inside = "") => `<rdf:li><rdf:Description ${fields}>${inside}</rdf:Description></rdf:li>`;
    const birds = `<k:Children><rdf:Bag>${node('k:Keyword="heron"')}${node('k:Keyword="a|b &amp; c"')}</rdf:Bag></k:Children>`;
    const tree = `<k:Keywords xmlns:k="http://www.metadataworkinggroup.com/schemas/keywords/"><rdf:Description><k:Hierarchy>
      <rdf:Bag>${node('k:Keyword="Birds" k:Applied="True"', birds)}</rdf:Bag></k:Hierarchy></rdf:Description></k:Keywords>`;
    const text = xmpPacket({ "dc:subject": ["Birds", "heron"] }).replace("<dc:subject>", `${tree}<dc:subject>`);
    const { bytes, edit } = written(Buffer.from(text), [{ path: ["heron"], state: "absent" }]);
    expect(edit.before.mwgKeywords).toEqual(["Birds", "Birds\nheron", "Birds\na|b & c"]);
    expect(readSidecarFile(bytes).fields.mwgKeywords).toEqual(["Birds", "Birds\na|b & c"]);
  });

  const name = fc.constantFrom("a", "B", "b", "c", "AC/DC", "é", "<&>", "007", "x y");
  const path = fc.array(name, { minLength: 1, maxLength: 3 });
  const wishes = fc.uniqueArray(fc.record({ path, state: fc.constantFrom("present", "automatic", "absent") }), {
    selector: (wish) => pathKey(wish.path),
    maxLength: 4,
  });
  const sidecar = fc
    .tuple(fc.array(path, { maxLength: 4 }), fc.boolean(), fc.boolean())
    .map(([paths, allLevels, tagsList]) =>
      Buffer.from(
        xmpPacket({
          "dc:subject": paths.flatMap((one) => (allLevels ? one : one.slice(-1))),
          "lr:hierarchicalSubject": paths.filter((one) => one.length > 1).map((one) => one.join("|")),
          ...(tagsList && { "digiKam:TagsList": paths.map((one) => one.join("/")) }),
        }),
      ),
    );

  it("does what any wishes say, keeps every other keyword, and is done after one go", () => {
    fc.assert(
      fc.property(sidecar, wishes, (bytes, wished) => {
        const { description, intent, bytes: once } = written(bytes, wished);
        expect(isAsIntended(readSidecarFile(bytes).description, description, intent)).toBe(true);
        expect(isNoChange(written(once, wished).edit.change)).toBe(true);
      }),
      seeded,
    );
  });

  it("takes an edit back, and keeps a keyword that another app added after it", () => {
    fc.assert(
      fc.property(sidecar, wishes, (bytes, wished) => {
        const first = written(bytes, wished);
        const later = written(first.bytes, [{ path: ["theirs"], state: "present" }]).bytes;
        const { fields, description } = readSidecarFile(later);
        const undone = rewriteSidecar(later, takeBack(fields, description, first.edit)).description;
        const keys = (paths) => tidyKeywords(paths).map(pathKey).sort();
        expect(keys(undone.keywords)).toEqual(keys([...first.intent.had.keywords, ["theirs"]]));
      }),
      seeded,
    );
  });
});

describe("IPTC", () => {
  const block = (...datasets) =>
    Buffer.concat(
      datasets.map(([id, text]) =>
        Buffer.from([0x1c, id >> 8, id & 255, 0, text.length, ...Buffer.from(text, "latin1")]),
      ),
    );
  const rewritten = (bytes) => withIptcFields(bytes, { iptc: [] }, { iptc: ["new"] });

  it("turns every text into UTF-8, and keeps binary and unknown fields", () => {
    expect(rewritten(block([0x200, "\0\x04"], [0x250, "Jos\xe9"], [0x2ca, "\xff"], [0x3f0, "\xe9"]))).toEqual(
      block(
        [0x15a, "\x1b%G"],
        [0x200, "\0\x04"],
        [0x219, "new"],
        [0x250, "Jos\xc3\xa9"],
        [0x2ca, "\xff"],
        [0x3f0, "\xe9"],
      ),
    );
  });

  it("refuses a block that it can't carry over whole", () => {
    expect(() => rewritten(block([0x15a, "\x1b$B"]))).toThrow("character set");
    expect(() => rewritten(Buffer.concat([block([0x250, "a"]), Buffer.from("junk")]))).toThrow("damaged");
  });
});

describe("a patch", () => {
  it("gives back the old bytes, whatever was moved, added or lost", () => {
    const pieces = fc.array(fc.uint8Array({ maxLength: 300, size: "max" }), { maxLength: 6 });
    fc.assert(
      fc.property(pieces, fc.array(fc.nat(7)), (all, order) => {
        const [old, now] = [Buffer.concat(all), Buffer.concat(order.map((index) => all[index] ?? Buffer.alloc(99)))];
        expect(applyPatch(now, makePatch(now, old)).equals(old)).toBe(true);
      }),
      seeded,
    );
  });

  it("doesn't hold the image data", () => {
    const image = Buffer.from(Uint32Array.from({ length: 1 << 18 }, (_, at) => Math.imul(at, at * 2654435761)).buffer);
    const [old, now] = [
      [Buffer.from("old header"), image],
      [image, Buffer.from("a new trailer")],
    ].map((parts) => Buffer.concat(parts));
    expect(makePatch(now, old).length).toBeLessThan(100);
  });
});
