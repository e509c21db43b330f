import { classOf } from "./classify";
import { type DeltaConstraint, intersect, propagate, showConstraint } from "./delta-constraint";
import { type Axis, combine, disproof, type Equation, type Nest, showEquation } from "./equation";
import { directionsOfSign, directionsWithin, testSiv, testZiv } from "./siv";
import type { LevelFacts, TestStep } from "./types";

/** The facts and the steps that the tests have gathered about one pair of accesses. */
export class Findings {
  readonly steps: TestStep[] = [];
  readonly levels: LevelFacts[];

  constructor(readonly nest: Nest) {
    this.levels = nest.common.map((axis) => ({ directions: directionsWithin(axis, nest.signs) }));
  }

  /** Returns whether a dependence is still possible, as does {@link learn}. */
  record({ test, kind, explanation }: TestStep): boolean {
    this.steps.push({ test, kind, explanation });
    return kind === "possible";
  }

  learn({ level, counter }: Axis, facts: LevelFacts): boolean {
    if (level === undefined) return true;
    const known = this.levels[level]!;
    const directions = known.directions.filter((direction) => facts.directions.includes(direction));
    this.levels[level] = {
      directions,
      distance: known.distance?.degree === 0 ? known.distance : (facts.distance ?? known.distance),
      peelFirst: known.peelFirst || facts.peelFirst,
      peelLast: known.peelLast || facts.peelLast,
      splitIteration: known.splitIteration ?? facts.splitIteration,
    };
    return (
      directions.length > 0 ||
      this.record(disproof("Delta", `The subscripts agree on no direction for ${counter}.`))
    );
  }
}

/**
 * Transposed subscripts, a·i − b·j′ and c·j − d·i′, say nothing about directions one at a time.
 * d times the first plus a times the second has the term a·d·(i − i′), which does.
 */
function crossedSums(equations: readonly Equation[]): Equation[] {
  const ends = equations.flatMap((equation) => {
    const source = equation.terms.find(({ b }) => b.isZero);
    const sink = equation.terms.find(({ a }) => a.isZero);
    return classOf(equation) === "RDIV" && source && sink ? [{ equation, source, sink }] : [];
  });
  return ends.flatMap((first, index) =>
    ends
      .slice(index + 1)
      .filter((second) => first.source.axis === second.sink.axis && first.sink.axis === second.source.axis)
      .map((second) => combine(second.sink.b, first.equation, first.source.a, second.equation)),
  );
}

/**
 * The Delta test on one group of subscripts. Each SIV subscript constrains its loop; constraints on one loop
 * are intersected, and substituted into the other subscripts, which may become SIV or ZIV in turn.
 * Returns the equations that other tests must look at, or undefined once independence is proved.
 */
export function testGroup(group: readonly Equation[], findings: Findings): Equation[] | undefined {
  const { signs } = findings.nest;
  const constraints = new Map<Axis, DeltaConstraint>();
  const open: Equation[] = [];
  const pending = [...group];

  const constrain = (axis: Axis, added: DeltaConstraint): boolean => {
    const known = constraints.get(axis);
    const both = known === undefined ? added : intersect(known, added, axis.last, signs);
    constraints.set(axis, both);
    if (known !== undefined && (both.kind === "empty" || (both.kind === "point" && both !== known))) {
      const parts = `${showConstraint(known, axis)} and ${showConstraint(added, axis)}`;
      if (both.kind === "empty")
        return findings.record(disproof("Delta", `${parts} have no iteration in common.`));
      findings.record({
        test: "Delta",
        kind: "possible",
        explanation: `${parts} meet at ${showConstraint(both, axis)}.`,
      });
      const distance = both.sink.minus(both.source);
      if (!findings.learn(axis, { directions: directionsOfSign(distance, signs), distance })) return false;
    }
    pending.forEach((equation, index) => {
      const simpler = equation.terms.length > 1 ? propagate(equation, axis, both) : equation;
      if (simpler === equation) return;
      pending[index] = simpler;
      const explanation = `With ${showConstraint(both, axis)}, ${showEquation(equation)} becomes ${showEquation(simpler)}.`;
      findings.record({ test: "Delta", kind: "possible", explanation });
    });
    return true;
  };

  for (;;) {
    const next = pending.findIndex(({ terms }) => terms.length < 2);
    if (next < 0) return [...open, ...pending, ...crossedSums(pending)];
    const equation = pending.splice(next, 1)[0]!;
    const { gap } = equation;
    const term = equation.terms[0];
    if (term === undefined) {
      if (!findings.record(testZiv(gap, signs))) return undefined;
      continue;
    }
    const { axis, a, b } = term;
    const result = testSiv(term, gap, signs);
    findings.record(result);
    if (result.kind === "independent" || !findings.learn(axis, result)) return undefined;
    if (result.test === "exact SIV" && [a, b, gap, axis.last].some((value) => value?.degree))
      open.push(equation);
    const distance = result.test === "strong SIV" ? result.distance : undefined;
    if (!constrain(axis, distance ? { kind: "distance", distance } : { kind: "line", a, b, gap }))
      return undefined;
  }
}
