import type { Edit } from "../../catalog/edit.ts";
import { type CatalogFile, filesWhere, sourcesOf } from "../../catalog/files.ts";
import type { Sources } from "../../catalog/sources.ts";
import { contentOf, contentVector, type Space } from "../../catalog/vectors.ts";
import { dot, normalised } from "../../vectors/vector.ts";
import type { PictureReading } from "../reading/picture-process.ts";
import { type FileReading, sourcesAfter, stampOf } from "../reading/read-file.ts";
import { formerVector } from "../reembedding/generations.ts";
import { type Disk, MANY_COPIES, movedFrom } from "./absence.ts";

export type Outcome = "added" | "changed" | "moved";

/** Crops and colour changes stay above this cosine to their original, and unrelated pictures below it. */
const EDIT_SIMILARITY = 0.8;

/** Whether new image data at a known path is an edit of the old picture, and not another one under its name. */
function isEdit(changes: Edit, known: CatalogFile, picture: PictureReading, space: Space): boolean {
  if (known.takenAt !== null && picture.takenAt !== undefined) return Math.abs(known.takenAt - picture.takenAt) < 1000;
  const before = contentVector(changes.catalog, known.content, space) ?? formerVector(changes.catalog, known.content);
  return !before || !picture.vectors || dot(normalised(before), normalised(picture.vectors[0])) > EDIT_SIMILARITY;
}

/** A table describes the picture, so it holds for a new copy too. */
function tableSources(copies: CatalogFile[]): Sources {
  const all = copies.flatMap((file) => Object.entries(sourcesOf(file)));
  return Object.fromEntries(all.filter(([name]) => name.startsWith("table:")));
}

/** Another picture has taken a file's name. What tables said of the old one waits for it to turn up. */
function giveUpName(changes: Edit, file: CatalogFile, toNewPicture: boolean): void {
  const tables = Object.keys(tableSources([file]));
  const others = filesWhere(
    changes.catalog,
    `content = ? AND files.id != ? LIMIT ${MANY_COPIES}`,
    file.content,
    file.id,
  );
  const handedOn = tableSources(others);
  if (tables.every((table) => table in handedOn)) changes.removeFile(file);
  else changes.setAside(file);
  // If it doesn't turn up, its rows mean the file that has the name now.
  if (!toNewPicture) return;
  for (const table of tables) changes.catalog.run("UPDATE tables SET stamp = NULL WHERE 'table:' || id = ?", table);
}

/** A moment as the clock on the wall showed it, which is how cameras keep time. */
function wallClock(moment: number): number {
  return moment - new Date(moment).getTimezoneOffset() * 60_000;
}

/** Puts a reading into the catalog. `known` is what the catalog has at its path. */
export function storeReading(
  changes: Edit,
  disk: Disk,
  reading: FileReading,
  known: CatalogFile | undefined,
  spaces: Space[],
): Outcome {
  const { catalog } = changes;
  const { found, picture, sidecarStamp } = reading;
  const stamps = { path: found.path, state: "online", stamp: stampOf(found), sidecarStamp } as const;
  const outcome = known && known.state !== "missing" ? "changed" : "added";
  if (!picture) {
    const same = known as CatalogFile;
    changes.putFile({ ...same, ...stamps, sources: sourcesAfter(reading, sourcesOf(same)) }, same);
    return outcome;
  }

  const seen = contentOf(catalog, picture.hash);
  const same = known && (seen ? seen.picture === known.picture : isEdit(changes, known, picture, spaces[0]));
  const content = seen?.id ?? changes.addContent(picture, same ? known.picture : undefined);
  picture.vectors?.forEach((vector, i) => {
    changes.putVector(content, spaces[i].id, vector);
  });
  if (picture.signature) catalog.run("INSERT OR REPLACE INTO signatures VALUES (?, ?)", content, picture.signature);
  const copies = seen && !same ? filesWhere(catalog, `content = ? LIMIT ${MANY_COPIES}`, content) : [];
  const moved = copies.length > 0 ? movedFrom(catalog, disk, content, found.path) : undefined;
  if (known && !same) giveUpName(changes, known, !seen || known.state === "imported");
  const earlier = same ? known : moved;
  const record = {
    ...stamps,
    content,
    raw: picture.raw ? 1 : 0,
    camera: picture.camera ?? null,
    takenAt: picture.takenAt ?? null,
    date: picture.takenAt ?? (earlier?.content === content ? earlier.date : wallClock(found.modified)),
    sources: sourcesAfter(reading, earlier ? sourcesOf(earlier) : tableSources(copies)),
  } as const;
  changes.putFile(record, earlier);
  return moved ? "moved" : outcome;
}
