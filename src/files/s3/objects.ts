import type { Readable } from "node:stream";
import { GetObjectCommand, HeadObjectCommand, S3ServiceException } from "@aws-sdk/client-s3";
import { KithError } from "../../errors.ts";
import type { Source, Span } from "../source.ts";
import { request } from "./client.ts";

/** The SDK tries a request again, but not a body that breaks off. */
const DOWNLOADS = 3;
/** A request costs as much time as this many bytes, so none asks for less. */
const LEAST_BYTES = 512 * 1024;
/** After this many pieces, the whole object is fetched. */
const MOST_PIECES = 8;

interface Piece {
  start: number;
  bytes: Buffer;
  /** Of the whole object. */
  size: number;
  tag?: string;
}

/** A stretch of an object, or all of it. One of over `limit` bytes is refused before it is fetched. */
export function download(path: string, limit: number, span?: Span, tag?: string): Promise<Piece> {
  return request(path, async (client, names) => {
    const Range = span && `bytes=${span.start}-${span.start + span.length - 1}`;
    for (let tries = 1; ; tries++) {
      const answer = await client.send(new GetObjectCommand({ ...names, Range, IfMatch: tag })).catch((error) => {
        // An empty object has no first bytes.
        if (error instanceof S3ServiceException && error.name === "InvalidRange" && !tag) return undefined;
        throw error;
      });
      if (!answer) return { start: 0, bytes: Buffer.alloc(0), size: 0 };
      const body = answer.Body as Readable;
      // A server may ignore the range.
      const [, start = 0, size = answer.ContentLength] = /(\d+)-\d+\/(\d+)/.exec(answer.ContentRange ?? "") ?? [];
      if (Number(size) > limit) {
        body.destroy();
        throw new KithError("limit", `It is larger than the limit of ${(limit / 2 ** 20).toLocaleString("en")} MB`);
      }
      try {
        const bytes = Buffer.concat(await body.toArray());
        return { start: Number(start), bytes, size: Number(size ?? bytes.length), tag: answer.ETag };
      } catch (error) {
        if (tries === DOWNLOADS) throw error;
      }
    }
  });
}

/**
 * Runs `examine` on as little of an object as it looks at. A source can't wait for bytes, so `examine` starts again
 * each time that it has asked for some which aren't here yet.
 */
export async function examineInPieces<Result>(path: string, limit: number, examine: (source: Source) => Result) {
  const pieces = [await download(path, limit, { start: 0, length: LEAST_BYTES })];
  const [{ size, tag }] = pieces;
  for (;;) {
    let wanted: Span | undefined;
    const read = (start: number, length: number) => {
      const end = Math.min(start + length, size);
      if (!(start < end)) return Buffer.alloc(0);
      const piece = pieces.find((one) => one.start <= start && end <= one.start + one.bytes.length);
      if (piece) return piece.bytes.subarray(start - piece.start, end - piece.start);
      wanted ??= { start, length: Math.max(end - start, LEAST_BYTES) };
      throw new RangeError("These bytes haven't been fetched");
    };
    // A parser may go on after a read has failed, so its result counts only if none has.
    try {
      const result = examine({ size, read });
      if (!wanted) return result;
    } catch (error) {
      if (!wanted || pieces.length > MOST_PIECES) throw error;
    }
    if (pieces.length > MOST_PIECES) throw new KithError("bad-input", "It points outside itself");
    pieces.push(await download(path, limit, pieces.length < MOST_PIECES ? wanted : undefined, tag));
  }
}

export function objectSize(path: string): Promise<number | undefined> {
  return request(path, async (client, names) => (await client.send(new HeadObjectCommand(names))).ContentLength);
}
