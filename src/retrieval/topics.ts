import { centred, type Matrix, matrixOf, rowOf, rowsOf, zeros } from "../vectors/matrix.ts";
import { unitProducts } from "../vectors/multiplier.ts";
import { addScaled, dot, meanOf, normalised } from "../vectors/vector.ts";
import { type Projection, project } from "./projection.ts";

/** Unit text vectors of common things, and their mean. */
export interface Landmarks {
  vectors: Matrix;
  mean: Float32Array;
}

/**
 * What it takes to say what a picture is about. Its topic has up to three parts, each of length √weight, so that the
 * product of two topics is a weighted mean of three cosines:
 * its vector less the collection's mean; its profile over the landmarks, likewise; and its place in the space that the
 * collection's pictures share with their captions and keywords.
 */
export interface Topics {
  mean: Float32Array;
  meanProfile: Float32Array;
  shared?: { weight: number; pictures: Projection; texts: Projection };
}

/** Of what the shared part leaves, the profile's weight. */
const PROFILE_WEIGHT = 0.6;
/** Cosines become logits by these: the model's own scale for pictures, and a softer one between texts. */
const PICTURE_SCALE = 100;
const TEXT_SCALE = 20;

/** Replaces cosines by the square roots of their softmax, and returns the softened maximum of the cosines. */
function soften(cosines: Float32Array, scale: number): number {
  let [best, total] = [-1, 0];
  for (let i = 0; i < cosines.length; i++) best = Math.max(best, cosines[i]);
  for (let i = 0; i < cosines.length; i++) {
    cosines[i] = Math.exp((scale * (cosines[i] - best)) / 2);
    total += cosines[i] ** 2;
  }
  for (let i = 0, shrink = 1 / Math.sqrt(total); i < cosines.length; i++) cosines[i] *= shrink;
  return best + Math.log(total) / scale;
}

/** Each picture's profile, a unit vector over the landmarks; and its `clarity`, the cosine of those that fit it best. */
export function profilesOf(pictures: Matrix, landmarks: Landmarks): { profiles: Float32Array[]; clarity: number[] } {
  const profiles = rowsOf(unitProducts(pictures, landmarks.vectors));
  return { profiles, clarity: profiles.map((cosines) => soften(cosines, PICTURE_SCALE)) };
}

/** The mean of a sample, shrunk a little, so that a picture alone in its collection doesn't vanish when it is taken off. */
export function centreOf(rows: Float32Array[], width: number): Float32Array {
  return meanOf([...rows, new Float32Array(width)]);
}

export function learnTopics(sample: Matrix, landmarks: Landmarks): Topics {
  return {
    mean: centreOf(rowsOf(sample), sample.columns),
    meanProfile: centreOf(profilesOf(sample, landmarks).profiles, landmarks.vectors.rows),
  };
}

const widthOf = ({ mean, meanProfile, shared }: Topics) =>
  mean.length + meanProfile.length + (shared?.pictures.axes.rows ?? 0);

/** Writes the three parts of a topic, each scaled to its weight times its `emphasis`. A missing part stays zeros. */
function writeTopic(
  topic: Float32Array,
  topics: Topics,
  parts: (Float32Array | undefined)[],
  emphasis = [1, 1, 1],
): void {
  const shared = topics.shared?.weight ?? 0;
  const weights = [(1 - shared) * (1 - PROFILE_WEIGHT), (1 - shared) * PROFILE_WEIGHT, shared];
  const starts = [0, topics.mean.length, topics.mean.length + topics.meanProfile.length];
  parts.forEach((part, at) => {
    if (part)
      addScaled(
        topic.subarray(starts[at], starts[at] + part.length),
        part,
        emphasis[at] * Math.sqrt(weights[at] / (dot(part, part) || 1)),
      );
  });
}

/** The topics of unit picture vectors. `looks` stands in for the first part, where a better embedding than theirs is at hand. */
export function pictureTopics(
  topics: Topics,
  landmarks: Landmarks,
  pictures: Matrix,
  looks = centred(pictures, topics.mean),
): Matrix {
  const all = zeros(pictures.rows, widthOf(topics));
  const shared = topics.shared && project(pictures, topics.shared.pictures);
  profilesOf(pictures, landmarks).profiles.forEach((profile, row) => {
    writeTopic(rowOf(all, row), topics, [
      rowOf(looks, row),
      addScaled(profile, topics.meanProfile, -1),
      shared && rowOf(shared, row),
    ]);
  });
  return all;
}

/** How much a text says: 0 for a bare name such as "dog", rising to 1 for a sentence. It needs no knowledge of the language. */
export function detailOf(text: Float32Array, landmarks: Landmarks): number {
  return Math.min(1, Math.max(0, (0.745 - dot(text, landmarks.mean)) / 0.12));
}

/** A text's topic. It has no first part, since texts lie apart from pictures; `detail` says how far to go beyond its letter. */
export function textTopic(topics: Topics, landmarks: Landmarks, text: Float32Array, detail: number): Float32Array {
  const { mean } = landmarks;
  const own = normalised(addScaled(text.slice(), mean, -1));
  const [products, shares] = rowsOf(unitProducts(matrixOf([own, mean]), landmarks.vectors));
  const [offset, square] = [dot(own, mean), dot(mean, mean)];
  const profile = products.map((value, at) => (value - offset) / Math.sqrt(1 - 2 * shares[at] + square));
  soften(profile, TEXT_SCALE);
  const topic = new Float32Array(widthOf(topics));
  const shared = topics.shared && project(matrixOf([text]), topics.shared.texts).values;
  writeTopic(
    topic,
    topics,
    [undefined, addScaled(profile, topics.meanProfile, -1), shared],
    [0, detail / 2, (1 + detail) / 2],
  );
  return topic;
}
