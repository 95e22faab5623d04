import { startKernel } from "../../vectors/kernel.ts";
import { MARKER, type Segment, segmentsToScan } from "../formats/jpeg.ts";
import { metered } from "../formats/metered.ts";
import { memorySource } from "../source.ts";
import type { Raster } from "./square.ts";

const TABLE_BYTES = (2 << 16) + 2 * (2 << 13);
const MOST_BLOCKS_ACROSS = 65_536 / 8;
/** Encoders write about ten, and each has its tables built anew. */
const MOST_SCANS = 200;
/** Room on both sides of the stream for the longest block that a damaged file can run on for. */
const MARGIN = 1024;
/** The kernel that is kept between pictures takes files and block counts up to these. */
const USUAL = { bytes: 32 * 1024 * 1024, blocks: 1024 * 1024 };

interface Component {
  id: number;
  /** Its blocks in each coding unit. */
  across: number;
  down: number;
  quantiser: number;
}

interface Frame {
  width: number;
  height: number;
  progressive: boolean;
  components: Component[];
  /** Coding units. The first component has the most blocks in each. */
  across: number;
  down: number;
}

function start(bytes: number, blocks: number) {
  const { exports, arrays } = startKernel("jpeg", {
    file: [Uint8Array, bytes + MARGIN],
    stream: [Uint8Array, bytes + 2 * MARGIN],
    tables: [Uint8Array, 8 * TABLE_BYTES],
    definition: [Uint8Array, 16 + 16 * 255],
    slots: [Int32Array, 3 * 16 * 6],
    running: [Int32Array, 3],
    planes: [Int32Array, 3 * 5],
    means: [Int16Array, 3 * blocks],
    rows: [Int32Array, 3 * (MOST_BLOCKS_ACROSS + 8)],
    rgb: [Uint8Array, 3 * blocks + 1],
  });
  type Call = (...numbers: number[]) => number;
  return { ...arrays, ...(exports as Record<"buildTable" | "unstuff" | "readScan" | "toRgb", Call>) };
}
type Kernel = ReturnType<typeof start>;
let usual: Kernel | undefined;

/**
 * A JPEG at an eighth of its size, from the means of its blocks. libjpeg decodes every coefficient to get
 * there, and holds them all if the file is progressive. Gives nothing for a file that is at all unusual or damaged.
 */
export function blockMeans(bytes: Buffer): Raster | undefined {
  try {
    return read(bytes);
  } catch {
    return undefined;
  }
}

function read(bytes: Buffer): Raster | undefined {
  const source = metered(memorySource(bytes));
  const header = segmentsToScan(source, 2);
  const frame = frameOf(header);
  if (!frame) return undefined;
  const [luma] = frame.components;
  const blocks = frame.across * luma.across * frame.down * luma.down;
  usual ??= start(USUAL.bytes, USUAL.blocks);
  const kernel = bytes.length <= USUAL.bytes && blocks <= USUAL.blocks ? usual : start(bytes.length, blocks);
  const { file, stream, means, planes, rgb } = kernel;
  file.set(bytes);
  // A grey picture's missing planes have the quantiser 0.
  planes.fill(0);
  for (const [index, { across, down, quantiser }] of frame.components.entries()) {
    const subsampling = [Math.log2(luma.across / across), Math.log2(luma.down / down)];
    planes.set(
      [means.byteOffset + 2 * index * blocks, 2 * frame.across * across, quantiser, ...subsampling],
      5 * index,
    );
  }

  const top = stream.byteOffset + bytes.length + MARGIN;
  const tables = new Map<number, Buffer>();
  const unread = new Set(frame.components);
  let restartInterval = 0;
  for (let segments = header, scans = 1; ; scans++) {
    if (scans > MOST_SCANS) return undefined;
    for (const { marker, body } of segments) {
      if (marker === MARKER.huffmanTables) addTables(tables, body);
      else if (marker === MARKER.restartInterval) restartInterval = body.readUInt16BE(0);
    }
    const { body, end } = segments[segments.length - 1];
    const next = kernel.unstuff(file.byteOffset + end, file.byteOffset + bytes.length, top) - file.byteOffset;
    const [firstCoefficient, , bitRange] = body.subarray(1 + 2 * body[0]);
    if (firstCoefficient === 0) {
      const { count, across, down, members } = prepareScan(kernel, frame, body, tables, bitRange > 15);
      const shift = bitRange & 15;
      if (!kernel.readScan(top, kernel.slots.byteOffset, count, across, down, restartInterval, shift)) return undefined;
      for (const member of members) unread.delete(member);
    }
    if (next + 2 > bytes.length || bytes[next + 1] === MARKER.end) break;
    segments = segmentsToScan(source, next);
  }
  if (unread.size > 0) return undefined;

  const [width, height] = [Math.ceil(frame.width / 8), Math.ceil(frame.height / 8)];
  kernel.toRgb(planes.byteOffset, width, height, kernel.rows.byteOffset, rgb.byteOffset);
  return { data: rgb.slice(0, width * height * 3), width, height, channels: 3 };
}

/** Only 8-bit grey or YCbCr with Huffman coding. */
function frameOf(header: Segment[]): Frame | undefined {
  const segment = header.find(({ marker }) => marker <= MARKER.progressive);
  if (!segment) return undefined;
  const { marker, body } = segment;
  const count = body[5];
  const quantisers = meanQuantisers(header);
  const components = Array.from({ length: count }, (_, index) => {
    const [id, sampling, table] = body.subarray(6 + 3 * index);
    return { id, across: sampling >> 4, down: sampling & 15, quantiser: quantisers.get(table) ?? 0 };
  });
  const [luma] = components;
  const fits = (own: number, most: number) => (own === 1 || own === 2 || own === 4) && own <= most;
  const plain = components.every((own) => own.quantiser && fits(own.across, luma.across) && fits(own.down, luma.down));
  const storesRgb = luma.id === 0x52 || header.some((other) => other.marker === MARKER.adobe && other.body[11] === 0);
  if (body[0] !== 8 || !plain || (count !== 1 && (count !== 3 || storesRgb))) return undefined;

  const [height, width] = [body.readUInt16BE(1), body.readUInt16BE(3)];
  const [across, down] = [Math.ceil(width / 8 / luma.across), Math.ceil(height / 8 / luma.down)];
  return { width, height, progressive: marker === MARKER.progressive, components, across, down };
}

/** The first entry of each quantisation table, by its number. */
function meanQuantisers(header: Segment[]): Map<number, number> {
  const quantisers = new Map<number, number>();
  for (const { body } of header.filter(({ marker }) => marker === MARKER.quantisers)) {
    for (let at = 0; at < body.length; ) {
      const entryBytes = 1 + (body[at] >> 4);
      quantisers.set(body[at] & 15, body.readUIntBE(at + 1, entryBytes));
      at += 1 + 64 * entryBytes;
    }
  }
  return quantisers;
}

/** DC tables are numbered 0 to 3, and AC tables 4 to 7. */
function addTables(tables: Map<number, Buffer>, body: Buffer): void {
  for (let at = 0; at < body.length; ) {
    const end = at + 17 + body.subarray(at + 1, at + 17).reduce((sum, count) => sum + count, 0);
    tables.set(((body[at] >> 4) & 1) * 4 + (body[at] & 3), body.subarray(at + 1, end));
    at = end;
  }
}

/** Fills the kernel's slots and tables for the scan with this header. */
function prepareScan(kernel: Kernel, frame: Frame, header: Buffer, tables: Map<number, Buffer>, refines: boolean) {
  const built = new Set<number>();
  const tableAt = (number: number) => {
    const [definition, address] = [tables.get(number), kernel.tables.byteOffset + number * TABLE_BYTES];
    if (built.has(number)) return address;
    if (definition) kernel.definition.set(definition);
    if (!definition || !kernel.buildTable(kernel.definition.byteOffset, address)) throw new RangeError("Bad table");
    built.add(number);
    return address;
  };
  // A component scanned alone goes block by block, and leaves out those that only pad a coding unit.
  const alone = header[0] === 1;
  const members: Component[] = [];
  let count = 0;
  for (let at = 1; members.length < header[0]; at += 2) {
    const index = frame.components.findIndex(({ id }) => id === header[at]);
    const component = frame.components[index];
    members.push(component);
    const [plane, rowBytes] = kernel.planes.subarray(5 * index);
    const [across, down] = alone ? [1, 1] : [component.across, component.down];
    const meanTable = refines ? 0 : tableAt((header[at + 1] >> 4) & 3);
    const otherTable = frame.progressive ? 0 : tableAt(4 + (header[at + 1] & 3));
    const running = kernel.running.byteOffset + 4 * index;
    for (let block = 0; block < across * down; block++) {
      const first = plane + 2 * (block % across) + rowBytes * Math.floor(block / across);
      kernel.slots.set([first, 2 * across, rowBytes * down, running, meanTable, otherTable], 6 * count++);
    }
  }
  const [luma] = frame.components;
  const across = alone ? Math.ceil((frame.width * members[0].across) / luma.across / 8) : frame.across;
  const down = alone ? Math.ceil((frame.height * members[0].down) / luma.down / 8) : frame.down;
  return { count, across, down, members };
}
