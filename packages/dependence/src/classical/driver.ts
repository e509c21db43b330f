import { axesOf, classOf, groupsOf } from "./classify";
import { Findings, testGroup } from "./delta";
import { disproof, type Equation, equationOf, nestOf, ZERO } from "./equation";
import { refine, testBanerjee, testGcd } from "./miv";
import { testExactRdiv, testSymbolicRdiv } from "./rdiv";
import type { ClassicalResult, DirectionVector, LoopsOfPair, SignOracle, SubscriptPair } from "./types";

/** Runs the tests from the cheapest up. Returns the direction vectors that survive, or none. */
function survivingVectors(pairs: readonly SubscriptPair[], findings: Findings): readonly DirectionVector[] {
  const { nest } = findings;
  const { signs } = nest;
  const idle = [...nest.source, ...nest.sink].find(({ last }) => last !== undefined && signs.negative(last));
  if (idle !== undefined) {
    findings.record(disproof("empty loop", `The loop over ${idle.counter} never runs.`));
    return [];
  }
  const open: Equation[] = [];
  for (const { subscripts } of groupsOf(pairs, nest)) {
    const left = testGroup(
      subscripts.flatMap((index) => equationOf(pairs[index]!, nest) ?? []),
      findings,
    );
    if (left === undefined) return [];
    open.push(...left);
  }
  const openings = findings.levels.map(({ directions }) => directions);
  for (const equation of open) {
    const constant =
      equation.gap.degree === 0 && equation.terms.every(({ a, b }) => a.degree + b.degree === 0);
    const restricted = classOf(equation) === "RDIV";
    if (!findings.record(restricted && constant ? testExactRdiv(equation) : testGcd(equation, openings)))
      return [];
    const symbolic = !constant || equation.terms.some(({ axis }) => axis.last?.degree);
    if (restricted && symbolic && !findings.record(testSymbolicRdiv(equation, signs))) return [];
  }
  const unsettled = open.filter(
    (equation) => classOf(equation) !== "RDIV" || equation.terms.some(({ axis }) => axis.level !== undefined),
  );
  if (unsettled.length === 0) return refine([], openings, () => true);
  const result = testBanerjee(unsettled, openings, signs);
  findings.record(result);
  return result.kind === "possible" ? result.vectors : [];
}

/**
 * The whole classical suite on two accesses to one array: separable subscripts are tested alone, and coupled
 * ones by the Delta test. Precondition: the accesses conflict only if every pair of subscripts is equal.
 */
export function testSubscripts(
  pairs: readonly SubscriptPair[],
  loops: LoopsOfPair,
  oracle?: SignOracle,
): ClassicalResult {
  const nest = nestOf(loops, oracle);
  const findings = new Findings(nest);
  const vectors = survivingVectors(pairs, findings);
  const { steps } = findings;
  if (vectors.length === 0) return { kind: "independent", decidedBy: steps.at(-1)!.test, steps };
  const used = pairs.flatMap((pair) => axesOf(pair, nest));
  const levels = findings.levels.map((facts, level) => {
    const directions = facts.directions.filter((d) =>
      vectors.some((vector) => vector[level] === d || vector[level] === "*"),
    );
    const distance = directions.length === 1 && directions[0] === "=" ? ZERO : facts.distance;
    return { ...facts, directions, distance, scalar: !used.includes(nest.common[level]!) };
  });
  const loopIndependent = vectors.some((vector) => vector.every((entry) => entry === "=" || entry === "*"));
  return { kind: "possible", vectors, levels, loopIndependent, steps };
}
