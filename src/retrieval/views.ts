import { argumentError, KithError } from "../errors.ts";
import { type Matrix, matrixOf, rowsOf } from "../vectors/matrix.ts";

/** One way of describing the items, such as their pixels or their text: a row of numbers for each. */
export interface View extends Matrix {
  /** 1 for each row that has this view, and 0 for one that lacks it, whose numbers are ignored. By default all have it. */
  present?: ArrayLike<number>;
}

export const FEWEST_ROWS = 3;
const MOST_VIEWS = 16;

export const hasRow = (view: View, row: number): boolean => !view.present || Boolean(view.present[row]);

/** A view from rows, with `undefined` for each item that lacks it. */
export function viewOf(
  rows: readonly (ArrayLike<number> | undefined)[],
  columns = rows.find(Boolean)?.length ?? 0,
): View {
  const blank = new Float32Array(columns);
  return {
    ...matrixOf(
      rows.map((row) => row ?? blank),
      columns,
    ),
    present: Uint8Array.from(rows, (row) => (row ? 1 : 0)),
  };
}

export function presentRows(view: View): Float32Array[] {
  return rowsOf(view).filter((_, row) => hasRow(view, row));
}

/** Refuses views that don't describe the same rows with finite numbers. */
export function checkShapes(views: readonly View[]): void {
  if (views.length < 1 || views.length > MOST_VIEWS) throw argumentError("views", `1 to ${MOST_VIEWS}`, views.length);
  views.forEach((view, at) => {
    const { rows, columns, values, present } = view;
    if (values?.length !== rows * columns) {
      throw argumentError(`the values of view ${at}`, `${rows} × ${columns} numbers`, values?.length);
    }
    if (rows !== views[0].rows) {
      const problem = `View ${at} has ${rows} rows, but view 0 has ${views[0].rows}`;
      throw new KithError("bad-input", problem, "give each item a row in every view, and mark gaps with `present`");
    }
    if (present && present.length !== rows)
      throw argumentError(`present in view ${at}`, `${rows} flags`, present.length);
    for (let row = 0; row < rows; row++) {
      let column = hasRow(view, row) ? 0 : columns;
      while (column < columns && Number.isFinite(values[row * columns + column])) column++;
      if (column === columns) continue;
      const problem = `View ${at} has ${values[row * columns + column]} in row ${row}, column ${column}`;
      throw new KithError("bad-input", problem, "replace it, or mark the row as missing with `present`");
    }
  });
}

/** Also refuses views that nothing can be learned from. */
export function checkViews(views: readonly View[]): void {
  checkShapes(views);
  views.forEach((view, at) => {
    const rows = presentRows(view);
    if (rows.length < FEWEST_ROWS) {
      throw new KithError(
        "too-little",
        `View ${at} has too few rows (${rows.length})`,
        `give it ${FEWEST_ROWS} or more`,
      );
    }
    if (view.columns < 1) throw argumentError(`view ${at}`, "one or more columns", view.columns);
    const column = rows[0].findIndex((first, place) => rows.every((row) => row[place] === first));
    if (column >= 0) {
      throw new KithError("bad-input", `Column ${column} of view ${at} is constant`, "leave that column out");
    }
  });
}
