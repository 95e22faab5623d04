import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { open } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { KithError } from "../../errors.ts";

// The only code in Kith that changes a user's file. A reader sees the old file or the new one, never a part.

/** A file as it was read, or the place for a new one. */
export interface Original {
  /** With links followed, so that a link stays a link. */
  path: string;
  bytes?: Buffer;
  stats?: fs.BigIntStats;
}

/** Windows renames no file that is open, and virus scanners and its indexer open each new one for a moment. */
const PAUSES_MS = [10, 40, 150, 400];

const flush = promisify(fs.fsync);

const refusal = (problem: string, step: string) => new KithError("bad-input", problem, step);

/** Windows has no extended attributes, and the package no build for it. */
const attributes = process.platform === "win32" ? undefined : await import("@napi-rs/xattr");

/** The files that some process has locked, on Linux. Elsewhere a lock that matters makes the rename fail. */
export function lockedFiles(): Set<string> {
  const table = fs.existsSync("/proc/locks") ? fs.readFileSync("/proc/locks", "latin1") : "";
  const locks = table.matchAll(/(?:FLOCK|POSIX|OFDLCK) .* ([\da-f]+):([\da-f]+):(\d+) /g);
  return new Set(
    Array.from(locks, ([, major, minor, inode]) => `${BigInt(`0x${major}`)} ${BigInt(`0x${minor}`)} ${inode}`),
  );
}

function isWritable(path: string): boolean {
  try {
    fs.accessSync(path, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Throws unless the file may be replaced. The permission bits count even for root. */
export function checkReplaceable({ path, stats }: Original, locked: Set<string>): void {
  if (stats) {
    const { mode, nlink, dev, ino } = stats;
    if (!(mode & 0o222n) || !isWritable(path)) throw refusal("It is read-only or locked", "allow writing to it");
    if (nlink > 1n)
      throw refusal("It has hard links, which a new version would be split from", "make it a file of its own");
    if (locked.has(`${(dev >> 8n) & 0xfffn} ${(dev & 0xffn) | ((dev >> 12n) & 0xffffff00n)} ${ino}`)) {
      throw refusal("Another program has locked it", "close it there");
    }
  }
  const folder = dirname(path);
  // On Windows the mark forbids nothing, and Explorer puts it on every folder that has its own icon, such as Pictures.
  const isMarked = process.platform !== "win32" && !(fs.statSync(folder).mode & 0o222);
  if (isMarked || !isWritable(folder)) throw refusal("Its folder is read-only", "allow writing to it");
}

export function readOriginal(given: string, mostBytes: number): Original {
  if (!fs.lstatSync(given, { throwIfNoEntry: false })) {
    return { path: join(fs.realpathSync.native(dirname(given)), basename(given)) };
  }
  const path = fs.realpathSync.native(given);
  const stats = fs.statSync(path, { bigint: true });
  if (!stats.isFile()) throw refusal("It isn't an ordinary file", "move it away");
  if (stats.size > mostBytes) throw new KithError("limit", `It is larger than the limit of ${mostBytes >> 20} MB`);
  return { path, stats, bytes: fs.readFileSync(path) };
}

/** Hidden, short whatever the original's name, and not a name that any photo app picks up. */
export function temporaryFor({ path }: Original): string {
  return join(dirname(path), `.kith-${randomBytes(9).toString("hex")}.tmp`);
}

function copyProperties(from: string, stats: fs.BigIntStats, to: string, descriptor: number): void {
  const now = fs.fstatSync(descriptor, { bigint: true });
  // Only root can give a file away, but a member of its group can keep that.
  for (const owner of now.uid === stats.uid && now.gid === stats.gid ? [] : [Number(stats.uid), -1]) {
    try {
      fs.fchownSync(descriptor, owner, Number(stats.gid));
      break;
    } catch {}
  }
  let names: string[] = [];
  try {
    names = attributes?.listAttributesSync(from) ?? [];
  } catch {
    // The drive has none.
  }
  // The system sets its own labels, and lets no one else.
  for (const name of names.filter((name) => !/^(security\.|com\.apple\.(provenance|macl)$)/.test(name))) {
    attributes?.setAttributeSync(to, name, attributes.getAttributeSync(from, name) ?? "");
  }
  if (now.mode !== stats.mode) fs.fchmodSync(descriptor, Number(stats.mode & 0o7777n));
  if (process.platform === "darwin" && stats.birthtimeMs > 0n) {
    // Finder's "Created" can't be set, but follows a modification time that is put before it.
    fs.futimesSync(descriptor, new Date(), new Date(Number(stats.birthtimeMs)));
    fs.futimesSync(descriptor, new Date(), new Date());
  }
  // Backups compare times, some to the second, and FAT keeps them to two.
  if (now.mtimeMs / 1000n <= stats.mtimeMs / 1000n)
    fs.futimesSync(descriptor, new Date(), Number(stats.mtimeMs + 2000n) / 1000);
}

/** Puts the new bytes on the disk under the temporary name, with the original's owner, mode and attributes. */
export async function stage(original: Original, bytes: Buffer, temporary: string): Promise<void> {
  // Only the flush is worth a trip to another thread.
  const descriptor = fs.openSync(temporary, "wx", original.stats ? 0o600 : 0o666);
  try {
    fs.writeFileSync(descriptor, bytes);
    if (original.stats) copyProperties(original.path, original.stats, temporary, descriptor);
    // Lets the files staged along with this one be written first, so that the drive commits them together.
    await Promise.resolve();
    await flush(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
  if (!fs.readFileSync(temporary).equals(bytes)) throw new KithError("disk", "The drive didn't store what was written");
}

/** Moves a staged file into place, or with none removes the original, provided that it is still as it was read. */
export async function swap(original: Original, temporary?: string): Promise<void> {
  for (const pause of process.platform === "win32" ? PAUSES_MS : []) {
    try {
      return swapNow(original, temporary);
    } catch (error) {
      if (!/^(EPERM|EACCES|EBUSY)$/.test((error as NodeJS.ErrnoException).code ?? "")) throw error;
      await setTimeout(pause);
    }
  }
  swapNow(original, temporary);
}

function swapNow({ path, stats }: Original, temporary?: string): void {
  const now = fs.lstatSync(path, { bigint: true, throwIfNoEntry: false });
  if ((["ino", "size", "mtimeNs", "ctimeNs"] as const).some((key) => now?.[key] !== stats?.[key])) {
    throw refusal("Another program changed it just now", "run kith index, then try again");
  }
  if (temporary) fs.renameSync(temporary, path);
  else fs.unlinkSync(path);
}

/** Makes the renames in a folder survive a power cut, where the system can: Windows and some network drives can't. */
export async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder).catch(() => undefined);
  await handle?.sync().catch(() => {});
  await handle?.close();
}
