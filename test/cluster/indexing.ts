import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { Catalog } from "../../src/catalog/catalog.ts";
import { filesWhere } from "../../src/catalog/files.ts";
import { keywordPath } from "../../src/catalog/keywords.ts";
import { keywordsOf } from "../../src/catalog/pictures.ts";
import { rawFile, withXmp, xmpPacket } from "../pictures.ts";
import { DRAWINGS, drawing, type workspace } from "../workspace.ts";

const THINGS = Object.keys(DRAWINGS) as (keyof typeof DRAWINGS)[];

/** A small archive by name, with keywords in pictures and sidecars, a copy, a RAW, and files that can't be read. */
export async function archiveFiles(pictures: number): Promise<Record<string, string | Buffer>> {
  const files: Record<string, string | Buffer> = {};
  for (let i = 0; i < pictures; i++) {
    const [thing, stem] = [THINGS[i % THINGS.length], `shoot ${i % 3}/${i}`];
    const jpeg = await drawing(thing, 72 + i)
      .jpeg()
      .toBuffer();
    files[`${stem}.jpg`] = i % 4 === 0 ? withXmp(jpeg, xmpPacket({ "dc:subject": [thing, "Cão"] })) : jpeg;
    if (i % 4 === 1) files[`${stem}.xmp`] = xmpPacket({ "lr:hierarchicalSubject": [`Things|${thing}`] });
    if (i % 4 === 2) files[`${stem}.txt`] = `${thing}, drawing\nA drawing of one ${thing} on white.`;
  }
  return {
    ...files,
    "a+b 100% #1?/copy é&<.jpg": files["shoot 0/3.jpg"],
    "raw/1.nef": await rawFile("nef", await drawing("owl", 300).jpeg().toBuffer(), 6, 3_000_000),
    "raw/1.nef.xmp": "<broken",
    "empty.jpg": "",
    "empty.nef": "",
    "notes.jpg": "not a picture",
    ".hidden/1.jpg": files["shoot 1/1.jpg"],
  };
}

/** All that a catalog says of the files under `root`, without ids, times and the root's own name. */
export function catalogOf(folder: string, root: string) {
  const catalog = new Catalog(folder);
  const hex = (sql: string, id: number) => catalog.column<Buffer>(sql, id).map((bytes) => bytes.toString("hex"));
  const files = filesWhere(catalog, "true ORDER BY folders.path, name");
  const described = files.map(({ path, state, content, picture, raw, takenAt, sources }) => ({
    file: path.replace(root, ""),
    state,
    raw,
    takenAt,
    sources: JSON.parse(sources),
    samePicture: files.findIndex((other) => other.picture === picture),
    keywords: keywordsOf(catalog, picture).map(({ keyword, origin }) => [keywordPath(catalog, keyword), origin]),
    hash: hex("SELECT hash FROM contents WHERE id = ?", content),
    vectors: hex("SELECT data FROM vectors WHERE content = ? ORDER BY space", content),
    signature: hex("SELECT data FROM signatures WHERE content = ?", content),
  }));
  const rows = ["contents", "pictures", "vectors"].map((table) => catalog.value(`SELECT count(*) FROM ${table}`));
  const skipped = catalog.column<string>("SELECT replace(file, ?, '') || ': ' || reason FROM skipped ORDER BY 1", root);
  catalog.close();
  return { files: described, rows, skipped };
}

/** Loaded into each of a command's processes. It notes what they open, and brings about what FAULTS asks for. */
const SABOTAGE = `
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { setTimeout } from "node:timers/promises";
const { log, hold, until, crash, kill } = JSON.parse(process.env.FAULTS);
const [{ open }, { dlopen }] = [fs.promises, process];
process.dlopen = (module, file, ...rest) => (fs.appendFileSync(log, file + "\\n"), dlopen(module, file, ...rest));
fs.promises.open = async (file, ...rest) => {
  fs.appendFileSync(log, file + "\\n");
  if (file === kill) process.kill(process.ppid, "SIGKILL");
  if (file === kill || file === crash) process.kill(process.pid, "SIGKILL");
  while (file === hold && !fs.existsSync(until)) await setTimeout(50);
  return open(file, ...rest);
};
syncBuiltinESMExports();
`;

/** Files at whose opening a process waits for the file `until`, dies, or dies with its parent. */
export type Faults = { hold?: string; until?: string; crash?: string; kill?: string };

let started = 0;

/** Starts the command, and kills it when the test ends. */
export function launch(space: ReturnType<typeof workspace>, args: string[], env = {}, faults: Faults = {}) {
  const log = space.path(`opened-${started++}.log`);
  const child = space.start(args, {
    ...env,
    NODE_OPTIONS: `--import ${space.write(`${log.slice(space.path().length)}.mjs`, SABOTAGE)}`,
    FAULTS: JSON.stringify({ log, ...faults }),
  });
  const run = {
    child,
    stdout: "",
    stderr: "",
    status: once(child, "close").then(([status]) => status as number | null),
    /** The files and native libraries that it has opened. */
    opened: () => (existsSync(log) ? readFileSync(log, "utf8") : ""),
  };
  child.stdout.on("data", (text) => (run.stdout += text));
  child.stderr.on("data", (text) => (run.stderr += text));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await run.status;
  });
  return run;
}
