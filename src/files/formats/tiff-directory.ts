import { LIMITS } from "../../limits.ts";
import { readCode, type Source, type Span } from "../source.ts";

/** Bytes per value, by TIFF's type number. */
const TYPE_BYTES = [0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8];

/** libtiff refuses a directory with more. */
const MOST_ENTRIES = 4096;
const MOST_NUMBERS = 1 << 20;

interface Dialect {
  littleEndian: boolean;
  /** 4, or 8 in BigTIFF. */
  offsetBytes: number;
}

/** One table of tags in a TIFF structure: the container of TIFF files, of most RAW files and of EXIF. */
export class TiffDirectory {
  private readonly source: Source;
  private readonly dialect: Dialect;
  private readonly entries = new Map<number, Span & { valueBytes: number }>();
  private readonly nextOffset: number;
  readonly offset: number;

  static first(source: Source): TiffDirectory {
    const order = readCode(source, 0, 2);
    if (order !== "II" && order !== "MM") throw new RangeError("It has no byte order mark");
    const big = source.read(2, 2).includes(0x2b);
    const dialect = { littleEndian: order === "II", offsetBytes: big ? 8 : 4 };
    const { offsetBytes } = dialect;
    return new TiffDirectory(source, dialect, integer(source.read(offsetBytes, offsetBytes), 0, offsetBytes, dialect));
  }

  constructor(source: Source, dialect: Dialect, offset: number) {
    this.source = source;
    this.dialect = dialect;
    this.offset = offset;
    const { offsetBytes } = dialect;
    const [countBytes, entryBytes] = offsetBytes === 8 ? [8, 20] : [2, 12];
    const count = Math.min(integer(source.read(offset, countBytes), 0, countBytes, dialect), MOST_ENTRIES);
    const table = source.read(offset + countBytes, count * entryBytes + offsetBytes);
    let at = 0;
    for (; at < count * entryBytes; at += entryBytes) {
      const valueBytes = TYPE_BYTES[integer(table, at + 2, 2, dialect)];
      if (!valueBytes) continue;
      const length = valueBytes * integer(table, at + 4, offsetBytes, dialect);
      const field = at + 4 + offsetBytes;
      const start = length > offsetBytes ? integer(table, field, offsetBytes, dialect) : offset + countBytes + field;
      this.entries.set(integer(table, at, 2, dialect), { start, length, valueBytes });
    }
    this.nextOffset = at + offsetBytes <= table.length ? integer(table, at, offsetBytes, dialect) : 0;
  }

  span(tag: number): Span | undefined {
    return this.entries.get(tag);
  }

  bytes(tag: number): Buffer | undefined {
    const entry = this.entries.get(tag);
    return entry && this.source.read(entry.start, Math.min(entry.length, LIMITS.sidecarBytes));
  }

  numbers(tag: number, most = MOST_NUMBERS): number[] {
    const entry = this.entries.get(tag);
    if (!entry) return [];
    const size = entry.valueBytes;
    const bytes = this.source.read(entry.start, Math.min(entry.length, most * size));
    return Array.from({ length: bytes.length / size }, (_, index) => integer(bytes, index * size, size, this.dialect));
  }

  number(tag: number): number | undefined {
    return this.numbers(tag, 1)[0];
  }

  /** The directories that a tag points to, or with no tag the next one in the chain. Broken pointers are left out. */
  linked(tag?: number): TiffDirectory[] {
    return (tag === undefined ? [this.nextOffset] : this.numbers(tag, 16)).flatMap((offset) => {
      try {
        return offset > 0 ? [new TiffDirectory(this.source, this.dialect, offset)] : [];
      } catch {
        return [];
      }
    });
  }
}

function integer(bytes: Buffer, at: number, size: number, { littleEndian }: Dialect): number {
  if (size === 8) return Number(littleEndian ? bytes.readBigUInt64LE(at) : bytes.readBigUInt64BE(at));
  return littleEndian ? bytes.readUIntLE(at, size) : bytes.readUIntBE(at, size);
}

export const TAG = {
  panasonicPreview: 0x2e,
  subfileType: 0xfe,
  width: 0x100,
  height: 0x101,
  bitsPerSample: 0x102,
  compression: 0x103,
  photometric: 0x106,
  description: 0x10e,
  make: 0x10f,
  model: 0x110,
  stripOffsets: 0x111,
  orientation: 0x112,
  stripLengths: 0x117,
  predictor: 0x13d,
  palette: 0x140,
  tileWidth: 0x142,
  tileHeight: 0x143,
  tileOffsets: 0x144,
  tileLengths: 0x145,
  subDirectories: 0x14a,
  jpegTables: 0x15b,
  jpegOffset: 0x201,
  jpegLength: 0x202,
  xmp: 0x2bc,
  iptc: 0x83bb,
  photoshop: 0x8649,
  exif: 0x8769,
  profile: 0x8773,
  taken: 0x9003,
  makerNote: 0x927c,
  takenFraction: 0x9291,
  windowsTitle: 0x9c9b,
  windowsKeywords: 0x9c9e,
  dngVersion: 0xc612,
} as const;
