import { auditFunction, compileC } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule } from "../src";

const FILL = "for (int c = 0; c < m; c++) for (int k = 0; k < 2; k++) w[c][k] = a[i] + c + k;";

/** What follows the fill of `w` in each iteration and the loop, and what the loop then needs. */
const rows = Object.entries({
  neighbours: ["for (int c = 1; c < m - 1; c++) r[i] += w[c - 1][0] + w[c + 1][1];", "", ["private"]],
  flat_read: ["for (int c = 0; c < 2 * m; c++) r[i] += ((int *)w)[c];", "", ["private"]],
  read_afterwards: ["for (int c = 0; c < m; c++) r[i] += w[c][1];", "*r += w[0][0];", ["last"]],
  read_by_the_next_call: ["for (int c = 0; c < m; c++) r[i] += w[c][1];", "", ["last"], "*r += w[0][0];"],
  fixed_element: ["r[i] = w[3][1];", "", ["check", "last"]],
  one_too_far: ["for (int c = 0; c <= m; c++) w[c + 1][0] += w[c][1]++;", "", []],
});
const source = rows.map(([name, [body, after, , before = ""]]) =>
  `static int w[16][2];
    void ${name}(int n, int m, const int *restrict a, int *restrict r) {
      ${before}
      for (int i = 0; i < n; i++) { ${FILL} ${body} }
      ${after}
    }`.replace(/\bw\b/g, `${name}_w`),
);
const module = await compileC(source.join("\n"), { flags: ["--target=x86_64-linux-gnu"] });

test.each(rows)("%s", (name, [, , expected]) => {
  const [{ loops }] = analyzeModule(module, { only: (fn) => fn.name === name });
  expect(loops[0].requires.map(({ kind, last }) => (last ? "last" : kind))).toEqual(expected);
  const [{ faults, checks }] = auditFunction(module.symbol(name), loops.slice(0, 1), { inputs: 30 }).loops;
  // The oracle takes every variable with static storage to be read after the call.
  expect(
    faults.filter(({ message }) => !(expected.includes("private") && message.includes("is needed after"))),
  ).toEqual([]);
  expect(checks.heldWhenOrdinary).toBe(true);
});
