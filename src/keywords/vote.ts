import { argumentError } from "../errors.ts";
import { type Matrix, rowsOf } from "../vectors/matrix.ts";
import { topPositions } from "../vectors/top.ts";
import { normalised } from "../vectors/vector.ts";
import { VectorSet } from "../vectors/vector-set.ts";
import { type Archive, neighbourVector, type Picture } from "./archive.ts";
import type { Guess } from "./scoring.ts";
import type { Candidate } from "./suggest.ts";
import { pictureCount, type TagSets, tagsOf } from "./tag-sets.ts";

const VOTERS = 75;

/** Each tag's share of the voters, highest first. Of equals, the one that a nearer voter has comes first. */
function countVotes(voters: readonly Iterable<number>[]): Guess[] {
  const votes = new Map<number, number>();
  for (const tags of voters) for (const tag of tags) votes.set(tag, (votes.get(tag) ?? 0) + 1);
  return [...votes]
    .sort((a, b) => b[1] - a[1])
    .map(([keyword, count]) => ({ keyword, confidence: count / voters.length }));
}

/** The paper's vote over any features: each query's nearest tagged rows, by cosine, vote for their tags, unweighted. */
export function voteTags(features: Matrix, sets: TagSets, queries: Matrix, { neighbours = VOTERS } = {}): Guess[][] {
  if (features.rows !== pictureCount(sets))
    throw argumentError("the tag sets", `${features.rows} sets`, pictureCount(sets));
  const rows = rowsOf(features);
  const tagged = [...rows.keys()].filter((row) => tagsOf(sets, row).length > 0);
  const vectors = VectorSet.of(
    features.columns,
    tagged.map((row) => rows[row]),
  );
  return rowsOf(queries).map((query) =>
    countVotes(topPositions(vectors.dots(query), neighbours).map((at) => tagsOf(sets, tagged[at]))),
  );
}

/** The same in an archive. */
export async function voteKeywords(archive: Archive, pictures: readonly Picture[]): Promise<Candidate[][]> {
  const queries = pictures.map((picture) => normalised(neighbourVector(picture)));
  return (await archive.nearest(queries, 16 * VOTERS)).map((ranking, at) => {
    const voters: { id: number; similarity: number; keywords: readonly number[] }[] = [];
    for (const { id, score } of ranking) {
      const keywords = id === pictures[at].id ? [] : (archive.examples([id])[0]?.keywords ?? []);
      if (keywords.length > 0 && voters.push({ id, similarity: score, keywords }) === VOTERS) break;
    }
    return countVotes(voters.map((voter) => voter.keywords)).map((guess) => ({
      ...guess,
      witnesses: () => voters.filter((voter) => voter.keywords.includes(guess.keyword)),
    }));
  });
}
