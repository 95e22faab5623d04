import { expect, it } from "vitest";
import { normal, seededRandom } from "../vectors/random.ts";
import { quantised } from "../vectors/vector.ts";
import { MemoryArchive } from "./memory-archive.ts";
import { profileOf } from "./profile.ts";
import { findSuspects } from "./suspects.ts";
import { Vocabulary } from "./vocabulary.ts";

it("picks the pictures whose keywords differ from their neighbours'", async () => {
  const random = seededRandom(1);
  const near = (subject) =>
    quantised(Array.from({ length: 64 }, (_, i) => 0.1 * normal(random) + Number(i === subject)));
  const words = [...Array(20).keys()].map((id) => ({ id, path: [`${id}`], vector: near(id % 10) }));
  const examples = Array.from({ length: 600 }, (_, at) => ({
    ...{ id: 2 * at + 1, vector: near(at % 10), rejected: [], complete: true },
    keywords: [at % 10, 10 + (at % 10)],
  }));
  examples[17].keywords.pop();
  examples[400].keywords.push(3);
  examples[555].rejected.push(examples[555].keywords.pop());
  const archive = Object.assign(new MemoryArchive(examples), { labels: (ids) => archive.examples(ids) });
  const vocabulary = new Vocabulary(words);
  const teachers = examples.map(({ id }) => id);
  const suspects = (count) =>
    findSuspects(archive, vocabulary, profileOf(examples, vocabulary, new Float32Array(64)), {
      teachers,
      pictures: teachers,
      count,
    });
  expect(await suspects({ missing: 5, wrong: 0 })).toEqual([examples[17].id]);
  expect(await suspects({ missing: 0, wrong: 1 })).toEqual([examples[400].id]);
});
