import { mkdirSync } from "node:fs";
import writeXlsx from "write-excel-file/node";
import { normal, seededRandom } from "../../src/vectors/random.ts";
import { writeLightroom } from "../lightroom.ts";
import { writeNpy } from "../npy.ts";
import { rawFile, withXmp, xmpPacket } from "../pictures.ts";
import { type DRAWINGS, drawing, type workspace } from "../workspace.ts";

type Thing = keyof typeof DRAWINGS;

/** What the archive shows, and its keywords. Each thing is there twice, in different shoots. */
const ARCHIVE: [Thing, ...string[]][] = [
  ["dog", "dog", "People|Family|Jo"],
  ["poodle", "dogs", "doggy", "Places|Home"],
  ["cat", "cat", "Workflow|to print"],
  ["horse", "horse"],
  ["eagle", "eagel", "Birds|crane"],
  ["owl", "Birds|owl"],
  ["duck", "Birds|heron"],
  ["car", "car"],
  ["bus", "bus"],
  ["sailboat", "boat"],
  ["bicycle", "bicycle"],
  ["house", "lighthouse"],
];
const LOOSE: Record<string, Thing> = {
  "Pictures/new-shoot/1.jpg": "taxi",
  "Pictures/shoot/1.jpg": "pizza",
  "new/1.jpg": "apple",
  "import/1.jpg": "apple",
  "shoot/1.jpg": "eagle",
  "upload/heron-01.jpg": "duck",
  "upload/heron-02.jpg": "owl",
  "heron.jpg": "duck",
  "stork.jpg": "eagle",
  "gull.jpg": "eagle",
  "a.jpg": "duck",
  "b.jpg": "owl",
};
const SCANS: Record<string, Thing> = {
  "0042": "bicycle",
  "1999.10_recto": "dog",
  "1999.10_verso": "cat",
  N00530: "bus",
};
const THESAURUS = `@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix t: <http://example.org/terms/> .
  t:1 skos:prefLabel "animals"@en, "Tiere"@de .
  t:2 skos:prefLabel "transport"@en, "Verkehr"@de .
  t:3 skos:prefLabel "horse"@en, "Pferd"@de ; skos:broader t:1 .
  t:7 skos:prefLabel "bicycle"@en, "Fahrrad"@de ; skos:broader t:2 .
  t:8 skos:prefLabel "sailing boat"@en, "Segelboot"@de ; skos:broader t:2 .`;

/** Writes the files that the manual's examples name. The keyworded archive is in Pictures/archive. */
export async function furnish({ path, write }: ReturnType<typeof workspace>) {
  const jpeg = (thing: Thing, size = 224) => drawing(thing, size).jpeg().toBuffer();
  const photos = [...ARCHIVE, ...ARCHIVE].map(([thing, ...keywords], i) => ({
    thing,
    keywords,
    file: `${i % 5}/${i}.jpg`,
  }));
  for (const [i, { thing, keywords, file }] of photos.entries()) {
    const leaves = keywords.map((keyword) => keyword.split("|").at(-1) as string);
    const packet = xmpPacket({ "dc:subject": leaves, "lr:hierarchicalSubject": keywords });
    const picture = withXmp(await jpeg(thing, 150 + 4 * i), packet);
    for (const folder of ["Pictures/archive", "Portfolio", "archive"]) write(`${folder}/${file}`, picture);
  }
  for (const [file, thing] of Object.entries(LOOSE)) write(file, await jpeg(thing, 300));
  for (const [name, thing] of Object.entries(SCANS)) write(`scans/${name}.tif`, await drawing(thing).tiff().toBuffer());
  write("Pictures/2026/kenya/DSC_0412.NEF", await rawFile("nef", await jpeg("cat", 800)));

  const lightroom = (file: string, root: string) =>
    writeLightroom(path(file), { photos: photos.map(({ file, keywords }) => ({ root, file, keywords })) });
  mkdirSync(path("Pictures/Lightroom"));
  lightroom("Pictures/Lightroom/Catalog.lrcat", `${path("Pictures/archive")}/`);
  lightroom("Lightroom Catalog.lrcat", `${path("Pictures/archive")}/`);
  lightroom("Catalog.lrcat", "D:/Photos/");

  write("keywords.csv", "file,keywords\n0/0.jpg,dog; terrier\n");
  write("thesaurus.ttl", THESAURUS);
  const records = [
    ["Inv. no.", "Title", "Themes"],
    ["0042", "Study", null],
    ["1999.10", "Two sides", "sailing boat"],
    ["N00530", "A coach", "horse"],
  ];
  await writeXlsx(records).toFile(path("objects.xlsx"));
  const random = seededRandom(1);
  write(
    "items.jsonl",
    ["a", "b"].map((name) => JSON.stringify({ file: `far/${name}.jpg`, keywords: [name] })).join("\n"),
  );
  writeNpy(
    path("items.npy"),
    [1, 2].map(() => Array.from({ length: 768 }, () => normal(random))),
  );
}
