import { type Random, sample, shuffle } from "../vectors/random.ts";
import type { Example, Hidden } from "./archive.ts";
import { twinTest } from "./bursts.ts";
import type { Inquiry, Sources } from "./evidence.ts";
import { wholeShoots } from "./folds.ts";
import { clusterTags } from "./kmeans.ts";
import { type Axes, mainAxes, talliesOf, talliesWithout } from "./profile.ts";
import { belongsTo, FEWEST_SHOOTS, splitShoots } from "./shoots.ts";
import { packTagSets } from "./tag-sets.ts";

/** A keyworded picture, asked about as if it were new. */
export interface Rehearsal extends Inquiry {
  truth: readonly number[];
}

/** Rehearsals that share one shoot, and so the work of hiding it. */
const ROUND = 8;
const STAND_IN_SIZE = 80;

/** How often each situation is rehearsed, given the share of keywords that carry over from one shoot to others. */
const sharesFor = (carried: number) => ({
  /** Of rounds: the shoot is hidden. Of those: a few of its pictures are left, as if they had been reviewed. */
  newShoot: 0.3 + 0.35 * carried,
  started: 1 / 3,
  /** Of the other pictures: it is filed apart from its shoot. Folders that share no keywords are subjects, so more are. */
  stray: 0.02 + 0.3 * (1 - carried),
  /** Of all pictures. */
  withoutTwins: 0.95,
  someKeywords: 0.2,
  captions: 0.6,
});

/** The same among pictures that are filed apart. A stand-in hides less than a real shoot, so strays count half. */
function sharesApart(carried: number) {
  const { newShoot, stray, ...rest } = sharesFor(carried);
  return { ...rest, newShoot: newShoot / (newShoot + ((1 - newShoot) * stray) / 2), stray: 1 };
}

/** The share of the keywords on the examples that some other shoot has too. */
function carriedShare(shoots: readonly { examples: Example[] }[]): number {
  const uses = shoots.map(({ examples }) => examples.flatMap(({ keywords }) => keywords));
  const spread = new Map<number, number>();
  for (const keyword of uses.flatMap((used) => [...new Set(used)])) spread.set(keyword, (spread.get(keyword) ?? 0) + 1);
  return uses.flat().filter((keyword) => spread.get(keyword) !== 1).length / (uses.flat().length || 1);
}

/**
 * Where one folder has most of a collection, its real shoots are unknown. Clusters of pictures with like keywords stand
 * in: without one, what is left has the look-alikes with other keywords that mislead on a new shoot.
 */
function standInShoots(examples: readonly Example[]): { examples: Example[] }[] {
  const clusters = Math.floor(examples.length / STAND_IN_SIZE);
  if (clusters < FEWEST_SHOOTS) return [];
  const { labels, sizes } = clusterTags(packTagSets(examples.map(({ keywords }) => keywords)), { clusters });
  const standIns = Array.from(sizes, () => ({ examples: [] as Example[] }));
  labels.forEach((cluster, at) => void standIns[cluster]?.examples.push(examples[at]));
  return standIns.length < FEWEST_SHOOTS ? [] : standIns;
}

/**
 * Puts `count` examples into the situations that a new picture can be in, so that confidence holds in each of them.
 * `examples` are those that went into the profile, and `asked` those that may be asked about, several times if need be.
 * With `apart`, it plans for pictures outside a shoot that is most of the collection, and nothing where there is none.
 */
export async function planRehearsals(
  { archive, vocabulary, profile }: Sources,
  {
    examples,
    asked,
    count,
    apart,
  }: { examples: readonly Example[]; asked: readonly Example[]; count: number; apart?: true },
  random: Random,
): Promise<Rehearsal[]> {
  if (asked.length === 0 || count === 0) return [];
  const areTwins = await twinTest(archive, asked, random);
  const tallied = new Set(examples.map((example) => example.id));
  const byFolder = new Map<number | undefined, Example[]>();
  for (const example of examples)
    if (!byFolder.get(example.folder)?.push(example)) byFolder.set(example.folder, [example]);
  const pool = sample(asked, 2 * count, random);
  const shoots = wholeShoots(archive, pool);
  // Without a shoot that is most of the collection, too little would be left to learn from.
  const canHide = (shoot: { examples: Example[] }) => shoot.examples.length <= pool.length / 2;
  if (apart && shoots.every(canHide)) return [];
  const standIns = apart ? standInShoots(examples) : [];
  if (apart && standIns.length === 0) return [];
  const hideable = sharesFor(carriedShare(shoots));
  const dominant = apart ? sharesApart(carriedShare(standIns)) : { ...sharesFor(0), newShoot: 0 };
  const standInOf = new Map(standIns.flatMap((standIn) => standIn.examples.map(({ id }) => [id, standIn.examples])));
  const mayBeAsked = new Set(asked);
  const rounds = shoots.flatMap((shoot) => {
    const all = shuffle(shoot.examples, random);
    return Array.from({ length: Math.ceil(all.length / ROUND) }, (_, at) => ({
      span: shoot.span,
      shares: canHide(shoot) ? hideable : dominant,
      pictures: all.slice(at * ROUND, (at + 1) * ROUND),
    }));
  });
  shuffle(rounds, random);

  // A shoot's own look is among the main axes, which a new shoot's isn't. So it gets those of the shoots in the other half.
  const numbers = splitShoots(examples);
  const halfOf = new Map(examples.map(({ id }, at) => [id, numbers[at] % 2]));
  const halves: Axes[] = [];
  const axesWithout = ({ id }: Example) => {
    const half = halfOf.get(id) ?? 0;
    halves[half] ??= mainAxes(
      examples.filter((_, at) => numbers[at] % 2 !== half),
      profile.centre,
    );
    return halves[half];
  };

  const planned: Rehearsal[] = [];
  for (let round = 0; planned.length < count; round++) {
    const { span, shares, pictures: own } = rounds[round % rounds.length];
    const isNew = random() < shares.newShoot;
    const standIn = isNew && shares === dominant ? standInOf.get(own[0].id) : undefined;
    const pictures = standIn
      ? sample(
          standIn.filter((one) => mayBeAsked.has(one)),
          ROUND,
          random,
        )
      : own;
    let hidden: Hidden | undefined;
    if (standIn) hidden = ({ id }) => standInOf.get(id) === standIn;
    else if (isNew && shares === hideable) {
      const teachers = shuffle([...(archive.shootAt(pictures[0])?.teachers ?? [])], random);
      const left = new Set(
        teachers.slice(0, random() < shares.started ? 1 + 30 * random() ** 2 : 0).map(({ id }) => id),
      );
      hidden = (example) => belongsTo(span, example) && !left.has(example.id);
    }
    const gone = standIn ?? (hidden ? (byFolder.get(span.folder) ?? []).filter(hidden) : []);
    const tallies = talliesWithout(talliesOf(profile, vocabulary), gone);
    for (const example of pictures) {
      const kept = random() < shares.someKeywords ? random() : 0;
      const picture = {
        ...example,
        folder: standIn || (!hidden && random() < shares.stray) ? undefined : example.folder,
        keywords: example.keywords.filter(() => random() < kept),
        captions: random() < shares.captions ? archive.captionsOf(example.id) : [],
      };
      planned.push({
        picture,
        hidden,
        axes: hidden && !standIn ? axesWithout(example) : undefined,
        isTwin: random() < shares.withoutTwins ? (other) => areTwins(example, other) : undefined,
        tallies: (twins) =>
          talliesWithout(
            tallies,
            [example, ...twins].filter((one) => tallied.has(one.id) && !hidden?.(one)),
          ),
        truth: vocabulary.withAncestors(example.keywords),
      });
    }
  }
  return planned;
}
