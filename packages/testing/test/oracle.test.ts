import { expect, test } from "vitest";
import { auditFunction, compileC, dependenceVectors, TraceOracle } from "../src";

const LOOP = "for (int i = 0; i < n; i++)";
const BODIES = {
  independent: `${LOOP} a[i] = b[i];`,
  shift: `${LOOP} a[i + 1] = a[i];`,
  fresh: `${LOOP} { int t[1]; t[0] = b[i]; a[i] = t[0]; }`,
  scratch: `int t[1]; ${LOOP} { t[0] = b[i]; a[i] = t[0]; }`,
  dead: `int t; ${LOOP} { t = b[i]; a[i] = t; }`,
  live: `int t = 0; ${LOOP} t = b[i]; *a = t;`,
  induction: `int k = 0; ${LOOP} { a[k] = 0; k += i + 1; } *a = k;`,
  sum: `int s = 0; ${LOOP} s += b[i]; *a = s;`,
  scan: `int s = 0; ${LOOP} { s += b[i]; a[i] = s; }`,
  search: `${LOOP} if (b[i] > 5) break;`,
  stop: `${LOOP} { int t = b[i]; if (t > 5) a[i] = t; if (i == 3) break; }`,
  stride: `${LOOP} a[i * m] = i;`,
  wraps: `${LOOP} a[(short)i] = i;`,
  overlap: `${LOOP} c[i] = b[i];`,
  rows: `int (*r)[4] = (void *)a; ${LOOP} r[1][1] += b[i];`,
  diagonal: `${LOOP}\nfor (int j = 0; j < m; j++) a[8 * i + j + 7] = a[8 * i + j];`,
};
const module = await compileC(
  Object.fromEntries(
    Object.entries(BODIES).map(([name, body]) => [
      `${name}.c`,
      `void ${name}(int n, int m, int *restrict a, int *b, int *c) {\n${body.replace(LOOP, `\n${LOOP}`)}\n}`,
    ]),
  ),
);

function audit(name, claim) {
  const blank = {
    line: 3,
    column: 1,
    depth: 1,
    tripCount: null,
    private: [],
    requires: [],
    reasons: [],
    dependences: [],
  };
  const [loop] = auditFunction(module.symbol(name), [{ ...blank, ...claim }], { inputs: 30 }).loops;
  expect(loop.runs).toBeGreaterThan(20);
  return loop;
}
const faults = (name, claim) => audit(name, claim).faults.map(({ kind }) => kind);

// Small inputs cannot show that `wraps` is carried.
test.each(Object.keys(BODIES))("calling %s parallel", (name) => {
  const parallel = ["independent", "fresh", "dead", "induction", "stop", "wraps"].includes(name);
  expect(faults(name, { verdict: "parallel" })).toEqual(parallel ? [] : ["unsound"]);
});

const check = (expression) => ({ kind: "check", expression });
const copy = (variable, last) => ({ kind: "private", variable, last });
const sum = { kind: "reduction", operator: "+", variable: "s" };

test.each([
  ["stride", check("m != 0"), []],
  ["stride", check("m >= 0"), ["unsound"]],
  ["stride", check("m * 2147483647 != 0"), ["check"]],
  ["stride", check("i < n"), ["check"]],
  ["overlap", check("c + n <= b || b + n <= c"), []],
  ["overlap", check("c + 1 <= b || b + n <= c"), ["unsound"]],
  ["sum", sum, []],
  ["scan", sum, ["unsound"]],
  ["sum", { ...sum, operator: "^" }, ["unsound"]],
  ["sum", copy("s", true), ["unsound"]],
  ["live", copy("t", true), []],
  ["live", copy("t", false), ["unsound"]],
  ["scratch", copy("t[0:1]", false), []],
  ["rows", { ...sum, variable: "r[0:65536][1]" }, []],
  ["rows", { ...sum, variable: "r[0:65536][2:2]" }, ["unsound"]],
  ["rows", { ...sum, variable: "r[2:65536][1]" }, ["unsound"]],
])("%s requiring %o", (name, requirement, expected) => {
  expect(faults(name, { verdict: "conditional", requires: [requirement] })).toEqual(expected);
});

test.each([
  ["max(n, 0)", []],
  ["n", ["trip count"]],
])("a trip count of %s", (tripCount, expected) => {
  expect(faults("independent", { verdict: "parallel", tripCount })).toEqual(expected);
});

const past = (bytes) => [{ pointer: "c", base: "b", bytes }];

test.each([
  ["shift", { values: { n: "2" } }, true],
  ["shift", { values: { n: "1" } }, false],
  ["shift", { values: { n: "3" }, sink: ["2"] }, false],
  ["overlap", { values: { n: "2" }, pointers: past("4") }, true],
  ["overlap", { values: { n: "2" }, pointers: past("2") }, false],
  ["overlap", { values: { n: "2" } }, false],
])("a witness for %s: %j", (name, parts, valid) => {
  const witness = { source: ["0"], sink: ["1"], pointers: [], memory: [], assumes: [], ...parts };
  const site = { line: 3, column: 0 };
  const dependences = [{ kind: "flow", array: "a", source: site, sink: site, vectors: [["1"]], witness }];
  const { witnesses, faults } = audit(name, { verdict: "carried", dependences });
  expect([witnesses.confirmed, faults.length + witnesses.undefined]).toEqual(valid ? [1, 0] : [0, 1]);
});

test("distance vectors", () => {
  const { accesses } = new TraceOracle(module.symbol("diagonal")).observe({
    values: { n: 3n, m: 3n },
    seed: 0,
  });
  const pairs = dependenceVectors(accesses.filter(({ object }) => object.name === "a"));
  expect([...new Set(pairs.map(({ kind, distances }) => `${kind} ${distances}`))]).toEqual(["flow 1,-1"]);
});

test.each([
  ["65536", 1],
  ["65535", 0],
])("a far witness is reached by skipping: iteration %s", (sink, skipping) => {
  const witness = {
    values: { n: "65537" },
    source: ["0"],
    sink: [sink],
    pointers: [],
    memory: [],
    assumes: [],
  };
  const site = { line: 3, column: 0 };
  const dependences = [{ kind: "output", array: "a", source: site, sink: site, vectors: [["<"]], witness }];
  expect(audit("wraps", { verdict: "carried", dependences }).witnesses).toEqual({
    confirmed: 0,
    skipping,
    undefined: 0,
    open: 1 - skipping,
  });
});
