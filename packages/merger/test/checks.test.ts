import { expect, test } from "vitest";
import * as m from "../src/index";

const a = m.tensor("a", [m.compressed("i")]);

test.each([
  ["operator", () => m.binary("+", a, a)],
  ["operator", () => m.unary("negate", a)],
  ["right", () => m.binary("add", a, 1)],
  ["levels", () => m.tensor("a", "i")],
  ["levels[0].kind", () => m.tensor("a", [{ kind: "sparse", subscript: "i" }])],
  ["levels[1].subscript", () => m.tensor("a", [m.dense("i"), m.dense(0)])],
  ["type", () => m.tensor("a", [], { type: "double" })],
  ["nonZero", () => m.invariant("c", { nonZero: true })],
  ["value", () => m.constant("1")],
  ["reducer", () => m.reduce("sum", "i", a)],
  ["both", () => m.customBinary("f", a, a, { both: (left) => left })],
  ["predicate", () => m.select(a, a)],
  ["loop", () => m.optimizedLattice(a)],
  ["expression", () => m.optimizedLattice("a(i)", "i")],
])("a wrong '%s' is named", (field, build) => {
  expect(build).toThrow(`'${field}'`);
});
