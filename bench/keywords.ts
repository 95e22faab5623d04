// The quality and calibration of `suggest` on Corel-5k, through the library and with its defaults.
// One part alone: npx tsx bench/keywords.ts usual|few|shoots|heap
import { type Answer, scoreAnswers } from "../src/keywords/scoring.ts";
import { sample, seededRandom } from "../src/vectors/random.ts";
import { heading, report } from "./harness/report.ts";
import {
  collectionOf,
  f1Of,
  newShoots,
  reportCalibration,
  type Split,
  suggested,
  usualSplit,
  words,
} from "./keywording/corel.ts";

async function run(splits: Split[], vocabulary?: string[]): Promise<Answer[][]> {
  const runs: Answer[][] = [];
  for (const split of splits) {
    const { collection, folder } = await collectionOf(split, vocabulary);
    runs.push(await suggested(collection, folder, split.test));
    await collection.close();
  }
  return runs;
}

function reportF1(runs: Answer[][], targets: { perKeyword?: number; perPicture?: number }): void {
  const { perKeyword, perPicture } = f1Of(runs);
  report("F1 per keyword", perKeyword, { atLeast: targets.perKeyword });
  report("F1 per picture", perPicture, { atLeast: targets.perPicture });
}

const wanted = (part: string) => process.argv.length === 2 || process.argv.includes(part);

if (wanted("usual")) {
  heading("Corel-5k, the usual split in one folder (best published: 47.8 per keyword)");
  const usual = await run([usualSplit]);
  reportF1(usual, { perKeyword: 59, perPicture: 68 });
  reportCalibration(scoreAnswers(usual.flat()), 0.04, 0.9);
}

if (wanted("few")) {
  heading("200 keyworded pictures and the word list, three draws");
  const keyworded = usualSplit.train.filter(({ tags }) => tags.length > 0);
  const draws = [1, 2, 3].map((seed) => ({ ...usualSplit, train: sample(keyworded, 200, seededRandom(seed)) }));
  const few = await run(draws, words);
  reportF1(few, { perPicture: 58 });
  reportCalibration(scoreAnswers(few.flat()), 0.08);
}

if (wanted("shoots")) {
  heading("New shoots: five folds of whole folders");
  const fresh = await run(newShoots);
  reportF1(fresh, { perPicture: 47 });
  reportCalibration(scoreAnswers(fresh.flat()), 0.08, 0.5);
}

if (wanted("heap")) {
  heading("New shoots, with all keyworded pictures in one folder: the first fold");
  const { train, test } = newShoots[0];
  const fresh = await run([{ train: train.map((photo) => ({ ...photo, folder: -1 })), test }]);
  reportF1(fresh, {});
  reportCalibration(scoreAnswers(fresh.flat()), 0.08);
}
