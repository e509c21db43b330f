import { gcd } from "@x/base";
import { excludes, rangeCheck, type SymbolicBounds, sumIntervals, termInterval } from "./bounds";
import { disproof, type Equation, showEquation, showTerms } from "./equation";
import { commonDivisor, neverMultiple, type Signs } from "./signs";
import type { Direction, DirectionVector, MivResult } from "./types";

/** The directions still open at each common level. */
export type Openings = readonly (readonly Direction[])[];

/** Refinement triples the work at each level, so deeper levels keep all their open directions. */
const MOST_REFINED_LEVELS = 6;

/** Walks the hierarchy of direction vectors from (*, …, *), pruning where `feasible` fails. */
export function refine(
  equations: readonly Equation[],
  openings: Openings,
  feasible: (vector: DirectionVector) => boolean,
): DirectionVector[] {
  const used = new Set(equations.flatMap(({ terms }) => terms.flatMap(({ axis }) => axis.level ?? [])));
  const refined = [...used].sort((a, b) => a - b).slice(0, MOST_REFINED_LEVELS);
  const vector = openings.map((open): Direction | "*" => (open.length === 1 ? open[0]! : "*"));
  const tailsFrom = (level: number): DirectionVector[] => {
    const open = openings[level];
    if (open === undefined) return [[]];
    let branches: DirectionVector[][];
    if (refined.includes(level) && open.length > 1) {
      branches = open.map((direction) => {
        vector[level] = direction;
        return feasible(vector) ? tailsFrom(level + 1) : [];
      });
      vector[level] = "*";
    } else {
      const tails = tailsFrom(level + 1);
      branches = open.map(() => tails);
    }
    const same = (tails: DirectionVector[]): boolean =>
      tails === branches[0] || tails.join(";") === branches[0]!.join(";");
    if (open.length === 3 && branches.every((tails) => tails.length === branches[0]!.length && same(tails))) {
      return branches[0]!.map((tail) => ["*", ...tail]);
    }
    return branches.flatMap((tails, k) => tails.map((tail) => [open[k]!, ...tail]));
  };
  return feasible(vector) ? tailsFrom(0) : [];
}

/** What divides the left side. Under `=` the two counters of a loop are one, with coefficient a − b. */
function leftDivisor({ terms }: Equation, vector: DirectionVector): bigint {
  return terms.reduce((divisor, { axis, a, b }) => {
    const merged = axis.level !== undefined && vector[axis.level] === "=";
    return gcd(divisor, merged ? a.minus(b).content : gcd(a.content, b.content));
  }, 0n);
}

function divisible(equation: Equation, vector: DirectionVector): boolean {
  return !neverMultiple(equation.gap, leftDivisor(equation, vector));
}

function showVectors(vectors: readonly DirectionVector[]): string {
  return vectors.map((vector) => `(${vector.join(", ")})`).join(" ");
}

/** An integer solution needs the gcd of the coefficients to divide the gap. Loop bounds play no part. */
export function testGcd(equation: Equation, openings: Openings): MivResult {
  const { terms, gap } = equation;
  const divisor = commonDivisor(gap, leftDivisor(equation, []));
  const multiple = `${showTerms(terms)} is a multiple of ${divisor}`;
  if (!divisible(equation, [])) return disproof("GCD", `${multiple}, and ${gap} is not.`);
  const vectors = refine([equation], openings, (vector) => divisible(equation, vector));
  if (vectors.length === 0) {
    return disproof(
      "GCD",
      `${showEquation(equation)} has no integer solution in the directions that remain.`,
    );
  }
  return { test: "GCD", kind: "possible", explanation: `${multiple}, and so is ${gap}.`, vectors };
}

/** Whether, under a direction vector, the gap may lie between the bounds of the left side. */
function reachability({ terms, gap }: Equation, signs: Signs): (vector: DirectionVector) => boolean {
  const known = terms.map((): Partial<Record<Direction | "*", SymbolicBounds>> => ({}));
  return (vector) => {
    const intervals = terms.map((term, k) => {
      const direction = term.axis.level === undefined ? "*" : vector[term.axis.level]!;
      known[k]![direction] ??= termInterval(term, direction, signs);
      return known[k]![direction];
    });
    return !excludes(sumIntervals(intervals), gap, signs);
  };
}

/** Keeps the direction vectors under which every equation passes Banerjee's inequalities and the GCD test. */
export function testBanerjee(equations: readonly Equation[], openings: Openings, signs: Signs): MivResult {
  const test = "Banerjee";
  const checks = equations.map((equation) => reachability(equation, signs));
  const vectors = refine(equations, openings, (vector) =>
    equations.every((equation, k) => divisible(equation, vector) && checks[k]!(vector)),
  );
  const text = equations.map(showEquation).join(" and ");
  if (vectors.length > 0) {
    const where = openings.length === 0 ? "" : ` in the directions ${showVectors(vectors)}`;
    return { test, kind: "possible", explanation: `The loop bounds allow ${text}${where}.`, vectors };
  }
  const whole = equations.map((equation) => rangeCheck(equation, signs)).find(({ outside }) => outside);
  return disproof(test, whole?.explanation ?? `In no direction do the loop bounds allow ${text}.`);
}
