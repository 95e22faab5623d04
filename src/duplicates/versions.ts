import { dot } from "../vectors/vector.ts";
import { agreement } from "./align.ts";
import { findCandidates, type Looks } from "./candidates.ts";

/** A picture as the search for duplicates sees it. */
export interface Frame extends Looks {
  /** Width × height, or 0 if unknown. */
  pixels: number;
  /** Its file's size. */
  bytes: number;
  takenAt: number | null;
  camera: string | null;
}

/** Frames are read on demand, since millions of them don't fit in memory. */
export type FrameAt = (row: number) => Frame;

/** Chosen on the tuning half of bench/duplicates.ts. Under `cosine` nothing is a copy, and over `sure` pixels aren't needed. */
const LEAST = { agreement: 0.93, cosine: 0.7, sure: 0.985 };
/** Frames of a burst are at most this many milliseconds apart. Many cameras record only whole seconds. */
export const BURST_GAP = 2_000;
/** A picture's candidates are tried in order until this many have failed. */
const FAILURES = 5;

export function cosine({ vector: a }: Looks, { vector: b }: Looks): number {
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}

/** Two releases of one camera's shutter, however alike: a time lapse, or pages under a copy stand. */
function areSeparateShots(a: Frame, b: Frame): boolean {
  if (a.takenAt === null || b.takenAt === null || a.camera !== b.camera || a.pixels !== b.pixels) return false;
  return Math.abs(a.takenAt - b.takenAt) > BURST_GAP;
}

function areVersions(a: Frame, b: Frame): boolean {
  const similarity = cosine(a, b);
  if (similarity < LEAST.cosine || areSeparateShots(a, b)) return false;
  const [first, second] = [a.signature, b.signature];
  if (!first || !second) return similarity > LEAST.sure;
  if (agreement(first, second) > LEAST.agreement) return true;
  // A clear sky has no detail to agree on.
  return similarity > LEAST.sure && first.subarray(0, -1).every((level, i) => Math.abs(level - second[i]) <= 2);
}

/** The likelier original first: more pixels, then a capture time, then less compression. */
function byQuality<Rank extends Pick<Frame, "pixels" | "takenAt" | "bytes">>(a: Rank, b: Rank): number {
  return b.pixels - a.pixels || Number(b.takenAt !== null) - Number(a.takenAt !== null) || b.bytes - a.bytes;
}

type Links = Map<number, number[]>;

function addLinks(links: Links, count: number, rowAt: (at: number) => number, frameAt: FrameAt, onStep?: OnStep): void {
  if (count < 2) return;
  const candidatesOf = findCandidates(
    count,
    (at) => frameAt(rowAt(at)),
    LEAST.sure,
    (share) => onStep?.(share / 3),
  );
  for (let at = 0; at < count; at++) {
    const row = rowAt(at);
    let frame: Frame | undefined;
    let failures = 0;
    for (const candidate of candidatesOf(at)) {
      const other = rowAt(candidate);
      if (links.get(row)?.includes(other)) continue;
      const tried = candidate < at && candidatesOf(candidate).slice(0, FAILURES).includes(at);
      frame ??= frameAt(row);
      if (!tried && areVersions(frame, frameAt(other))) {
        for (const [from, to] of [
          [row, other],
          [other, row],
        ])
          links.get(from)?.push(to) ?? links.set(from, [to]);
      } else if (++failures === FAILURES) break;
    }
    if (at % 1_000 === 0) onStep?.((1 + (2 * at) / count) / 3);
  }
}

/** Each member must match its group's best picture itself, so that a chain of small steps isn't one group. */
function gather(links: Links, frameAt: FrameAt): number[][] {
  const ranked = [...links.keys()].map((row) => {
    const { pixels, takenAt, bytes } = frameAt(row);
    return { row, pixels, takenAt, bytes };
  });
  const ranks = new Map(ranked.sort((a, b) => byQuality(a, b) || a.row - b.row).map(({ row }, rank) => [row, rank]));
  const taken = new Set<number>();
  const groups: number[][] = [];
  for (const best of ranks.keys()) {
    if (taken.has(best)) continue;
    const [frame, direct, group] = [frameAt(best), new Set(links.get(best)), [best]];
    const met = new Set(group);
    for (const member of group) {
      taken.add(member);
      for (const row of links.get(member) ?? []) {
        if (taken.has(row) || met.has(row)) continue;
        met.add(row);
        if (direct.has(row) || areVersions(frame, frameAt(row))) group.push(row);
      }
    }
    groups.push(group.sort((a, b) => (ranks.get(a) as number) - (ranks.get(b) as number)));
  }
  return groups;
}

type OnStep = (share: number) => void;

/** The groups of rows that are resized, re-encoded or lightly edited versions of one picture, each with its best first. */
export function findVersions(count: number, frameAt: FrameAt, onStep?: OnStep): number[][] {
  const links: Links = new Map();
  addLinks(links, count, (row) => row, frameAt, onStep);
  // With many versions, a picture's few candidates may all be of its own size, so the groups are compared too.
  const best = gather(links, frameAt).map((group) => group[0]);
  addLinks(links, best.length, (at) => best[at], frameAt);
  return gather(links, frameAt).filter((group) => group.length > 1);
}
