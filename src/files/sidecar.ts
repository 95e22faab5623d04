import { KithError, reasonOf } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { isInBucket } from "./address.ts";
import { type Description, tidySource } from "./description.ts";
import { openInput } from "./input-file.ts";
import { chooseKeywords, describe } from "./metadata/reconcile.ts";
import { parseXmp } from "./metadata/xmp.ts";
import { decodeText } from "./text.ts";
import type { Sidecar } from "./walk.ts";

/** Throws where the file can't be used, so that a broken sidecar is never taken for one without keywords. */
export async function readSidecar({ path, kind }: Pick<Sidecar, "path" | "kind">): Promise<Description> {
  try {
    const text = decodeText(await bytesOf(path), "The sidecar");
    return kind === "xmp" ? describeXmp(text) : describeCaptionFile(text);
  } catch (cause) {
    if (cause instanceof KithError) throw cause;
    const problem = `The sidecar can't be read (${reasonOf(cause).replace(/\.$/, "")})`;
    throw new KithError("bad-input", problem, "save it again from the program that made it", { cause });
  }
}

async function bytesOf(path: string): Promise<Buffer> {
  if (isInBucket(path)) {
    const { download } = await import("./s3/objects.ts");
    return (await download(path, LIMITS.sidecarBytes)).bytes;
  }
  const handle = await openInput(path);
  try {
    if ((await handle.stat()).size <= LIMITS.sidecarBytes) return await handle.readFile();
    throw new KithError("limit", `The sidecar is larger than the limit of ${LIMITS.sidecarBytes >> 20} MB`);
  } finally {
    await handle.close();
  }
}

export function describeXmp(text: string): Description {
  const fields = { xmp: parseXmp(text) };
  return describe(fields, chooseKeywords(fields));
}

/** Each line is a list of tags joined by commas, or a sentence, which is a caption. */
function describeCaptionFile(text: string): Description {
  const lines = text.split(/[\r\n]+/).map((line) => line.trim().normalize("NFC"));
  const tags = lines.filter((line) => !isSentence(line)).flatMap((line) => line.split(/[,，、]/).filter(Boolean));
  return {
    keywords: tidySource(tags.slice(0, LIMITS.keywordsOfPicture + 1).map((tag) => [tag])),
    captions: lines.filter(isSentence),
  };
}

function isSentence(line: string): boolean {
  const parts = line.split(",").filter((part) => part.trim());
  const wordsPerPart = parts.join(" ").trim().split(/\s+/).length / Math.max(parts.length, 1);
  return line.endsWith("。") || wordsPerPart > (/[.!?]$/.test(line) ? 2 : 3.5);
}
