import { classOf, partitionSubscripts } from "./classify";
import { testSubscripts } from "./driver";
import { type Equation, equationOf, nestOf, type Term } from "./equation";
import { type Openings, testBanerjee, testGcd } from "./miv";
import { testExactRdiv, testSymbolicRdiv } from "./rdiv";
import { Signs } from "./signs";
import { directionsWithin, testExact, testStrong, testWeakCrossing, testWeakZero, testZiv } from "./siv";
import type {
  ClassicalResult,
  CountedLoop,
  LoopsOfPair,
  MivResult,
  SignOracle,
  SivResult,
  SubscriptPair,
  TestStep,
} from "./types";

/** Each test here takes it that both accesses run, and throws a RangeError on subscripts of another shape. */
function prepare(
  pair: SubscriptPair,
  loops: LoopsOfPair,
  oracle: SignOracle | undefined,
  shape: string,
  fits: (equation: Equation) => boolean = () => true,
): { equation: Equation; signs: Signs; openings: Openings } {
  const nest = nestOf(loops, oracle);
  const equation = equationOf(pair, nest);
  if (equation === undefined || !fits(equation)) {
    throw new RangeError(`the subscripts ${pair.source} and ${pair.sink} are not ${shape}`);
  }
  return {
    equation,
    signs: nest.signs,
    openings: nest.common.map((axis) => directionsWithin(axis, nest.signs)),
  };
}

function runSiv(
  test: typeof testStrong,
  pair: SubscriptPair,
  loop: CountedLoop,
  oracle: SignOracle | undefined,
  shape: string,
  fits: (term: Term) => boolean,
): SivResult {
  const { equation, signs } = prepare(pair, sameLoops([loop]), oracle, shape, ({ terms }) =>
    terms.some(fits),
  );
  return test(equation.terms[0]!, equation.gap, signs);
}

function prepareRdiv(
  pair: SubscriptPair,
  source: CountedLoop,
  sink: CountedLoop,
  oracle?: SignOracle,
): ReturnType<typeof prepare> {
  const loops = { source: [source], sink: [sink], common: 0 };
  return prepare(pair, loops, oracle, "a·i + p and b·j + q", (equation) => classOf(equation) === "RDIV");
}

/** The loops of two accesses that lie in the same innermost loop. */
export function sameLoops(loops: readonly CountedLoop[]): LoopsOfPair {
  return { source: loops, sink: loops, common: loops.length };
}

/** The ZIV test, for subscripts without counters. */
export function ziv({ source, sink }: SubscriptPair, oracle?: SignOracle): TestStep {
  return testZiv(sink.minus(source), new Signs(oracle));
}

/** The strong SIV test, for a·i + p and a·i + q. Gives the distance. Exact on constants. */
export function strongSiv(pair: SubscriptPair, loop: CountedLoop, oracle?: SignOracle): SivResult {
  return runSiv(testStrong, pair, loop, oracle, "a·i + p and a·i + q", ({ a, b }) => a.equals(b));
}

/** The weak-crossing SIV test, for a·i + p and −a·i + q. Gives the split iteration. Exact on constants. */
export function weakCrossingSiv(pair: SubscriptPair, loop: CountedLoop, oracle?: SignOracle): SivResult {
  return runSiv(testWeakCrossing, pair, loop, oracle, "a·i + p and −a·i + q", ({ a, b }) => a.plus(b).isZero);
}

/** The weak-zero SIV test for a fixed source: p and b·i + q. Gives the peel flags. Exact on constants. */
export function weakZeroSourceSiv(pair: SubscriptPair, loop: CountedLoop, oracle?: SignOracle): SivResult {
  return runSiv(testWeakZero, pair, loop, oracle, "p and b·i + q", ({ a }) => a.isZero);
}

/** The weak-zero SIV test for a fixed sink: a·i + p and q. Gives the peel flags. Exact on constants. */
export function weakZeroSinkSiv(pair: SubscriptPair, loop: CountedLoop, oracle?: SignOracle): SivResult {
  return runSiv(testWeakZero, pair, loop, oracle, "a·i + p and q", ({ b }) => b.isZero);
}

/** The exact SIV test, for a·i + p and b·i + q. It decides nothing unless a, b and q − p are constants. */
export function exactSiv(pair: SubscriptPair, loop: CountedLoop, oracle?: SignOracle): SivResult {
  return runSiv(testExact, pair, loop, oracle, "a·i + p and b·i + q", () => true);
}

/** The exact RDIV test, for a·i + p and b·j + q in two loops. It decides nothing unless a, b and q − p are constants. */
export function exactRdiv(pair: SubscriptPair, source: CountedLoop, sink: CountedLoop): TestStep {
  return testExactRdiv(prepareRdiv(pair, source, sink).equation);
}

/** The symbolic RDIV test, for a·i + p and b·j + q in two loops: do the ranges that they sweep overlap? */
export function symbolicRdiv(
  pair: SubscriptPair,
  source: CountedLoop,
  sink: CountedLoop,
  oracle?: SignOracle,
): TestStep {
  const { equation, signs } = prepareRdiv(pair, source, sink, oracle);
  return testSymbolicRdiv(equation, signs);
}

/** The GCD test, for any linear subscripts. It also rules out `=` where the merged coefficients fail it. */
export function gcdTest(pair: SubscriptPair, loops: LoopsOfPair): MivResult {
  const { equation, openings } = prepare(pair, loops, undefined, "linear");
  return testGcd(equation, openings);
}

/** Banerjee's inequalities with direction refinement, for any linear subscripts. */
export function banerjee(pair: SubscriptPair, loops: LoopsOfPair, oracle?: SignOracle): MivResult {
  const { equation, openings, signs } = prepare(pair, loops, oracle, "linear");
  return testBanerjee([equation], openings, signs);
}

/** The Delta test, for one coupled group. What propagation leaves over goes to the RDIV, GCD and Banerjee tests. */
export function deltaTest(
  group: readonly SubscriptPair[],
  loops: LoopsOfPair,
  oracle?: SignOracle,
): ClassicalResult {
  if (partitionSubscripts(group, loops).length !== 1)
    throw new RangeError("the subscripts are not one coupled group");
  return testSubscripts(group, loops, oracle);
}
