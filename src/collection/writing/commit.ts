import { rm } from "node:fs/promises";
import { dirname } from "node:path";
import type { Catalog } from "../../catalog/catalog.ts";
import { type Entry, openEntry } from "../../catalog/journal.ts";
import type { Skipped } from "../../catalog/roots.ts";
import { explained, KithError, reasonOf } from "../../errors.ts";
import { applyPatch, makePatch } from "../../files/writing/patch.ts";
import { stage, swap, syncFolder, temporaryFor } from "../../files/writing/replace.ts";
import { hashOf, type Outcome } from "./reconcile.ts";
import type { Target } from "./rewrite.ts";

/** A file's next version; without bytes, its removal. */
export interface Replacement extends Target, Pick<Entry, "file" | "content" | "details"> {
  bytes?: Buffer;
}

export type Journaled = Replacement & { entry: Entry };
export type Committed = Outcome & { error?: unknown };

/** Files that are flushed together. Each holds a descriptor meanwhile. */
const FLUSHES = 128;

/** The way back is tried before it is relied on. */
function patchFor({ bytes, original, details }: Replacement): Buffer | null {
  if (!bytes || !original.bytes || details.undoes) return null;
  const patch = makePatch(bytes, original.bytes);
  if (!applyPatch(bytes, patch).equals(original.bytes)) throw new Error("A patch doesn't give back the original");
  return patch;
}

/** The costly part of a journal entry, done before its transaction so that decisions needn't wait. */
export function prepare(replacement: Replacement): (catalog: Catalog, action: number) => Journaled {
  const { file, content, source, path, details, bytes, original } = replacement;
  const row = { file, content, source, path, details, temporary: temporaryFor(original) };
  const proof = { hash: bytes ? hashOf(bytes) : null, patch: patchFor(replacement) };
  return (catalog, action) => ({ ...replacement, entry: openEntry(catalog, { ...row, ...proof, action }) });
}

/** Carries out entries that are safely in the journal. One that fails leaves its file as it was. */
export async function commit(all: Journaled[]): Promise<Committed[]> {
  const outcomes: Committed[] = [];
  for (let start = 0; start < all.length; start += FLUSHES) {
    const group = all.slice(start, start + FLUSHES);
    const staged = await Promise.allSettled(
      group.map(({ original, bytes, entry }) => bytes && stage(original, bytes, entry.temporary)),
    );
    for (const [index, { original, bytes, entry }] of group.entries()) {
      try {
        if (staged[index].status === "rejected") throw staged[index].reason;
        await swap(original, bytes && entry.temporary);
        outcomes.push({ entry, happened: true });
      } catch (error) {
        await rm(entry.temporary, { force: true, maxRetries: 5 });
        outcomes.push({ entry, happened: false, error });
      }
    }
  }
  for (const folder of new Set(all.map(({ original }) => dirname(original.path)))) await syncFolder(folder);
  return outcomes;
}

const codeOf = (error: unknown) => (error as NodeJS.ErrnoException | undefined)?.code ?? "";

/** A full disk ends the job, since the files after it would fail alike. */
export function stopIfFull(outcomes: Committed[]): void {
  const full = outcomes.find(({ error }) => /^(ENOSPC|EDQUOT|EFBIG)$/.test(codeOf(error)));
  if (full) throw explained(full.error);
}

export function skipped(file: string, error: unknown): Skipped {
  if (error instanceof KithError) return { file, reason: error.message };
  if (/^(EACCES|EPERM|EROFS|EBUSY|ETXTBSY)$/.test(codeOf(error))) {
    return { file, reason: "It is locked or read-only; close it in other programs, and allow writing to it." };
  }
  return { file, reason: `It can't be written (${reasonOf(error).replace(/\.$/, "")}).` };
}
