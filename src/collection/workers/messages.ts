import { stat } from "node:fs/promises";
import { KithError } from "../../errors.ts";
import { isInBucket } from "../../files/address.ts";
import type { Answer, Task } from "../reading/file-reader.ts";

/** Versions differ in what they read from a file, so only a worker of the coordinator's version is used. */
export type Order = Task & { version: string };

/** "unseen": at that path the worker has no file, or another than was listed. */
export type Reply = Answer | "unseen";

/** Whether this machine lacks the file as it was listed. One that it may not look at doesn't count. */
export async function isUnseen({ path, size }: Pick<Task, "path" | "size">): Promise<boolean> {
  try {
    if (!isInBucket(path)) return (await stat(path)).size !== size;
    const { objectSize } = await import("../../files/s3/objects.ts");
    return (await objectSize(path)) !== size;
  } catch (error) {
    if (error instanceof KithError && error.code === "server") throw error;
    return /^(ENOENT|ENOTDIR|not-found)$/.test((error as NodeJS.ErrnoException).code ?? "");
  }
}
