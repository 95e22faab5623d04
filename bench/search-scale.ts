// Search on six million blended pictures, or as many as the first argument says: from a new process against 5,000
// pictures, and through a server whose memory is watched.
import { blendedRows } from "./harness/blended.ts";
import { blendedCatalog } from "./harness/blended-cache.ts";
import { importedCollection } from "./harness/collections.ts";
import { kith, peakMemory, startServer } from "./harness/command.ts";
import { heldOutCaptions, heldOutKeywords } from "./harness/held-out.ts";
import { heading, median, report, timed } from "./harness/report.ts";

const SIZE = Number(process.argv[2] ?? 6_000_000);
const [captions, keywords] = [heldOutCaptions(), heldOutKeywords()];
const { catalog, folder } = await blendedCatalog(SIZE);
const pictures = SIZE.toLocaleString("en");

const { collection: small } = await importedCollection(
  (await blendedRows(5_000)).map(({ file, vector }) => ({ file, vector })),
);
await small.close();
heading("A search from a new process, median of 7");
for (const [kind, texts] of Object.entries({ captions, keywords })) {
  const [few, many]: number[][] = [[], []];
  for (const text of texts.slice(0, 7)) {
    few.push((await kith(small.catalog, "search", text)).seconds);
    many.push((await kith(catalog, "search", text)).seconds);
  }
  report(`5,000 pictures, ${kind}`, median(few), { unit: " s" });
  report(`${pictures} pictures, ${kind}`, median(many), { unit: " s" });
  report("Against 5,000", median(many) / median(few), { unit: "×", atMost: 2 });
}

heading(`Searches of ${pictures} pictures over HTTP, median`);
const example = (n: number) => `${folder}/${n}/${200 * n}.jpg`;
const searches: [label: string, count: number, options: (n: number) => object][] = [
  ["A caption", 200, (n) => ({ text: captions[n] })],
  ["A keyword", 100, (n) => ({ text: keywords[n] })],
  ["An example", 50, (n) => ({ like: [example(n)] })],
  ["A caption, with the commonest keyword", 20, (n) => ({ text: captions[n], keyword: keywords[0] })],
  ["A caption, without it", 20, (n) => ({ text: captions[n], without: keywords[0] })],
  ["A caption, with another common keyword each time", 20, (n) => ({ text: captions[n], keyword: keywords[10 * n] })],
  ["A caption, in another folder of 200 each time", 20, (n) => ({ text: captions[n], under: `${folder}/${n}` })],
  ["A caption, in a theme", 20, (n) => ({ text: captions[n], theme: `feature-${n + 1}` })],
];
const peak = await peakMemory(async () => {
  const server = await startServer(catalog);
  const post = async (verb: string, options: object) => {
    const response = await fetch(`${server.url}/api/${verb}`, { method: "POST", body: JSON.stringify(options) });
    if (!response.ok) throw new Error(await response.text());
    await response.json();
  };
  for (const [label, count, options] of searches) {
    const times: number[] = [];
    for (let n = 0; n < count; n++) times.push((await timed(() => post("search", options(n))))[1]);
    report(label, 1000 * median(times), { unit: " ms" });
  }
  report("Listing the themes", 1000 * (await timed(() => post("themes", {})))[1], { unit: " ms" });
  server.stop();
});
report("Peak resident memory of all the server's processes", peak, { unit: " MB", atMost: 2500 });
