import { absolute } from "../../files/address.ts";
import type { Context } from "../context.ts";
import { runJob } from "../job.ts";
import { checked } from "../options.ts";
import { type WriteOptions, type WriteReport, writeOptions } from "./options.ts";
import type { job } from "./write-job.ts";

export function write(context: Context, options?: WriteOptions): Promise<WriteReport> {
  const { onProgress, signal, paths, ...given } = checked(writeOptions, options);
  const named = paths?.map((path) => absolute(path));
  return runJob<typeof job>(context, "writing/write-job", { ...given, paths: named }, { onProgress, signal });
}
