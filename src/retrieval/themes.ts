import { topPositions } from "../vectors/top.ts";
import { addScaled, dot, meanOf } from "../vectors/vector.ts";

/** How many of the lists hold each term. */
export function termCounts<Term>(lists: Iterable<readonly Term[]>): Map<Term, number> {
  const counts = new Map<Term, number>();
  for (const list of lists) for (const term of list) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}

/** A term that tells less than this share of what the best one does is left out of a name. */
const WORTH_NAMING = 0.2;

/**
 * The terms that best tell a group from the whole, given each member's terms and the counts over all `total` items:
 * those with the highest p log(p / q), where p is a term's share in the group and q its share overall.
 */
export function tellingTerms<Term>(
  members: (readonly Term[])[],
  overall: Map<Term, number>,
  total: number,
  count: number,
): Term[] {
  const inside = [...termCounts(members)];
  // Half an item more in the whole lets a term that everything has still name a group that has no other.
  const scores = inside.map(
    ([term, uses]) => uses * Math.log((uses * (total + 0.5)) / (members.length * (overall.get(term) ?? uses))),
  );
  const best = topPositions(scores, count);
  return best
    .filter((at, rank) => rank === 0 || scores[at] > WORTH_NAMING * scores[best[0]])
    .map((at) => inside[at][0]);
}

/** The positions of the members that lie furthest from `centre` in the direction of their own mean. */
export function typicalMembers(members: Float32Array[], centre: Float32Array, count: number): number[] {
  const direction = addScaled(meanOf(members), centre, -1);
  return topPositions(
    members.map((member) => dot(member, direction)),
    count,
  );
}

/** For each tag, the clusters that it speaks for, and how strongly. */
export type TagVotes = Map<number, { cluster: number; weight: number }[]>;

/** Turns clustered tag sets into votes, by which any tag set finds the cluster with the highest TF-IDF cosine. */
export function tagVotes(sets: readonly number[][], labels: ArrayLike<number>): TagVotes {
  const overall = termCounts(sets);
  const rarity = (tag: number) => Math.log(1 + sets.length / (overall.get(tag) ?? 1));
  const votes: TagVotes = new Map(Array.from(overall.keys(), (tag) => [tag, []]));
  for (const cluster of new Set(Array.from(labels))) {
    const counts = [...termCounts(sets.filter((_, at) => labels[at] === cluster))];
    const length = Math.sqrt(counts.reduce((sum, [tag, uses]) => sum + (uses * rarity(tag)) ** 2, 0));
    for (const [tag, uses] of counts) votes.get(tag)?.push({ cluster, weight: (uses * rarity(tag) ** 2) / length });
  }
  return votes;
}

export function clusterOf(tags: readonly number[], votes: TagVotes): number | undefined {
  const sums: number[] = [];
  for (const tag of tags) {
    for (const { cluster, weight } of votes.get(tag) ?? []) {
      while (sums.length <= cluster) sums.push(0);
      sums[cluster] += weight;
    }
  }
  return sums.length > 0 ? sums.indexOf(Math.max(...sums)) : undefined;
}
