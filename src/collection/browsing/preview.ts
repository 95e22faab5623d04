import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { z } from "zod";
import type { Catalog } from "../../catalog/catalog.ts";
import { fileAt, filesWhere } from "../../catalog/files.ts";
import { isUnder } from "../../catalog/paths.ts";
import { PREVIEW_SIDES, type PreviewSize, previewFile, previewId } from "../../catalog/previews.ts";
import { KithError } from "../../errors.ts";
import { absolute, isInBucket } from "../../files/address.ts";
import type { Context } from "../context.ts";
import { checked, pathOption } from "../options.ts";

export const previewOptions = z.strictObject({
  /** A picture in the catalog, by the id that `shapes` gives. */
  id: z
    .string()
    .regex(/^[0-9a-f]{32}$/, "32 hexadecimal digits")
    .optional(),
  /** Or any picture on disk. */
  file: pathOption.optional(),
  /** With `id`: only if it has a file in one of these folders. */
  under: z.array(pathOption).optional(),
  /** At most 480 or 1,600 pixels a side. */
  size: z.enum(["small", "large"]).default("small"),
});

export type PreviewOptions = z.input<typeof previewOptions>;

/** What a page needs to lay a picture out before it has loaded. */
export interface Shape {
  /** Stands for its image data, through moves and edits of its metadata. */
  id: string;
  width: number;
  height: number;
}

/** Its `id` is another than was asked for where the file has changed since it was indexed. */
export interface Preview extends Shape {
  jpeg: Uint8Array;
}

/** One for each of the files; none for a file that the catalog lacks, or has never opened. */
export function shapes({ catalog }: Context, files: string[]): (Shape | undefined)[] {
  const sql = `SELECT lower(hex(hash)) AS id, width, height FROM folders JOIN files ON folder = folders.id
    JOIN contents ON contents.id = content WHERE path = ? AND name = ? AND width`;
  return catalog.read(() => files.map((file) => catalog.get<Shape>(sql, dirname(file), basename(file))));
}

async function keep(catalog: Catalog, { id, jpeg }: Preview, size: PreviewSize): Promise<void> {
  const file = previewFile(catalog, id, size);
  const partial = `${file}.${randomUUID()}`;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(partial, jpeg);
  await rename(partial, file);
}

async function render({ readers }: Context, file: string, size: PreviewSize): Promise<Preview> {
  const rendering = await readers.render(file, PREVIEW_SIDES[size]);
  if ("reason" in rendering) throw new KithError("bad-input", rendering.reason.replace(/\.$/, ""));
  const { hash, ...picture } = rendering;
  return { id: previewId(hash), ...picture };
}

/** A picture as a JPEG. Those of the catalog's pictures are kept, and so still show while their drive is away. */
export async function preview(context: Context, options: PreviewOptions): Promise<Preview> {
  const { catalog } = context;
  const { id, file, under, size } = checked(previewOptions, options);
  if (file && isInBucket(file) && fileAt(catalog, absolute(file))?.state !== "online")
    throw new KithError("not-found", `${file} isn't in the catalog`, "index its folder first");
  if (file) return render(context, absolute(file), size);
  if (!id) throw new KithError("usage", "No picture was named", "give its id or its file");

  const hash = Buffer.from(id, "hex");
  const files = filesWhere(catalog, "hash = ? AND state != 'missing'", hash).filter(
    ({ path }) => under?.some((folder) => isUnder(path, absolute(folder))) ?? true,
  );
  const [shape] = shapes(
    context,
    files.slice(0, 1).map(({ path }) => path),
  );
  if (!shape) throw new KithError("not-found", `The catalog has no picture ${id}`);
  if (existsSync(previewFile(catalog, id, size)))
    return { ...shape, jpeg: await readFile(previewFile(catalog, id, size)) };
  // An offline file may be a cloud placeholder, which opening would download.
  const online = files.find(({ state, path }) => state === "online" && (isInBucket(path) || existsSync(path)));
  if (!online)
    throw new KithError(
      "not-found",
      `${files[0].path} is offline, and has no ${size} preview yet`,
      "connect its drive",
    );
  const made = await render(context, online.path, size);
  // A full disk doesn't keep a picture from showing.
  if (made.id === id) await keep(catalog, made, size).catch(() => {});
  return made;
}
