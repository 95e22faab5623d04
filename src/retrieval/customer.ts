import { argumentError } from "../errors.ts";
import { type Matrix, rowOf, rowProducts, zeros } from "../vectors/matrix.ts";
import { dot } from "../vectors/vector.ts";
import { type Codes, packCodes } from "./codes.ts";
import type { Iibp, ViewModel } from "./model.ts";
import { project } from "./projection.ts";
import { checkShapes, hasRow, type View } from "./views.ts";

/** One view of a customer, reduced to what a flip needs, so that weighing one takes no pass over the columns. */
interface Evidence {
  view: ViewModel;
  /** Ā (x − z Ā)ᵀ. */
  pulls: Float64Array;
  /** P zᵀ. */
  leverage: Float64Array;
  /** |x − z Ā|². */
  error: number;
  /** 1 + z P zᵀ. */
  scale: number;
}

const RELAXED_ROUNDS = 3;
/** Customers whose arrays share one allocation, which costs more than coding a row does. */
const SHARING = 64;

function addRow(target: Float64Array, values: Float32Array, start: number, weight: number): void {
  for (let k = 0; k < target.length; k++) target[k] += weight * values[start + k];
}

/** A row that the model has not seen, with K fixed. Each view it has is x ~ N(z Ā, σ_x² (1 + z P zᵀ) I). */
export class Customer {
  /** 0 or 1 for each feature, once started. */
  readonly code: Float64Array;
  readonly #evidence: Evidence[];

  constructor(code: Float64Array, evidence: Evidence[]) {
    this.code = code;
    this.#evidence = evidence;
  }

  /** log p(x | z_k = 1) − log p(x | z_k = 0), with the other features as they are. */
  logOdds(feature: number): number {
    const sign = 1 - 2 * this.code[feature];
    const diagonal = feature * (this.code.length + 1);
    let change = 0;
    for (const { view, pulls, leverage, error, scale } of this.#evidence) {
      const nextError = error - 2 * sign * pulls[feature] + view.overlaps.values[diagonal];
      const nextScale = Math.max(1, scale + 2 * sign * leverage[feature] + view.covariance.values[diagonal]);
      change -=
        view.weights.columns * Math.log(nextScale / scale) + (nextError / nextScale - error / scale) / view.noise;
    }
    return (sign * change) / 2;
  }

  /** Moves a feature to its best value between 0 and 1, under a normal prior that has the moments of its `share`. */
  #relax(feature: number, share: number): void {
    let curvature = 1 / (share * (1 - share));
    let slope = curvature * (share - this.code[feature]);
    for (const { view, pulls } of this.#evidence) {
      slope += pulls[feature] / view.noise;
      curvature += view.overlaps.values[feature * (this.code.length + 1)] / view.noise;
    }
    this.#pull(feature, Math.min(1, Math.max(0, this.code[feature] + slope / curvature)));
  }

  /** Sets a feature, and brings the pulls and errors up to date, which is all that relaxing needs. */
  #pull(feature: number, value: number): void {
    const step = value - this.code[feature];
    if (step === 0) return;
    this.code[feature] = value;
    const start = feature * this.code.length;
    for (const evidence of this.#evidence) {
      const overlaps = evidence.view.overlaps.values;
      evidence.error += step * (step * overlaps[start + feature] - 2 * evidence.pulls[feature]);
      addRow(evidence.pulls, overlaps, start, -step);
    }
  }

  /** Brings the leverages and scales up to date with a feature's step. */
  #lever(feature: number, step: number): void {
    const start = feature * this.code.length;
    for (const evidence of this.#evidence) {
      const covariance = evidence.view.covariance.values;
      evidence.scale += step * (step * covariance[start + feature] + 2 * evidence.leverage[feature]);
      addRow(evidence.leverage, covariance, start, step);
    }
  }

  /** Returns whether that changed anything. */
  set(feature: number, value: number): boolean {
    const step = value - this.code[feature];
    if (step === 0) return false;
    this.#pull(feature, value);
    this.#lever(feature, step);
    return true;
  }

  /** Goes to a good first code. Flips alone stall where two features overlap; the relaxed problem has one optimum. */
  start({ counts, rows }: Iibp): this {
    for (let round = 0; round < RELAXED_ROUNDS; round++) {
      for (let feature = 0; feature < counts.length; feature++) this.#relax(feature, counts[feature] / (rows + 1));
    }
    for (let feature = 0; feature < counts.length; feature++) {
      this.#pull(feature, Math.round(this.code[feature]));
      if (this.code[feature] === 1) this.#lever(feature, 1);
    }
    return this;
  }
}

/** A customer for each row of the views. A view that no row has can be `undefined`. */
export function customersOf(
  model: Iibp,
  views: readonly (View | undefined)[],
): { rows: number; at(row: number): Customer } {
  if (views.length > model.views.length) throw argumentError("views", `at most ${model.views.length}`, views.length);
  const rows = views.find(Boolean)?.rows ?? 0;
  checkShapes(model.views.map((_, at) => views[at] ?? zeros(rows, 0)));
  const given: { view: ViewModel; data: View; pulls: Matrix }[] = [];
  model.views.forEach((view, at) => {
    const raw = views[at];
    if (!raw) return;
    const columns = view.projection?.mean.length ?? view.weights.columns;
    if (raw.columns !== columns) throw argumentError(`view ${at}`, `${columns} columns`, raw.columns);
    const data = project(raw, view.projection);
    given.push({ view, data, pulls: rowProducts(data, view.weights) });
  });
  let [store, used] = [new Float64Array(0), 0];
  const perFeature = (values: ArrayLike<number> = []) => {
    if (used + model.features > store.length) [store, used] = [new Float64Array(3 * SHARING * model.features), 0];
    store.set(values, used);
    used += model.features;
    return store.subarray(used - model.features, used);
  };
  const evidenceOf = (row: number) =>
    given
      .filter(({ data }) => hasRow(data, row))
      .map(({ view, data, pulls }) => ({
        view,
        pulls: perFeature(rowOf(pulls, row)),
        leverage: perFeature(),
        error: dot(rowOf(data, row), rowOf(data, row)),
        scale: 1,
      }));
  return { rows, at: (row) => new Customer(perFeature(), evidenceOf(row)).start(model) };
}

/** Rounds of improving a code one feature at a time; nearly every row has settled well before. */
const MOST_ROUNDS = 8;

/** Codes for new rows: a local maximum of each one's posterior, which depends on that row alone. */
export function encode(model: Iibp, views: readonly (View | undefined)[]): Codes {
  const customers = customersOf(model, views);
  const priors = Array.from(model.counts, (count) => Math.log(count / (model.rows + 1 - count)));
  const codes = Array.from({ length: customers.rows }, (_, row) => {
    const customer = customers.at(row);
    for (let round = 0, changed = true; changed && round < MOST_ROUNDS; round++) {
      changed = false;
      for (let feature = 0; feature < model.features; feature++) {
        changed = customer.set(feature, Number(priors[feature] + customer.logOdds(feature) > 0)) || changed;
      }
    }
    return customer.code;
  });
  return packCodes(customers.rows, model.features, (row, feature) => codes[row][feature] === 1);
}
