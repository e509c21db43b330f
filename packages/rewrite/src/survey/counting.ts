// What the IR shows of a loop's header: whether OpenMP, which counts the iterations in advance, would count the same.

import { abs, gcd, type Polynomial, typeRange } from "@x/base";
import { mayWrite } from "@x/dependence/ir";
import { all, atLeast, type Formula, inIteration, TRUE } from "@x/domain";
import { tagsForbidRead } from "@x/effects";
import { isInStatement } from "@x/ir";
import type { Induction, LoopAnalysis, LoopContext } from "@x/loop-analysis";
import type { Code, CodeWriter } from "./code";
import { quickProver } from "./proofs";

/** How a loop is counted. */
export interface Counting {
  /** Its number of iterations, as C. If there are none, it may be negative. */
  readonly count: Code | undefined;
  /** The most that it can have. */
  readonly maxTrips: number;
  /** After this many iterations its narrow counter repeats, and it never ends. Only given if `count` may be larger. */
  readonly period: number | undefined;
  /** That it has at least one: `true` if that is proved. */
  readonly runs: Code | true | undefined;
  /** Whether the count is the same whether or not its checks hold. */
  readonly isCountFixed: boolean;
  /** Whether its first clause only reads what the loop leaves alone, reads what it may change, or has effects. */
  readonly firstClause: "fixed" | "changing" | "effects";
  /**
   * What OpenMP's (bound − first) / step needs in order to be the count, given a header of the canonical form.
   * Undefined if it may differ, and no condition was found.
   */
  readonly conditions: readonly Code[] | undefined;
}

/** A range from or to a constant this small overflows only at the very ends of the counter's type. */
const SMALL = 64n;

export function surveyCounting(analysis: LoopAnalysis, writer: CodeWriter): Counting {
  const { checks, model } = writer.context;
  const { terms } = model.region;
  const { tripCount } = analysis;
  const start = checks.loads.atStart(model.nest.body.condition);
  const isLoadable = checks.loads.guardFor(start) === TRUE;
  const needs = countConditions(analysis, writer.context)
    ?.filter((need) => !proves(writer.context, need))
    .map((need) => checks.guarded(need))
    .map((need) => need && writer.collect(() => writer.condition(need.formula)));
  const most = Number((tripCount && terms.rangeOf(tripCount).max) ?? Infinity);
  const period = periodOf(analysis.inductions[0]);
  return {
    count:
      tripCount !== undefined && writer.isAvailable(tripCount)
        ? writer.collect(() => writeCount(writer, tripCount))
        : undefined,
    maxTrips: Math.min(most, period),
    period: period < most ? period : undefined,
    runs:
      proves(writer.context, start) ||
      (isLoadable ? writer.collect(() => writer.condition(start)) : undefined),
    isCountFixed: tripCount !== undefined,
    firstClause: firstClauseOf(writer.context),
    conditions: needs?.includes(undefined) ? undefined : (needs as Code[] | undefined),
  };
}

function periodOf(counter: Induction | undefined): number {
  const type = counter?.local.type;
  const step = type?.kind === "integer" && type.bytes! < 4 ? counter!.step?.constant : undefined;
  if (step === undefined) return Infinity;
  const values = 256n ** BigInt(type!.bytes!);
  return Number(values / gcd(values, abs(step)));
}

function proves(context: LoopContext, claim: Formula): boolean {
  return quickProver(context).proves(claim);
}

/** A count that may be negative where the loop doesn't run. */
function writeCount(writer: CodeWriter, count: Polynomial): string | undefined {
  const { terms } = writer.context.model.region;
  const definitionOf = (value: Polynomial) => {
    const variable = value.degree === 1 ? terms.get(value.variables()[0]!) : undefined;
    return variable?.self.equals(value) ? variable.definition : undefined;
  };
  const whole = definitionOf(count);
  const value = whole?.kind === "max" && whole.operands[1].isZero ? whole.operands[0] : count;
  // Rounding towards zero differs only below zero.
  const inner = value === count ? undefined : definitionOf(value);
  const exact = writer.integer(inner?.kind === "floor" ? terms.quotient(...inner.operands) : value);
  // No loop that ends has 2⁶³ iterations, so a count that is a sum is right modulo 2⁶⁴.
  const sum = exact === undefined ? writer.sumIn("unsigned long long", value) : undefined;
  if (sum === undefined || value === count) return exact ?? sum;
  const isPositive = writer.condition(atLeast(value, 1n));
  // A condition that needed bounds on its variables is false beyond them, where the loop does run.
  return isPositive && !isPositive.includes("&&") ? `${isPositive} ? ${sum} : 0` : undefined;
}

function countConditions(
  { inductions, tripCount }: LoopAnalysis,
  context: LoopContext,
): Formula[] | undefined {
  const [counter] = inductions;
  // The counter of a range-based `for` is the compiler's.
  if (counter === undefined) return [];
  const { step, miscount, local } = counter;
  const { type } = local;
  if (step === undefined || miscount !== undefined || type === undefined) return undefined;
  const isUnit = abs(step.constant ?? 0n) === 1n;
  if (type.kind === "pointer") {
    // OpenMP rounds the distance down to whole elements.
    const isWhole = type.pointee.kind !== "struct" && type.pointee.kind !== "array";
    return step.degree === 0 && (isWhole || tripCount !== undefined) ? [] : undefined;
  }
  if (type.kind !== "integer" || (!isUnit && !type.signed && tripCount === undefined)) return undefined;
  return step.degree > 0 || !type.signed || type.bytes! > 4 ? [] : spanFits(counter, tripCount, context);
}

/** GCC computes bound − first in the counter's type, even if the loop doesn't run. */
function spanFits(
  { form, step, local }: Induction,
  tripCount: Polynomial | undefined,
  context: LoopContext,
): Formula[] | undefined {
  const { model } = context;
  const { terms, loop } = model.nest;
  const first = inIteration(terms, loop, 0n)(form);
  const { max } = typeRange(8 * local.type!.bytes!, "signed");
  const isSmall = ({ degree, constantTerm }: Polynomial) => degree === 0 && abs(constantTerm) <= SMALL;
  const stride = abs(step!.constantTerm);
  if (tripCount?.degree === 0) return tripCount.constantTerm * stride + stride <= max ? [] : undefined;
  const test = model.region.exitTest?.test.instructions.at(-1)?.operands[0];
  const operands = test?.kind === "instruction" && test.op === "icmp" ? test.operands : [];
  const { values } = model.region.domains;
  const bound = operands
    .map((each) => values.integer(each, "signed", model.region.exitTest!.test))
    .find((each) => !terms.variesIn(each, loop));
  if (isSmall(first) || (bound !== undefined && isSmall(bound))) return [];
  if (bound === undefined) return undefined;
  const span = bound.minus(first);
  const limit = max - 2n * stride;
  if (proves(context, all(atLeast(first, 0n), atLeast(bound, 0n)))) return [];
  const rises = step!.constantTerm > 0n;
  const fits = all(atLeast(limit, span), atLeast(span, -limit));
  return proves(context, fits)
    ? []
    : [atLeast(rises ? span : span.negated(), 0n), atLeast(limit, rises ? span : span.negated())];
}

function firstClauseOf({ loop, model }: LoopContext): Counting["firstClause"] {
  const { facts, accesses } = model.region;
  const writes = [
    ...new Map(
      accesses
        .filter(({ kind }) => kind === "write")
        .map((write) => [`${write.base} ${write.aliasClass}`, write]),
    ).values(),
  ];
  const blocks = new Set(loop.header.predecessors.filter((block) => !loop.contains(block)));
  let result: Counting["firstClause"] = "fixed";
  for (const block of blocks) {
    for (const [{ position }, effect] of facts.effectsIn(block)) {
      if (!isInStatement(position, loop)) continue;
      if (mayWrite(effect) || !effect.returns) return "effects";
      const mayChange = effect.accesses.some((read) =>
        writes.some(
          (write) =>
            !tagsForbidRead(write, read) && facts.effects.alias(read.pointer, write.origin!).kind === "may",
        ),
      );
      if (mayChange || effect.readsAnything) result = "changing";
    }
    const startsEarlier = block.instructions.some(
      ({ position }) => position?.line && !isInStatement(position, loop),
    );
    for (const from of startsEarlier ? [] : block.predecessors) if (!loop.contains(from)) blocks.add(from);
  }
  return result;
}
