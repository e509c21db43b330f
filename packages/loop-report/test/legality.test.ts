import { InputError } from "@x/base";
import { compileC } from "@x/testing";
import { describe, expect, test } from "vitest";
import { checkTransformations, compareMoments, modelOfLoop, planTransformations } from "../src";
import { SOURCE } from "./legality-cases";

const module = await compileC(SOURCE);
const lineOf = (text) => SOURCE.split("\n").findIndex((line) => line.includes(text)) + 1;

/** `#2` stands for the function's second loop, and `;` separates transformations. */
function check(name, steps) {
  const only = (fn) => fn.name === name;
  return checkTransformations(module, steps.replaceAll("#", `${name}#`).split(/(?<=\));/), { only });
}

function summary({ legality, requires, dependence, maxWidth }) {
  const needs = requires.map(({ kind, variable, last }) =>
    [kind, variable, last && "last"].filter(Boolean).join(" "),
  );
  const reversed = dependence && `${dependence.kind} ${dependence.array}`;
  return [legality, ...new Set(needs), reversed, maxWidth].filter(Boolean).join(", ");
}

test.each([
  ["wave", "interchange(#1,#2)", "illegal, flow a"],
  ["wave", "reverse(#2);interchange(#1,#2)", "legal"],
  ["wave", "skew(#1,#2);interchange(#1,#2)", "legal"],
  ["wave", "unroll-and-jam(#1,2)", "illegal, flow a"],
  ["wave", "parallel(#2)", "legal"],
  ["wave", "parallel(#1)", "illegal, flow a"],
  ["wave_down", "interchange(#1,#2)", "legal"],
  ["wave_down", "tile(#1,#2,8)", "legal"],
  ["triangle", "interchange(#1,#2)", "legal"],
  ["triangle", "interchange(#1,#2);parallel(#2)", "legal"],
  ["triangle", "interchange(#1,#2);parallel(#1)", "illegal, flow a"],
  ["sized", "interchange(#1,#2)", "legal"],
  ["seidel", "tile(#1,#2,32)", "illegal, flow a"],
  ["seidel", "skew(#1,#2);tile(#1,#2,32)", "legal"],
  ["seidel", "skew(#1,#2,2);interchange(#1,#2);parallel(#1)", "legal"],
  ["seidel", "skew(#1,#2,1);interchange(#1,#2);parallel(#1)", "illegal, flow a"],
  ["seidel", "skew(#1,#2);tile(#1,#2,4x8);parallel(#2.tile)", "illegal, flow a"],
  ["copy", "interchange(#1,#2)", "conditional, check"],
  ["strided", "interchange(#1,#2)", "conditional, check"],
  ["member", "interchange(#1,#2)", "conditional, check"],
  ["bound", "reverse(#1)", "conditional, check"],
  ["ahead", "fuse(#1,#2)", "illegal, flow a"],
  ["ahead", "shift(#2,1);fuse(#1,#2)", "legal"],
  ["offset", "fuse(#1,#2)", "legal"],
  ["plain", "fuse(#1,#2)", "conditional, check"],
  ["guarded", "fuse(#1,#2)", "illegal, flow a"],
  ["inner", "fuse(#2,#3)", "legal"],
  ["inner", "fuse(#2,#3);interchange(#1,#2)", "illegal, flow b"],
  ["inner", "distribute(#1)", "illegal, flow b"],
  ["normalise", "fuse(#1,#2)", "illegal, scalar sum"],
  ["moments", "fuse(#1,#2)", "legal"],
  ["reused", "fuse(#1,#2)", "conditional, private t"],
  ["both", "fuse(#1,#2)", "conditional, reduction sum"],
  ["tapped", "fuse(#1,#2)", "illegal, scalar sum"],
  ["early", "fuse(#1,#2)", "illegal, scalar sum"],
  ["skipping", "reverse(#1)", "legal"],
  ["reset", "fuse(#1,#2)", "conditional, private t"],
  ["between", "fuse(#1,#2)", "unknown"],
  ["forward", "distribute(#1)", "legal"],
  ["forward", "distribute(#1);parallel(#1.1);parallel(#1.2)", "legal"],
  ["forward", "vectorize(#1)", "legal, unlimited"],
  ["backward", "distribute(#1)", "illegal, flow a"],
  ["backward", "vectorize(#1)", "illegal, flow a, 1"],
  ["temporary", "distribute(#1)", "conditional, private t"],
  ["temporary", "vectorize(#1,8)", "legal"],
  ["temporary", "reverse(#1)", "legal"],
  ["scratch", "reverse(#1)", "legal"],
  ["scratch", "distribute(#1)", "conditional, private t"],
  ["previous", "reverse(#1)", "illegal, scalar before"],
  ["previous", "distribute(#1)", "illegal, scalar before"],
  ["total", "interchange(#1,#2)", "conditional, reduction sum"],
  ["total", "tile(#2,8)", "legal"],
  ["horner", "interchange(#1,#2)", "illegal, scalar h"],
  ["rows", "reverse(#1)", "legal"],
  ["rows", "unroll-and-jam(#1,4)", "legal"],
  ["rows", "reverse(#2)", "conditional, reduction sum"],
  ["rows", "distribute(#1);interchange(#1.2,#2)", "conditional, private sum"],
  ["last", "reverse(#1)", "conditional, private t last"],
  ["found", "reverse(#1)", "illegal, output at"],
  ["product", "permute(#3,#1,#2)", "legal"],
  ["product", "tile(#1,#2,#3,16)", "legal"],
  ["product", "reverse(#3)", "conditional, reduction c[i][j]"],
  ["search", "reverse(#1)", "illegal, control null"],
  ["search", "vectorize(#1,4)", "illegal, control null"],
  ["ragged", "interchange(#1,#2)", "unknown"],
  ["ragged", "reverse(#1)", "legal"],
  ["calls", "interchange(#1,#2)", "unknown"],
  ["calls", "skew(#1,#2)", "legal"],
  ["calls", "vectorize(#2,2)", "unknown"],
  ["lag", "vectorize(#1)", "legal, 5"],
  ["lag", "vectorize(#1,5)", "legal"],
  ["lag", "vectorize(#1,6)", "illegal, flow a"],
  ["lead", "vectorize(#1)", "legal, unlimited"],
  ["apart", "vectorize(#1,4)", "conditional, check"],
  ["scatter", "reverse(#1)", "illegal, output a"],
])("%s: %s is %s", (name, steps, expected) => {
  expect(summary(check(name, steps))).toBe(expected);
});

test("a witness is a pair of iterations that touch one element", () => {
  const { witness, vectors } = check("wave", "interchange(#1,#2)").dependence;
  expect(witness).toMatchObject({
    values: { n: "3" },
    source: ["0", "1"],
    sink: ["1", "0"],
    element: "a[1][1]",
  });
  expect(vectors).toEqual([["1", "-1"]]);
});

test("a check leaves the loops free to run", () => {
  const [{ expression }] = check("apart", "vectorize(#1,4)").requires;
  const holds = (k) => new Function("k", "n", `return ${expression}`)(k, 100);
  expect([-1, 0, 1, 3, 4].map(holds)).toEqual([true, true, false, false, true]);
});

test("an induction beside the loop's own is listed", () => {
  expect(check("packed", "interchange(#1,#2)")).toMatchObject({ legality: "legal", recomputed: ["k"] });
});

test("so is a variable that both parts of a split need", () => {
  expect(check("derived", "distribute(#1)")).toMatchObject({ legality: "legal", recomputed: ["twice"] });
});

test("a loop has a model, or a reason why not", () => {
  expect(modelOfLoop(module, "lag#1").text).toMatch(/Flow := \[n\] -> \{ S\d+\[i\] -> S\d+\[i \+ 5\]/);
  expect(modelOfLoop(module, "scatter#1")).toMatchObject({ kind: "rejected", line: lineOf("a[at[i]]") });
});

describe("a schedule in isl notation", () => {
  const S = `S${lineOf("a[i][j] = a[i - 1][j + 1]")}`;
  test.each([
    [`{ ${S}[i, j] -> [j, i] }`, "illegal"],
    [`{ ${S}[i, j] -> [-j, i] }`, "legal"],
    [`schedule([n] -> { ${S}[i, j] -> [n + i, j mod 2, j] })`, "legal"],
    [`{ ${S}[i, j] -> [i] }`, "legal"],
    [`{ ${S}[i, j] -> [floor(i / 2)] }`, "illegal"],
    [`{ ${S}[i, j] -> [i, j] : i < 7; ${S}[i, j] -> [i, -j] : i >= 7 }`, "legal"],
  ])("%s is %s", (schedule, legality) => {
    expect(check("wave", schedule).legality).toBe(legality);
  });

  test.each([
    [`{ ${S}[i] -> [i] }`, /needs a time for S\d+\[i, j\]/],
    [`{ ${S}[i, j] -> [i, j] : j > 0 }`, /no time/],
    [`{ ${S}[i, j] -> [t] : t > i }`, /more than one time/],
    [`[m] -> { ${S}[i, j] -> [m + i] }`, /no parameter m/],
    ["{ T[i, j] -> [i] }", /no loop holds a statement T/],
  ])("%s is refused", (schedule, message) => {
    expect(() => check("wave", schedule)).toThrow(message);
  });
});

test.each([
  ["wave", "interchange(1,2)", /no loop starts on line 1/],
  ["wave", "interchange(#1,#1)", /named twice/],
  ["wave", "fuse(#1,#2)", /not neighbours/],
  ["wave", "distribute(#2)", /only one part/],
  ["wave", "parallel(#1.tile);reverse(#2)", /there is no loop/],
  ["skipping", "distribute(#1)", /only one part/],
  ["ahead", "interchange(#1,#2)", /is not inside/],
  ["ahead", "reverse(#1);fuse(#1,#2)", /opposite directions/],
  ["rows", "interchange(#1,#2)", /distribute it first/],
])("%s: %s gets an error that lists the loops", (name, steps, message) => {
  const error = (() => {
    try {
      return check(name, steps);
    } catch (thrown) {
      return thrown;
    }
  })();
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
  expect(error.diagnostic.help).toContain(`${name}#2`);
});

test("iterations can be put in their new order", () => {
  const plan = planTransformations(module, ["interchange(triangle#1,triangle#2)"]);
  const at = (i, j) => plan.timeOf({ loop: "triangle#2", iterations: [i - 1n, j - i] });
  expect(compareMoments(at(2n, 2n), at(1n, 3n))).toBe("before");
  expect(compareMoments(at(2n, 3n), at(1n, 3n))).toBe("after");
});
