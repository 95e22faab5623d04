import { partOf, piecesOf, type Source, type Span } from "../source.ts";
import { damaged, type Layout, type MetadataBlocks } from "./layout.ts";
import { TAG, type TiffDirectory } from "./tiff-directory.ts";

const PIXEL_TAGS = [TAG.bitsPerSample, TAG.compression, TAG.photometric, TAG.predictor, TAG.palette, TAG.jpegTables];
/** A decoder holds a few rows of tiles, which at this size is most of a picture. */
const LARGE_TILE_PIXELS = 4096 ** 2;

/** The first page. */
export function readTiff(source: Source, page: TiffDirectory): Layout {
  const strips = stripsOf(page);
  if (strips.length === 0) throw damaged("TIFF", "it has no image data");
  return {
    format: "tiff",
    codec: "tiff",
    width: page.number(TAG.width) ?? 0,
    height: page.number(TAG.height) ?? 0,
    decodedWhole: (page.number(TAG.tileWidth) ?? 0) * (page.number(TAG.tileHeight) ?? 0) > LARGE_TILE_PIXELS,
    imageData: imageData(source, page, strips),
    profile: page.bytes(TAG.profile),
    ...tiffMetadata(source, page),
  };
}

export function tiffMetadata(source: Source, first: TiffDirectory): MetadataBlocks {
  const [xmp, iptc, photoshop] = [TAG.xmp, TAG.iptc, TAG.photoshop].map((tag) => {
    const span = first.span(tag);
    return span && partOf(source, span);
  });
  return { exif: [source], xmp: xmp ? [xmp] : [], iptc, photoshop };
}

/** Where a directory's image lies, in strips or in tiles. */
export function stripsOf(directory: TiffDirectory, most?: number): Span[] {
  const tiled = directory.span(TAG.tileOffsets);
  const lengths = directory.numbers(tiled ? TAG.tileLengths : TAG.stripLengths, most);
  const starts = directory.numbers(tiled ? TAG.tileOffsets : TAG.stripOffsets, most);
  return starts.map((start, index) => ({ start, length: lengths[index] ?? 0 }));
}

function* imageData(source: Source, page: TiffDirectory, strips: Span[]): Generator<Buffer> {
  yield Buffer.from(JSON.stringify(PIXEL_TAGS.map((tag) => page.numbers(tag))));
  yield* piecesOf(source, strips);
}
