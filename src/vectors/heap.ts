/** Ids by score, the highest on top. */
export class Heap {
  size = 0;
  #scores = new Float32Array(256);
  #ids = new Int32Array(256);

  /** The highest score; −∞ when there is none. */
  get top(): number {
    return this.size > 0 ? this.#scores[0] : -Infinity;
  }

  /** Replaces all that it holds, in linear time. */
  fill(scores: Float32Array, ids: Int32Array): void {
    this.#reserve(scores.length);
    this.#scores.set(scores);
    this.#ids.set(ids);
    this.size = scores.length;
    for (let at = (this.size >> 1) - 1; at >= 0; at--) this.#sink(at, this.#scores[at], this.#ids[at]);
  }

  push(score: number, id: number): void {
    this.#reserve(this.size + 1);
    const scores = this.#scores;
    const ids = this.#ids;
    let at = this.size++;
    for (let parent = (at - 1) >> 1; at > 0 && scores[parent] < score; at = parent, parent = (at - 1) >> 1) {
      scores[at] = scores[parent];
      ids[at] = ids[parent];
    }
    scores[at] = score;
    ids[at] = id;
  }

  /** Takes off the top, and returns its id. */
  pop(): number {
    const id = this.#ids[0];
    this.size--;
    this.#sink(0, this.#scores[this.size], this.#ids[this.size]);
    return id;
  }

  #sink(from: number, score: number, id: number): void {
    const scores = this.#scores;
    const ids = this.#ids;
    let at = from;
    for (let child = 2 * at + 1; child < this.size; at = child, child = 2 * at + 1) {
      if (child + 1 < this.size) child += Number(scores[child + 1] > scores[child]);
      if (scores[child] <= score) break;
      scores[at] = scores[child];
      ids[at] = ids[child];
    }
    scores[at] = score;
    ids[at] = id;
  }

  #reserve(size: number): void {
    if (size <= this.#ids.length) return;
    const [scores, ids] = [this.#scores, this.#ids];
    this.#scores = new Float32Array(2 * size);
    this.#ids = new Int32Array(2 * size);
    this.#scores.set(scores);
    this.#ids.set(ids);
  }
}
