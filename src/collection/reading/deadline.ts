import { KithError } from "../../errors.ts";

/** Processor time, so that a busy or sleeping machine doesn't count. About thirty times what a decoder needs. */
const ALLOWED = { seconds: 15, secondsPerMegapixel: 0.5 };

/**
 * Refuses a picture whose decoding would go on for hours, as a drawing's filters or a JPEG's scans can make it.
 * Nothing stops a native decoder but the end of its process, so that follows; the pool starts another.
 */
export function withDeadline<Result>(size: { width: number; height: number }, decode: () => Promise<Result>) {
  const seconds = Math.ceil(ALLOWED.seconds + (ALLOWED.secondsPerMegapixel * size.width * size.height) / 1e6);
  const start = process.cpuUsage();
  return new Promise<Result>((resolve, reject) => {
    const timer = setInterval(() => {
      const { user, system } = process.cpuUsage(start);
      if (user + system < seconds * 1e6) return;
      clearInterval(timer);
      reject(new KithError("limit", `Decoding it takes over ${seconds} s`, "save it again as a JPEG or a PNG"));
      setTimeout(() => process.kill(process.pid, "SIGKILL"), 500);
    }, 1000);
    decode()
      .then(resolve, reject)
      .finally(() => clearInterval(timer));
  });
}
