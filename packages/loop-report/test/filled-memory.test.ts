import { compileC } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule } from "../src";

const FILL = "for (int i = 0; i < n; i++) f[i] =";
const USE = "for (int i = 1; i < n; i++) if (f[i]) x[i] = x[i - 1];";

// The last loop is carried only if two neighbours in `f` are set.
const rows = [
  ["untouched", USE, "carried"],
  ["ones", `${FILL} 1; ${USE}`, "carried"],
  ["copied", `${FILL} g[i]; ${USE}`, "carried"],
  ["zeros", `${FILL} 0; ${USE}`, "unknown"],
  ["alternating", `${FILL} i & 1; ${USE}`, "unknown"],
  ["cleared_again", `${FILL} 0; for (int i = 1; i < n; i++) if (f[i]) x[i] = x[i - 1], f[i] = 0;`, "unknown"],
  [
    "either_branch",
    "if (*g) *f = 0; else *f = 2; for (int i = 1; i < n; i++) if (*f == 1) x[i] = x[i - 1];",
    "unknown",
  ],
];

const module = await compileC(
  rows
    .map(([name, body]) => `void ${name}(double *restrict x, int *restrict f, int *g, int n) { ${body} }`)
    .join("\n"),
);

test.each(rows)("a witness assumes only what earlier stores could have left: %s", (name, _body, verdict) => {
  const [{ loops }] = analyzeModule(module, { only: (fn) => fn.name === name });
  expect(loops.at(-1).verdict).toBe(verdict);
});
