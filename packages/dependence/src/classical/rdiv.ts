import { rangeCheck } from "./bounds";
import { solveInBox } from "./diophantine";
import { disproof, type Equation, showEquation } from "./equation";
import type { Signs } from "./signs";
import type { TestStep } from "./types";

/** Two counters of different loops, with constant coefficients: solved in integers within both ranges. */
export function testExactRdiv(equation: Equation): TestStep {
  const test = "exact RDIV";
  const [a, b] = equation.terms.map((term) => term.a.minus(term.b).constant);
  const [lastX, lastY] = equation.terms.map(({ axis }) => axis.last?.constant);
  const c = equation.gap.constant;
  const text = showEquation(equation);
  if (a === undefined || b === undefined || c === undefined) {
    return { test, kind: "possible", explanation: `Whether ${text} can hold depends on the symbols.` };
  }
  const found = solveInBox(a, b, c, lastX, lastY);
  if (found === "indivisible") return disproof(test, `${text} has no integer solution.`);
  if (found === "out of range") return disproof(test, `${text} has no solution within the two loops.`);
  return { test, kind: "possible", explanation: `${text} has a solution that the known bounds allow.` };
}

/** Compares the ranges that the two subscripts sweep, whose ends may be symbolic. */
export function testSymbolicRdiv(equation: Equation, signs: Signs): TestStep {
  const { outside, explanation } = rangeCheck(equation, signs);
  return { test: "symbolic RDIV", kind: outside ? "independent" : "possible", explanation };
}
