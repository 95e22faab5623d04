// Workers on a queue against local indexing, and how fast the coordinator takes in results. It needs Linux's taskset.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Catalog } from "../src/catalog/catalog.ts";
import { Collection, type Progress } from "../src/index.ts";
import { packageFile } from "../src/package-file.ts";
import { Server } from "../test/cluster/programs.ts";
import { startValkey } from "../test/cluster/valkey.ts";
import { blendedCatalog } from "./harness/blended-cache.ts";
import { KITH, kith } from "./harness/command.ts";
import { dataPath } from "./harness/data.ts";
import { scratchFolder } from "./harness/folders.ts";
import { heading, report } from "./harness/report.ts";

const RESULTS = 60_000;
const FOLDER_SIZE = 200;
const pictures = dataPath("pascal-sentence/images");
const valkey = await startValkey();

function startWorker(core: number, ...args: string[]): Promise<Server> {
  const env = { ...process.env, KITH_QUEUE: valkey.url };
  const command = ["-c", `${core}`, process.execPath, ...args];
  const worker: Server = new Server("taskset", command, () => /takes work|Ready/.test(worker.output), { env });
  return worker.start();
}

/** Pictures a second from the first commit to the one that reaches `count`, where the run is stopped. */
async function steadyRate(folder: string, count: number, catalog = scratchFolder()): Promise<number> {
  const [photos, stop] = [await Collection.open({ catalog }), new AbortController()];
  const seen: { done: number; time: number }[] = [];
  const onProgress = ({ stage, done }: Progress) => {
    if (stage !== "Indexing" || done === 0) return;
    seen.push({ done, time: performance.now() });
    if (done >= count) stop.abort();
  };
  await photos.index({ folders: [folder], queue: valkey.url, onProgress, signal: stop.signal }).catch((error) => {
    if (!stop.signal.aborted) throw error;
  });
  await Promise.all([photos.close(), valkey.client.flushall()]);
  const [first, last] = [seen[0], seen[seen.length - 1]];
  return (1000 * (last.done - first.done)) / (last.time - first.time);
}

async function wholeCommand(...flags: string[]): Promise<number> {
  const { stdout, seconds } = await kith(scratchFolder(), "index", pictures, "--json", ...flags);
  return JSON.parse(stdout).added / seconds;
}

execFileSync("taskset", ["-a", "-p", "-c", "0,1", `${process.pid}`]);
// The first run on a machine also builds the model and embeds the built-in keywords.
await kith(scratchFolder(), "index", dataPath("metadata-samples/files/sharp"));

heading("Indexing PASCAL-Sentence on two cores, which also run Valkey and the coordinator");
const local = await wholeCommand();
const workers = await Promise.all([0, 1].map((core) => startWorker(core, KITH, "worker")));
const queued = await wholeCommand("--queue", valkey.url);
report("Locally, the whole command, pictures a second", local);
report("With two one-core workers, the whole command, pictures a second", queued);
report("The workers against local indexing", (100 * queued) / local, { unit: "%", atLeast: 90 });
await workers[0].stop();
const oneWorker = await steadyRate(pictures, 200);
await workers[1].stop();

heading(`The coordinator, taking in ${RESULTS.toLocaleString("en")} ready results with Tate's keywords`);
const archive = scratchFolder();
for (let row = 0; row < RESULTS; row++) {
  const folder = join(archive, `${Math.floor(row / FOLDER_SIZE)}`);
  if (row % FOLDER_SIZE === 0) mkdirSync(folder);
  writeFileSync(join(folder, `${row}.jpg`), "");
}
const large = scratchFolder();
const million = new Catalog((await blendedCatalog(1_000_000)).catalog);
await million.database.backup(join(large, "catalog.sqlite"));
million.close();
const standIn = await startWorker(1, ...process.execArgv, packageFile("bench/queue/stand-in.ts"));
const intake = await steadyRate(archive, RESULTS);
const lateIntake = await steadyRate(archive, RESULTS, large);
await Promise.all([standIn.stop(), valkey.remove()]);
report("One one-core worker, pictures a second", oneWorker);
report("The coordinator, from listing to commit, pictures a second", intake);
report("The same, into a catalog of a million pictures", lateIntake);
report("The coordinator against one worker, by the slower of the two", Math.min(intake, lateIntake) / oneWorker, {
  unit: "×",
  atLeast: 100,
});
