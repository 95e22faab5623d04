import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { KithError, reasonOf } from "../../errors.ts";
import { moveOffsetsToBases } from "./heif-offsets.ts";
import { notEmbeddable } from "./iptc-fields.ts";
import { type Blocks, hideExtendedXmp, showExtendedXmp } from "./picture-file.ts";

// ExifTool works on copies in a folder of Kith's own, and takes every value from a file. So it never sees an original,
// and no keyword or file name is ever among its arguments.

export interface Embedding {
  bytes: Buffer;
  blocks: Blocks;
}

const LIST_TAGS = ["-a", "-u", "-n", "-e", "-s", "-G1", "-all", "-ImageDataHash"];
/** The blocks that are replaced, which are checked apart, and tags that say where things lie in the file. */
const MAY_CHANGE = [
  /^\[(ExifTool|System|XMP[^\]]*|IPTC)\]/,
  /^\[[^\]]*\] +(\w*Offsets?|\w*Start|\w*IPTCDigest|MediaData\w*|MPImageLength|XPKeywords|XPTitle|ImageDescription|WebP_Flags|GIFVersion|FileType|FileTypeExtension) /,
];
const DIVIDER = "-- next --";

function argumentsFor(folder: string, name: string, { bytes, blocks }: Embedding): string[][] {
  const fromFile = (tag: string, value: Buffer | string) => {
    const file = `${name}-${tag.replace(":", "-")}`;
    writeFileSync(join(folder, file), value);
    return `-${tag}<=${file}`;
  };
  writeFileSync(join(folder, name), hideExtendedXmp(bytes), { mode: 0o600 });
  const write = [fromFile("XMP", blocks.xmp)];
  if (blocks.iptc) write.push(fromFile("IPTC", blocks.iptc));
  if (blocks.iptc && blocks.digest)
    write.push(`-Photoshop:IPTCDigest=${createHash("md5").update(blocks.iptc).digest("hex")}`);
  for (const [tag, value] of blocks.exif) write.push(value ? fromFile(`EXIF:${tag}`, value) : `-EXIF:${tag}=`);
  return [
    [...LIST_TAGS, name],
    [...write, "-o", `${name}-new`, name],
    [...LIST_TAGS, `${name}-new`],
  ];
}

/** Runs commands in one process, and returns what each printed. */
async function run(folder: string, commands: string[][]): Promise<{ output: string[]; errors: string[] }> {
  const lines = commands.map((command) => [...command, "-echo3", DIVIDER, "-echo4", DIVIDER].join("\n"));
  writeFileSync(join(folder, "arguments"), lines.join("\n-execute\n"));
  try {
    const { exiftoolPath } = await import("exiftool-vendored");
    const child = spawn(await exiftoolPath(), ["-config", "", "-@", "arguments"], {
      cwd: folder,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const printed = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    const [output, errors] = [printed[0], printed[1]].map((all) => all.split(new RegExp(`^${DIVIDER}\r?\n`, "m")));
    if (output.length <= commands.length) throw new Error(errors.at(-1) || "it ended early");
    return { output, errors };
  } catch (cause) {
    throw new KithError("crashed", `ExifTool didn't run (${reasonOf(cause)})`, "check that Perl is installed", {
      cause,
    });
  }
}

function resultOf(file: string, [before, written, after]: string[], complaints: string): Buffer | Error {
  if (!/1 image files created/.test(written)) {
    const reason = /^Error:? (.*?)( - \S+)?\r?$/m.exec(complaints)?.[1] ?? reasonOf(complaints);
    return notEmbeddable(`ExifTool can't rewrite it safely (${reason})`);
  }
  const kept = new Set(after.split("\n"));
  const lost = before.split("\n").find((line) => !kept.has(line) && !MAY_CHANGE.some((pattern) => pattern.test(line)));
  if (lost) return notEmbeddable(`Embedding would change its ${lost.split(/\s+/)[1]}`);
  const bytes = readFileSync(file);
  moveOffsetsToBases(bytes);
  return showExtendedXmp(bytes);
}

/** Each picture with its blocks replaced, or why not. Its image data and every other tag are checked to be the same. */
export async function embed(workFolder: string, embeddings: Embedding[]): Promise<(Buffer | Error)[]> {
  if (embeddings.length === 0) return [];
  mkdirSync(workFolder, { recursive: true });
  const folder = mkdtempSync(join(workFolder, "batch-"));
  try {
    const commands = embeddings.flatMap((embedding, index) => argumentsFor(folder, String(index), embedding));
    const { output, errors } = await run(folder, commands);
    return embeddings.map((_, index) =>
      resultOf(join(folder, `${index}-new`), output.slice(3 * index, 3 * index + 3), errors[3 * index + 1]),
    );
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
