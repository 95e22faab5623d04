import { KithError } from "../../errors.ts";
import { legacyText } from "../metadata/legacy-text.ts";
import { type Fields, sameItems } from "./fields.ts";

const MARK = 0x1c;
const [CHARACTER_SET, RECORD_VERSION] = [0x15a, 0x200];
const DATASETS = { iptcTitle: 0x205, iptc: 0x219, iptcCaption: 0x278 };
const IPTC_FIELDS = Object.keys(DATASETS) as (keyof typeof DATASETS)[];
const UTF_8 = Buffer.from("\x1b%G", "latin1");
/** In the application record, all but these hold text. */
const BINARY = new Set([RECORD_VERSION, 0x27d, 0x2c8, 0x2c9, 0x2ca]);

interface Dataset {
  /** The record, then the number within it. */
  id: number;
  body: Buffer;
}

export const notEmbeddable = (problem: string) => new KithError("bad-input", problem, "write to a sidecar instead");

function datasetsOf(block: Buffer): Dataset[] {
  const datasets: Dataset[] = [];
  let at = 0;
  while (block[at] === MARK && at + 5 <= block.length) {
    const stated = block.readUInt16BE(at + 3);
    const lengthBytes = stated & 0x8000 ? stated & 0x7fff : 0;
    const start = at + 5 + lengthBytes;
    const end = start + (lengthBytes ? block.readUIntBE(at + 5, lengthBytes) : stated);
    datasets.push({ id: block.readUInt16BE(at + 1), body: block.subarray(start, end) });
    at = end;
  }
  if (at > block.length || block.subarray(at).some(Boolean)) throw notEmbeddable("Its IPTC is damaged");
  return datasets;
}

function encoded({ id, body }: Dataset): Buffer {
  const head = Buffer.alloc(body.length < 0x8000 ? 5 : 9, MARK);
  head.writeUInt16BE(id, 1);
  head.writeUInt16BE(head.length === 5 ? body.length : 0x8004, 3);
  if (head.length > 5) head.writeUInt32BE(body.length, 5);
  return Buffer.concat([head, body]);
}

/**
 * The block with the wanted fields, unless it has them. Its flag then says UTF-8, so every other text in it is turned
 * into UTF-8 too.
 */
export function withIptcFields(block: Buffer, fields: Fields, wanted: Fields): Buffer | undefined {
  const changed = IPTC_FIELDS.filter((field) => !sameItems(fields[field], wanted[field]));
  if (changed.length === 0) return undefined;
  const datasets = datasetsOf(block);
  const flag = datasets.find(({ id }) => id === CHARACTER_SET)?.body;
  // Latin-1 is announced by ESC . A or ESC - A.
  if (flag?.[0] === 0x1b && !flag.equals(UTF_8) && !/^[-.]A$/.test(flag.toString("latin1", 1))) {
    throw notEmbeddable("Its IPTC is in a character set that Kith can't convert");
  }
  let result = datasets.map(({ id, body }) => {
    const isText = id >> 8 === 2 && !BINARY.has(id) && body.some((byte) => byte > 0x7f);
    return { id, body: isText ? Buffer.from(legacyText(body)) : body };
  });
  const set = (id: number, bodies: Buffer[]) => {
    const places = [result.findIndex((one) => one.id === id), result.findIndex((one) => one.id > id), result.length];
    const place = places.find((index) => index >= 0);
    result = [
      ...result.slice(0, place),
      ...bodies.map((body) => ({ id, body })),
      ...result.slice(place).filter((one) => one.id !== id),
    ];
  };
  for (const field of changed)
    set(
      DATASETS[field],
      (wanted[field] ?? []).map((text) => Buffer.from(text)),
    );
  set(CHARACTER_SET, [UTF_8]);
  return Buffer.concat(result.map(encoded));
}
