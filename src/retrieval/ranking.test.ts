import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { normal, seededRandom } from "../vectors/random.ts";
import { corrected, expanded, scoreOf } from "./aim.ts";
import { cutoffOf } from "./cutoff.ts";
import { averagePrecision, setF1 } from "./measures.ts";
import { clusterOf, tagVotes, tellingTerms, termCounts } from "./themes.ts";

describe("the cut-off", () => {
  const random = seededRandom(1);
  const around = (count, level, spread) => Array.from({ length: count }, () => level + spread * normal(random));

  function matched(shown, others) {
    const best = [...shown, ...others].sort((a, b) => b - a);
    const { present, threshold } = cutoffOf({
      best,
      mean: best.reduce((a, b) => a + b) / best.length,
      pictures: best.length,
    });
    const passing = (scores) => scores.filter((score) => present && score >= threshold);
    return setF1([...passing(shown).map(() => true), ...passing(others).map(() => false)], shown.length);
  }

  test.each([
    ["one picture in twenty", 40, 760],
    ["two of many", 2, 800],
    ["most pictures", 700, 100],
    ["every picture", 50, 0],
    ["a tiny collection", 2, 6],
    ["the only picture", 1, 0],
    ["a large collection", 5_000, 95_000],
  ])("finds a thing that is in %s", (_, shown, others) => {
    expect(matched(around(shown, 0.12, 0.004), around(others, 0.025, 0.015))).toBeGreaterThan(0.95);
  });

  test("finds a thing that many pictures show and none shows well, but not one that a few resemble", () => {
    const others = around(760, 0.025, 0.01);
    expect(matched(around(40, 0.09, 0.002), others)).toBeGreaterThan(0.95);
    expect(matched(around(5, 0.09, 0.002), others)).toBe(0);
  });

  test("finds nothing where nothing stands out", () => {
    for (const pictures of [0, 1, 20, 800, 100_000]) {
      const best = around(pictures, 0.025, 0.015).sort((a, b) => b - a);
      expect(cutoffOf({ best, mean: 0.025, pictures }).present).toBe(false);
    }
  });

  test("never cuts off the best picture of a thing that is there", () => {
    const scores = fc.array(fc.double({ min: -0.1, max: 0.3, noNaN: true }), { minLength: 1, maxLength: 100 });
    const property = fc.property(scores, fc.nat(1e7), (values, pictures) => {
      const best = values.sort((a, b) => b - a);
      const { present, threshold } = cutoffOf({ best, mean: best.at(-1), pictures });
      expect(!present || threshold <= best[0]).toBe(true);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("feedback", () => {
  const at = (...topic) => ({ topic: Float32Array.from(topic), base: 0 });
  const none = new Float32Array(3);

  test("moves a score halfway to its mark, and repeats add less and less", () => {
    const likes = (count) => scoreOf(at(1, 0, 0), corrected(none, Array(count).fill({ ...at(1, 0, 0), liked: true })));
    expect([1, 3, 9].map(likes)).toEqual([0.5, 0.75, 0.9].map((score) => expect.closeTo(score, 5)));
  });

  test("learns what tells a good picture from a bad one that resembles it", () => {
    const aim = corrected(none, [
      { ...at(0.8, 0.6, 0), liked: true },
      { ...at(0.8, 0, 0.6), liked: false },
    ]);
    expect(aim[1]).toBeGreaterThan(0.3);
    expect(aim[2]).toBeLessThan(0);
  });

  test("widening brings in what resembles the best results", () => {
    const pool = [{ ...at(1, 0, 0), base: 0.2 }, { ...at(0, 1, 0), base: 0.1 }, at(0, 0, 1)];
    expect([...expanded(none, [], pool, 2, 0.6)]).toEqual([0.4, 0.2, 0].map((part) => expect.closeTo(part, 5)));
  });
});

test("a group is named by what sets it apart, not by what everything has", () => {
  const [birds, cars] = [
    Array(5).fill(["2024", "bird", "sky"]),
    [...Array(3).fill(["2024", "car", "sky"]), ["2024", "car"]],
  ];
  expect(tellingTerms(birds, termCounts([...birds, ...cars]), 9, 3)).toEqual(["bird", "sky"]);
  expect(tellingTerms([["2024"]], termCounts([["2024"], ["2024"]]), 2, 3)).toEqual(["2024"]);
});

test("a new set of tags joins the cluster that its rarer tags point to", () => {
  const votes = tagVotes(
    [
      [1, 2],
      [1, 2],
      [1, 3],
      [1, 3, 4],
    ],
    [0, 0, 1, 1],
  );
  expect([[2], [1, 4], [9], []].map((tags) => clusterOf(tags, votes))).toEqual([0, 1, undefined, undefined]);
});

test("average precision and F1 have their textbook values", () => {
  expect(averagePrecision([true, false, true], 4)).toBeCloseTo((1 + 2 / 3) / 4);
  expect(setF1([true, false, true], 4)).toBeCloseTo(4 / 7);
});
