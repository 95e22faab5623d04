import { once } from "node:events";
import { readFileSync, truncateSync } from "node:fs";
import { request } from "node:http";
import { basename } from "node:path";
import { describe, expect, it } from "vitest";
import { LIMITS } from "../src/limits.ts";
import { jpegWith, subject } from "./deciding.ts";
import { type Flood, PICTURE_FLOODS, png, SIDECAR_FLOODS, TABLE_FLOODS, VOCABULARY_FLOODS } from "./fuzz/floods.ts";
import { WORKBOOK, workbookOf } from "./fuzz/seeds.ts";
import { startKith } from "./mishaps.ts";
import { xmpPacket } from "./pictures.ts";
import { workspace } from "./workspace.ts";

/** The system ends any process that goes past these, whatever else the machine is doing. */
const capped = (megabytes: number, seconds: number) => [
  "prlimit",
  `--data=${megabytes * 2 ** 20}`,
  `--cpu=${seconds}`,
  "--core=0",
];
const REFUSING = capped(700, 10);
/** With room for the model. */
const INDEXING = capped(1_500, 40);

function setUp() {
  const space = workspace();
  const put = (name: string, flood: Flood) => {
    const file = space.write(name, Array.isArray(flood) ? flood[0] : flood);
    if (Array.isArray(flood)) truncateSync(file, flood[1]);
    return file;
  };
  const kith = (args: string[], launcher = REFUSING) => startKith(space.catalog, args, launcher).ended;
  /** The reason for each file that was skipped, by its name. */
  const index = async (folder: string): Promise<Record<string, string>> => {
    const { status, stdout, stderr } = await kith(["index", space.path(folder), "--json"], INDEXING);
    expect(status, stderr).toBe(0);
    return Object.fromEntries(JSON.parse(stdout).skipped.map(({ file, reason }) => [basename(file), reason]));
  };
  return { ...space, put, kith, index };
}

const saying = (text: string) => expect.stringContaining(text);
const tooLong = "a".repeat(LIMITS.keywordCharacters + 1);

describe.runIf(process.platform === "linux")("with little memory and processor time", () => {
  it("skips pictures and sidecars past each limit, and doesn't embed into a huge file", async () => {
    const { put, index, kith } = setUp();
    const sidecars: Record<string, Flood> = {
      "large.xmp": [Buffer.of(), 100 * LIMITS.sidecarBytes],
      "long.xmp": subject(tooLong),
      "levels.xmp": xmpPacket({ "lr:hierarchicalSubject": ["a|".repeat(LIMITS.keywordLevels + 1)] }),
      "many.txt": "a,".repeat(LIMITS.keywordsOfPicture + 1),
    };
    const jpeg = await jpegWith();
    for (const [name, flood] of Object.entries(sidecars)) {
      put(`a/${name}`, flood);
      put(`a/${name.slice(0, -4)}.jpg`, jpeg);
    }
    put("a/pixels.png", png(40_000, LIMITS.picturePixels / 40_000 + 1));
    put("a/side.png", png(LIMITS.pictureSide + 1, 1));
    put("a/interlaced.png", png(16_000, 16_000, { interlaced: 1 }));
    put("a/drawing.svg", [Buffer.from("<svg>"), 100 * LIMITS.sidecarBytes]);
    const huge = put("a/huge.jpg", [await jpegWith(), LIMITS.embeddingBytes + 1]);
    expect(await index("a")).toEqual({
      "large.xmp": saying("limit of 16 MB"),
      "long.xmp": saying("longer than 1,000 characters"),
      "levels.xmp": saying("over 100 levels"),
      "many.txt": saying("limit of 10,000"),
      "pixels.png": saying("limit of 1,000 megapixels"),
      "side.png": saying("limit of 300,000 pixels a side"),
      "interlaced.png": saying("limit of 250 megapixels"),
      "drawing.svg": saying("limit of 16 MB"),
    });
    await kith(["accept", huge, "--keyword", "heron"]);
    expect(await kith(["write", "--embed"])).toMatchObject({ status: 0, stderr: saying("limit of 1024 MB") });
  });

  it("refuses arguments, tables and vocabularies past each limit", async () => {
    const { put, kith, path } = setUp();
    const workbook = workbookOf(WORKBOOK);
    // The last part's entry gives its size, which counts only where it is packed.
    const entry = workbook.lastIndexOf("PK\x01\x02");
    workbook.writeUInt16LE(8, entry + 10);
    workbook.writeUInt32LE(2 ** 30 + 1, entry + 24);
    // Two parents on each of 30 levels make a thousand million paths.
    const lattice = Array.from({ length: 60 }, (_, at) => `t${at},t${(at | 1) + 1};t${(at | 1) + 2}\n`).join("");
    const refusals: [string[], string][] = [
      [["search", "a".repeat(LIMITS.queryCharacters + 1)], "10,?000"],
      [["search", ...Array(1_001).fill("--like=a.jpg")], "1,?000"],
      [["accept", path(), "--keyword", tooLong], "1,?000"],
      [["index", "--table", put("line.csv", "a".repeat(30_000_000))], "16,000,000 characters"],
      [["index", "--table", put("large.xlsx", workbook)], "over 1 GB"],
      [["index", "--vocabulary", put("deep.txt", "a|".repeat(LIMITS.keywordLevels + 1))], "100 levels"],
      [["index", "--vocabulary", put("paths.csv", `term,broader\n${lattice}`)], "1,000,000 paths"],
    ];
    for (const [args, limit] of refusals)
      expect((await kith(args)).stderr).toMatch(new RegExp(`^kith: .*${limit}.*\\n$`));
  });

  it("refuses an upload and a request past their limits, also where they don't say how long they are", async () => {
    const server = startKith(workspace().catalog, ["serve", "--port", "0", "--json"], REFUSING);
    const { url } = JSON.parse((await once(server.child.stdout, "data"))[0]);
    for (const [route, limit] of Object.entries({ uploads: LIMITS.uploadBytes, search: LIMITS.requestBytes })) {
      // It never ends, so the answer can't wait for that.
      const sending = request(`${url}api/${route}`, { method: "POST", agent: false }).on("error", () => {});
      sending.write(Buffer.alloc(limit + 1, " "));
      const [answer] = await once(sending, "response");
      sending.destroy();
      expect(answer.statusCode).toBe(413);
    }
    expect((await fetch(`${url}api/status`, { method: "POST" })).status).toBe(200);
  });

  it("reads or skips pictures and sidecars that are built to take hours or gigabytes", async () => {
    const { put, index, kith, path } = setUp();
    for (const [name, flood] of Object.entries(PICTURE_FLOODS)) put(`a/${name}`, await flood());
    const jpeg = await jpegWith();
    for (const [name, flood] of Object.entries(SIDECAR_FLOODS)) {
      put(`a/sidecars/${name}`, await flood());
      put(`a/sidecars/${name.slice(0, -4)}.jpg`, jpeg);
    }
    const skipped = await index("a");
    expect(Object.entries(skipped).filter(([, reason]) => /crashed/.test(reason))).toEqual([]);
    expect(skipped).toMatchObject({ "endless-filter.svg": saying("takes over"), "many-tags.txt": saying("10,000") });
    await kith(["accept", path("a/sidecars"), "--keyword", "heron"]);
    expect(await kith(["write"])).toMatchObject({ status: 0 });
    expect(readFileSync(path("a/sidecars/blank-tag.xmp"), "utf8").includes("heron")).toBe(true);
  });

  it.each([
    ["--table", TABLE_FLOODS],
    ["--vocabulary", VOCABULARY_FLOODS],
  ])("reads or refuses such a file given as %s", async (option, floods) => {
    const { put, kith, path } = setUp();
    put("a/a.jpg", await jpegWith());
    for (const [name, flood] of Object.entries(floods)) {
      const { status, stderr } = await kith([
        "index",
        path("a"),
        "--dry-run",
        "--json",
        option,
        put(name, await flood()),
      ]);
      if (status !== 0) expect(stderr.slice(0, 2_000)).toMatch(new RegExp(`^kith: .*${name}`));
    }
  });
});
