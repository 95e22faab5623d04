import { type FileHandle, open, stat } from "node:fs/promises";
import { KithError, reasonOf } from "../errors.ts";

/** Opens a file that the user named. Pipes are refused, since readers check a file in one pass and use it in another. */
export async function openInput(file: string): Promise<FileHandle> {
  try {
    if ((await stat(file)).isFile()) return await open(file);
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") {
      throw new KithError("not-found", `The file ${file} doesn't exist`, "check the path", { cause });
    }
    const step = code === "EBUSY" ? "close it in the program that has it open" : "check its permissions";
    throw new KithError("disk", `Can't open ${file} (${reasonOf(cause)})`, step, { cause });
  }
  throw new KithError("bad-input", `${file} is a folder or a pipe`, "name an ordinary file");
}
