import { readFileSync } from "node:fs";
import { readSidecar } from "../src/files/sidecar.ts";
import { contentsOf, indexMetadata } from "./library.ts";
import { drawn, withXmp, xmpPacket } from "./pictures.ts";
import { workspace } from "./workspace.ts";

let shade = 0;

/** A small picture whose image data no other has. */
export function unique() {
  shade++;
  return drawn(32, 24, (x, y) => [
    (shade * 37) % 256,
    (x * 8 + (shade >> 3) * 16) % 256,
    (y * 10 + (shade >> 8) * 37) % 256,
  ]);
}

export const subject = (...keywords: string[]) => xmpPacket({ "dc:subject": keywords });

export async function jpegWith(...keywords: string[]): Promise<Buffer> {
  const jpeg = await unique().jpeg().toBuffer();
  return keywords.length > 0 ? withXmp(jpeg, subject(...keywords)) : jpeg;
}

/** An indexed folder "a" of these files, and short ways to decide on them and look at the result. */
export async function library(files: Record<string, string | Buffer | Promise<Buffer>>) {
  const space = workspace();
  const at = (name = "") => space.path("a", name);
  for (const [name, contents] of Object.entries(files)) space.write(`a/${name}`, await contents);
  const photos = await space.open();
  const index = () => indexMetadata(space.catalog, at());
  await index();
  const shown = async (name: string) => (await photos.show({ paths: [at(name)] }))[0];
  return {
    ...space,
    at,
    photos,
    index,
    shown,
    put: (name: string, contents: string | Buffer) => space.write(`a/${name}`, contents),
    text: (name: string) => readFileSync(at(name), "utf8"),
    contents: () => contentsOf(at()),
    accept: (name: string, ...keyword: string[]) => photos.accept({ paths: [at(name)], keyword }),
    reject: (name: string, ...keyword: string[]) => photos.reject({ paths: [at(name)], keyword }),
    unwritten: async () => (await photos.status()).unwritten,
    /** As "heron accepted", or just "heron" for a keyword from the file. */
    keywords: async (name: string) =>
      (await shown(name)).keywords.map(({ keyword, origin }) => (origin === "file" ? keyword : `${keyword} ${origin}`)),
    inSidecar: async (name: string) =>
      (await readSidecar({ path: at(name), kind: "xmp" })).keywords.map((path) => path.join("|")),
  };
}
