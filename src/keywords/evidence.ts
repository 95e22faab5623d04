import { topPositions } from "../vectors/top.ts";
import { addScaled, normalised } from "../vectors/vector.ts";
import type { Archive, Example } from "./archive.ts";
import { type Ballot, countBallots, shootUse } from "./ballots.ts";
import { arrowOf, blend, cosines } from "./cosines.ts";
import { FEATURES, type Feature } from "./features.ts";
import { findNeighbours, type Neighbours, type Question } from "./neighbours.ts";
import { type Axes, type Profile, type Tallies, talliesOf, whitened } from "./profile.ts";
import { type Weighting, weighNeighbours } from "./ridge.ts";
import { TEXT_SCALE } from "./texts.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** The fewest candidates taken from the neighbours' votes, and from the texts that fit best. */
const BY_VOTE = 28;
const BY_TEXT = 12;
const NO_BALLOT: Ballot = { vote: 0, voters: [], accepted: 0, rejected: 0 };

/** All that evidence is drawn from. */
export interface Sources {
  archive: Archive;
  vocabulary: Vocabulary;
  profile: Profile;
}

export interface Inquiry extends Question {
  /** The fewest candidates wanted, where the vocabulary has so many. */
  depth?: number;
  /** Keywords that must be among the candidates. */
  about?: readonly number[];
  /** Stands in for the profile's tallies, where those hold pictures that are hidden now. */
  tallies?(twins: readonly Example[]): Tallies;
  /** The same for its axes. */
  axes?: Axes;
}

export interface Evidence {
  candidates: number[];
  /** [candidates, FEATURES] */
  features: Float32Array;
  /** By candidate. */
  ballots: Ballot[];
  textShares: number[];
  mentioned: Set<number>;
  neighbours: Example[];
  weighting: Weighting;
  /** No picture of its own shoot is fully keyworded. */
  isApart: boolean;
}

/** For each picture, the keywords worth considering and what speaks for each, at a cost that is bounded by picture. */
export async function gatherEvidence(sources: Sources, inquiries: readonly Inquiry[]): Promise<Evidence[]> {
  const { neighbourCentre, examples } = sources.profile;
  const found = await findNeighbours(sources.archive, inquiries, neighbourCentre.mean, examples);
  const scores = sources.vocabulary.texts.scores(inquiries.map(({ picture }) => normalised(picture.vector)));
  return Array.from(scores, (textScores, at) => evidenceFor(sources, inquiries[at], found[at], textScores));
}

/** From −0.8 for no share to 1.5 for all. */
const logShare = (share: number) => Math.log(Math.max(share, 0) + 0.01) / 2 + 1.5;

function evidenceFor(
  { archive, vocabulary, profile }: Sources,
  inquiry: Inquiry,
  found: Neighbours,
  textScores: Float32Array,
): Evidence {
  const { picture, hidden } = inquiry;
  const neighbours = [...found.complete, ...found.partial];
  const weighting = weighNeighbours(picture, found, profile.neighbourCentre);
  const { weights, similarities, shoots } = weighting;
  const ballots = countBallots(neighbours, weighting, vocabulary);
  const unseen = new Set([picture.id, ...found.twins.map((twin) => twin.id)]);
  const teachers = archive.shootAt(picture)?.teachers.filter((one) => !unseen.has(one.id) && !hidden?.(one));
  const shoot = shootUse(teachers ?? [], vocabulary);
  const mentioned = vocabulary.mentionedIn(picture.captions ?? []);
  const tallies = inquiry.tallies?.(found.twins) ?? talliesOf(profile, vocabulary);
  for (const keyword of tallies.vanished) {
    if (ballots.has(keyword) || inquiry.about?.includes(keyword)) continue;
    textScores[vocabulary.place(keyword)] = -Infinity;
    mentioned.delete(keyword);
  }
  const textTotal = vocabulary.texts.logSumOfOdds(textScores);

  const votes = new Map([...ballots].map(([keyword, { vote }]) => [keyword, vote]));
  for (const [keyword, share] of shoot.shares) votes.set(keyword, (votes.get(keyword) ?? 0) + share / 4);
  const candidates = chooseCandidates(vocabulary, inquiry, { votes, textScores, mentioned, neighbours });

  // What the weighted neighbours leave unexplained of the picture.
  const { mean, direction, length } = profile.centre;
  const vectors = [...neighbours.map(({ vector }) => vector), picture.vector];
  const uncentred = blend(vectors, (at) => (at < neighbours.length ? -weights[at] : 1));
  const residual = arrowOf(addScaled(uncentred, mean, weights.reduce((sum, weight) => sum + weight, 0) - 1));
  const telling = whitened(residual, inquiry.axes ?? profile.axes);
  const texts = candidates.map((keyword) => vocabulary.word(keyword).vector);
  const columns = [...vectors, direction];
  const fits = cosines(texts, columns);
  // A partial neighbour, however near, says nothing against the keywords that it lacks.
  const nearestComplete = Math.max(0, ...similarities.subarray(0, found.complete.length));

  const features = new Float32Array(candidates.length * FEATURES.length);
  const textShares: number[] = [];
  candidates.forEach((keyword, row) => {
    const { vote, voters } = ballots.get(keyword) ?? NO_BALLOT;
    const fit = fits.subarray(row * columns.length, (row + 1) * columns.length);
    const [own, usual] = [fit[neighbours.length], fit[neighbours.length + 1] * length];
    const tally = tallies.tallyOf(keyword);
    const { count = 0, length: size = 0 } = tally ?? {};
    const carriers = Math.max(count, voters.length);
    const nearestVoter = voters.reduce((best, at) => Math.max(best, similarities[at]), 0);
    const share = shoot.shares.get(keyword) ?? 0;
    const [onCarriers, probe] = tally ? cosines([tally.direction], [texts[row], telling.direction]) : [0, 0];
    textShares.push(Math.min(1, Math.exp(TEXT_SCALE * own - textTotal)));
    const values: Record<Feature, number> = {
      vote: 3 * vote,
      logVote: logShare(vote),
      voters: Math.log1p(voters.length) / 2,
      nearestVoter: 3 * nearestVoter,
      nearest: 4 * Math.max(nearestComplete, nearestVoter) - 2,
      textShare: Math.max(TEXT_SCALE * own - textTotal, -15) / 3 + 2,
      textGain: 60 * (own - usual - weights.reduce((sum, weight, at) => sum + weight * (fit[at] - usual), 0)),
      textAgainstVoters: (60 * voters.reduce((sum, at) => sum + own - fit[at], 0)) / (voters.length + 0.5),
      textOnCarriers: (40 * (size * onCarriers + 0.04)) / (count + 1) - 1.5,
      probe: (100 * size * telling.length * probe) / Math.sqrt(count + 1),
      carriers: Math.log1p(carriers) / 2 - 1,
      examples: Math.log1p(Math.max(profile.examples, neighbours.length)) / 3 - 2,
      votingShoots: Math.log1p(new Set(voters.map((at) => shoots[at])).size),
      shootShare: 3 * share,
      logShootShare: logShare(share) - logShare(0),
      shootExamples: Math.log1p(shoot.complete) / 3,
      ownKeywords: Math.log1p(picture.keywords.length),
      mentioned: 2 * Number(mentioned.has(keyword)),
      captioned: Number(Boolean(picture.captions?.length)),
    };
    features.set(
      FEATURES.map((name) => values[name]),
      row * FEATURES.length,
    );
  });
  return {
    candidates,
    features,
    ballots: candidates.map((keyword) => ballots.get(keyword) ?? NO_BALLOT),
    textShares,
    mentioned,
    neighbours,
    weighting,
    isApart: shoot.complete === 0,
  };
}

interface Leads {
  votes: Map<number, number>;
  textScores: Float32Array;
  mentioned: Set<number>;
  neighbours: Example[];
}

function chooseCandidates(vocabulary: Vocabulary, { picture, depth = 0, about = [] }: Inquiry, leads: Leads): number[] {
  const { votes, textScores, mentioned, neighbours } = leads;
  const had = new Set(vocabulary.withAncestors(picture.keywords));
  const isOpen = (keyword: number) => vocabulary.has(keyword) && !had.has(keyword);
  const usualCount = neighbours.reduce((sum, { keywords }) => sum + keywords.length / neighbours.length, 0);
  const voted = [...votes.keys()].filter(isOpen);
  const shares = Float64Array.from(voted, (keyword) => votes.get(keyword) as number);
  const chosen = new Set(
    topPositions(shares, Math.floor(Math.max(BY_VOTE, 2 * usualCount, depth))).map((at) => voted[at]),
  );
  const fitting = topPositions(textScores, Math.max(BY_TEXT, depth) + had.size).map((at) => vocabulary.words[at].id);
  for (const [rank, keyword] of fitting.filter(isOpen).entries()) {
    if (rank < BY_TEXT || chosen.size < depth) chosen.add(keyword);
  }
  for (const keyword of [...about, ...mentioned]) if (isOpen(keyword)) chosen.add(keyword);
  return [...chosen];
}
