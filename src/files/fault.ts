import { KithError, reasonOf } from "../errors.ts";

/** Why one file can't be used. */
export interface Fault {
  reason: string;
}

/** Storage that is away or refuses is no fault of the file, which would only be the first of many: that is thrown. */
export function faultOf(error: unknown): Fault {
  if (error instanceof KithError && error.code === "server") throw error;
  return { reason: reasonOf(error) };
}
