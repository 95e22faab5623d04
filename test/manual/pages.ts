import type { Example } from "./examples.ts";

/** What a page takes as given, beyond the files of home.ts. */
export interface Page {
  /** Commands that the reader has run already. */
  before?: string;
  given?: string;
  standIns?: Record<string, string>;
  env?: Record<string, string>;
  /** The file that a block of this language is saved as, for the examples to read. */
  files?: Record<string, string>;
}

const INDEXED = "kith index ~/Pictures";

/** Pages that aren't listed start from an indexed ~/Pictures. */
export const SETTINGS: Record<string, Page> = {
  "README.md": { before: "" },
  "docs/duplicates.md": { before: `${INDEXED} ./import ./new` },
  "docs/export.md": { before: `${INDEXED} ./shoot`, standIns: { "--catalog ./new": "--catalog ./another" } },
  "docs/guides/librarian.md": {
    // The guide's second step is this, in prose.
    before: `kith index ./scans --table objects.xlsx --vocabulary thesaurus.ttl --closed \
      --column "record=Inv. no." --column keywords=Themes --separator ";"`,
  },
  "docs/guides/photographer.md": { before: "" },
  "docs/guides/stock.md": { before: "", files: { csv: "titles.csv" } },
  "docs/hardware.md": {
    env: { VK_ICD_FILENAMES: "/usr/lib/chromium/vk_swiftshader_icd.json", LD_LIBRARY_PATH: "/usr/lib/chromium" },
  },
  "docs/http.md": { before: `${INDEXED}; kith serve` },
  "docs/keywording.md": { before: "", given: "const onSkipped = console.log;" },
  "docs/library.md": { before: "" },
  "docs/lightroom.md": { before: "", standIns: { "/mnt/photos": "$HOME/Portfolio" } },
  "docs/methods/retrieval.md": {
    before: "",
    given: `const rows = (count) => Array.from({ length: count }, (_, i) => Float32Array.from([1, 2, 3, 4], (j) => Math.sin(i * j)));
      const [images, texts, newImages, [text]] = [rows(40), rows(40), rows(3), rows(1)];`,
  },
  "docs/tables.md": { before: "" },
  "docs/vocabularies.md": { before: "", files: { text: "Lightroom Keywords.txt" } },
  "docs/watching.md": { before: "", given: "const [onIndexed, onError] = [() => stop.abort(), console.error];" },
  "docs/writing.md": {
    before: `${INDEXED} ./shoot; mkdir elsewhere birds; mv heron.jp? birds; kith index birds`,
    standIns: { "heron.jpg": "birds/heron.jpg", CATALOG: '"$KITH_CATALOG"', "/somewhere/else": "elsewhere" },
  },
};

export const settingsOf = (page: string): Page => ({ before: INDEXED, ...SETTINGS[page] });

/** Their examples need servers, so the cluster tests run them. */
export const CLUSTER_PAGES = ["docs/cluster.md", "docs/opensearch.md"];

/** Commands that can't run inside a test: the tests themselves, the benchmarks, and Docker. */
const OUTSIDE = /^npm (start|test|run)|docker compose/m;

export const isRunnable = ({ language, code }: Example) => ["sh", "ts"].includes(language) && !OUTSIDE.test(code);
