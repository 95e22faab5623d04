import { LIMITS } from "../../limits.ts";
import { type Description, type KeywordPath, keywordKey, pathKey, tidyKeywords, tidySource } from "../description.ts";
import type { Exif } from "./exif.ts";
import type { Iptc } from "./iptc.ts";
import { type Xmp, xmpKeywords } from "./xmp.ts";

/** What cameras and phones put in the caption field on their own. */
const BOILERPLATE = [
  /^[A-Z\d <>.-]*\b(DIGITAL (STILL )?CAMERA|DIGIMAX|DSC)\b[A-Z\d <>.,/-]*$/,
  /^(default|digital camera|digital stillcamera|exif_jpeg\w*|<samsung .*>|samsung( csc)?|my beautiful picture)$/i,
  /^(cof|dav|sdr|mde|hdr|nor|ptr|rbt|smart|oznor|btr|rhdr|raw|screenshot|dcim[\\/]\S*|oplus_\d+)$/i,
  /^(created with (the )?gimp|lead technologies inc\. v[\d.]+|processed with vsco(cam)?( with \w+ preset)?)$/i,
];

/** IPTC's limits in bytes. A value this long may have been cut from the one in XMP. */
const IPTC_BYTES = { name: 64, caption: 2000 };

interface Fields {
  xmp: Xmp;
  iptc?: Iptc;
  exif?: Exif;
}

/**
 * Picks between XMP and IPTC by the Metadata Working Group's rule: XMP, unless it lacks the field or IPTC
 * was edited after it. A union would bring deleted keywords back.
 */
export function chooseKeywords({ xmp, iptc, exif }: Fields): KeywordPath[] {
  const inXmp = xmpKeywords(xmp);
  if (xmp.subject && !iptc?.newerThanXmp) return inXmp;
  // One past the limit is enough for a refusal.
  const [given, whole] = [iptc?.keywords, xmp.subject].map((all = []) => all.slice(0, LIMITS.keywordsOfPicture + 1));
  const names = given.map((name) => uncut(name, whole, IPTC_BYTES.name));
  if (names.length === 0 && !xmp.subject && inXmp.length === 0) return (exif?.keywords ?? []).map((name) => [name]);
  // IPTC has no hierarchy, so the keywords that it kept keep their paths.
  const kept = new Set(names.map((name) => keywordKey(name.trim())));
  const paths = inXmp.filter((path) => !xmp.subject || kept.has(keywordKey(path[path.length - 1].trim())));
  return [...names.map((name) => [name]), ...paths];
}

/** Throws on a keyword past the limit. */
export function describe({ xmp, iptc, exif }: Fields, chosen: KeywordPath[]): Description {
  const byRule = (inXmp: string[] | undefined, inIptc: string | undefined, limit: number) =>
    iptc?.newerThanXmp || !inXmp ? inIptc && uncut(inIptc, inXmp, limit) : inXmp[0];
  const caption = firstWritten(exif?.caption, byRule(xmp.caption, iptc?.caption, IPTC_BYTES.caption));
  const title = firstWritten(byRule(xmp.title, iptc?.title, IPTC_BYTES.name), exif?.title);
  const keywords = tidySource(chosen);

  // An entry marks its own path, and still its keyword after another program has flattened or moved it.
  const listed = (xmp.automatic ?? []).flatMap((path) => tidyKeywords([path.split("|")]));
  const present = new Set(keywords.map(pathKey));
  const marks = new Set(listed.map((path) => pathKey(present.has(pathKey(path)) ? path : path.slice(-1))));
  const isMarked = (path: KeywordPath) => marks.has(pathKey(path)) || marks.has(pathKey(path.slice(-1)));
  const automatic = keywords.filter(isMarked);
  return {
    keywords,
    captions: caption ? [caption] : [],
    ...(title && { title }),
    ...(automatic.length > 0 && { automatic }),
    ...(xmp.subject?.length === 0 && keywords.length === 0 && { cleared: true }),
  };
}

function uncut(value: string, inXmp: string[] | undefined, limit: number): string {
  // Up to three bytes fewer, where the cut fell inside a character.
  const length = Buffer.byteLength(value);
  if (length < limit - 3 || inXmp?.includes(value)) return value;
  return inXmp?.find((full) => full.startsWith(value) && Buffer.byteLength(full) > limit) ?? value;
}

function firstWritten(...texts: (string | undefined)[]): string | undefined {
  return texts
    .map((text) => text?.trim().normalize("NFC"))
    .find((text) => text && !BOILERPLATE.some((pattern) => text.length < 100 && pattern.test(text)));
}
