import { compileC } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule } from "../src";

const I = "for (int i = 1; i < n; i++)";
const J = "for (int j = 1; j < n; j++)";

/** For each nest, the suggestions on each of its loops. */
const rows = Object.entries({
  later_statement: [`${I} { x[i] = 1; y[i] = x[i - 1]; }`, ["distribute"]],
  earlier_statement: [`${I} { y[i] = x[i - 1]; x[i] = y[i]; }`, []],
  one_statement: [`${I} x[i] = x[i + 1];`, []],
  free_columns: [`${I} ${J} a[i][j] = a[i - 1][j];`, ["interchange"], []],
  crossed_columns: [`${I} ${J} a[i][j] = a[i - 1][j - 1];`, [], []],
  few_columns: [`${I} for (int j = 0; j < 3; j++) a[i][j] = a[i - 1][j];`, [], []],
  wavefront: [`${I} ${J} a[i][j] = a[i - 1][j] + a[i][j - 1];`, ["skew"], []],
  mirrored_row: [`${I} ${J} a[i][j] = a[i - 1][n - j] + a[i][j - 1];`, [], []],
  running_scalar: [`double s = 0; ${I} ${J} a[i][j] = s = s * a[i][j] + 1;`, [], []],
  by_columns: [`${J} ${I} a[i][j] = 0;`, [], ["memory-order"]],
  by_columns_flat: [`${J} ${I} x[i * n + j] = 0;`, [], ["memory-order"]],
  by_columns_of_rows: [`${J} ${I} x[j] += rows[i][j];`, [], ["memory-order"]],
  by_rows: [`${I} ${J} a[i][j] = 0;`, [], []],
  transposition: [`${I} ${J} x[i * n + j] = y[j * n + i];`, [], []],
  product: [
    `${I} ${J} for (int k = 0; k < n; k++) a[i][j] += x[i * n + k] * y[k * n + j];`,
    [],
    [],
    ["memory-order"],
  ],
});
const PARAMETERS = "int n, double a[restrict][1000], double *restrict x, double *restrict y, double **rows";
const module = await compileC(
  rows.map(([name, [body]]) => `void ${name}(${PARAMETERS}) { ${body} }`).join("\n"),
);
const loopsOf = (name) => analyzeModule(module, { only: (fn) => fn.name === name })[0].loops;

test.each(rows)("%s", (name, [, ...expected]) => {
  expect(loopsOf(name).map(({ suggestions }) => suggestions.map(({ kind }) => kind))).toEqual(expected);
});

test("a walk down columns names the access, the better loop and the command", () => {
  expect(loopsOf("by_columns")[1].suggestions[0].message).toBe(
    "a[i][j] jumps through memory here, but is contiguous along the loop on line 10; try `loopscope optimize`",
  );
});
