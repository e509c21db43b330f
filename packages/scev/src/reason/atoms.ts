import {
  ceilDiv,
  floorDiv,
  type Interval,
  intersectIntervals,
  max,
  min,
  multiplyIntervals,
  typeRange,
} from "@x/base";
import { binomial } from "../algebra/arithmetic";
import type { Cast, Expr, Quotient, Recurrence, Signedness } from "../expression";
import { EVERYTHING, hull, reinterpret } from "./interval";
import { combine, type Linear, linearize, negated, single } from "./linear";
import { multipleOf } from "./multiple";
import type { Prover } from "./prover";

/** What an atom's definition says about it. */
export interface AtomModel {
  readonly interval: Interval;
  /** Forms that are at least 0, and bound the atom by simpler ones. */
  readonly relations?: readonly Linear[];
  /** It equals one of these. */
  readonly cases?: readonly Linear[];
}

/** value − coefficient · atom. */
function above(value: Expr, atom: Expr, coefficient = 1n): Linear {
  return combine(1n, linearize(value), -coefficient, single(atom, 1n));
}

export function modelOf(prover: Prover, atom: Expr): AtomModel {
  switch (atom.kind) {
    case "sext":
      return extension(prover, atom, "signed");
    case "zext":
      return extension(prover, atom, "unsigned");
    case "smax":
    case "smin":
      return extremum(prover, atom);
    case "udiv":
      return quotient(prover, atom);
    case "mul":
      return product(prover, atom);
    case "recurrence":
      return progression(prover, atom);
    default:
      return { interval: EVERYTHING };
  }
}

function extension(prover: Prover, atom: Cast, signedness: Signedness): AtomModel {
  const operand = atom.operands[0];
  const leaf = operand.kind === "ptrtoint" ? operand.operands[0] : operand;
  let range = typeRange(operand.width, signedness);
  if (leaf.kind === "unknown") {
    const facts = prover.premises.knowledge.unknown?.(leaf);
    const own = signedness === "signed" ? facts?.signed : facts?.unsigned;
    const other = signedness === "signed" ? facts?.unsigned : facts?.signed;
    if (other !== undefined) range = reinterpret(other, operand.width, signedness);
    if (own !== undefined) range = intersectIntervals(range, own);
  }
  const multiple = multipleOf(atom, prover.premises);
  if (multiple === 0n) return { interval: { min: 0n, max: 0n } };
  if (multiple !== 1n)
    range = { min: ceilDiv(range.min, multiple) * multiple, max: floorDiv(range.max, multiple) * multiple };
  // The atom may come from a place where less was known.
  const lifted = leaf.kind === "unknown" ? atom : prover.integer(operand, signedness);
  if (lifted === atom) return { interval: range };
  const gap = above(lifted, atom);
  return { interval: intersectIntervals(range, prover.bounds(lifted)), relations: [gap, negated(gap)] };
}

function extremum(prover: Prover, atom: Expr): AtomModel {
  const isMax = atom.kind === "smax";
  const pick = (a: bigint | undefined, b: bigint | undefined, needsBoth: boolean): bigint | undefined =>
    a !== undefined && b !== undefined ? (isMax ? max : min)(a, b) : needsBoth ? undefined : (a ?? b);
  return {
    interval: atom.operands
      .map((operand) => prover.bounds(operand))
      .reduce((a, b) => ({ min: pick(a.min, b.min, !isMax), max: pick(a.max, b.max, isMax) })),
    relations: atom.operands.map((operand) => (isMax ? negated(above(operand, atom)) : above(operand, atom))),
    cases: atom.operands.map(linearize),
  };
}

function quotient(prover: Prover, atom: Quotient): AtomModel {
  const [dividend, divisor] = atom.operands;
  const top = prover.bounds(dividend);
  if (divisor.kind === "constant" && divisor.value > 0n) {
    const by = divisor.value;
    const remainder = above(dividend, atom, by);
    const room = negated(remainder);
    const scaled = (end: bigint | undefined): bigint | undefined =>
      end === undefined ? end : floorDiv(end, by);
    return {
      interval: { min: scaled(top.min), max: scaled(top.max) },
      relations: [remainder, { constant: room.constant + by - 1n, terms: room.terms }],
    };
  }
  const bottom = prover.bounds(divisor);
  if (top.min === undefined || bottom.min === undefined || top.min < 0n || bottom.min < 0n) {
    const ends =
      top.min === undefined || top.max === undefined ? undefined : [top.min, top.max, -top.min, -top.max];
    return { interval: ends === undefined ? EVERYTHING : hull(ends) };
  }
  const least = bottom.min > 0n && bottom.max !== undefined ? top.min / max(bottom.max, bottom.min) : 0n;
  const most = top.max === undefined ? undefined : top.max / max(bottom.min, 1n);
  return { interval: { min: least, max: most }, relations: [above(dividend, atom)] };
}

function product(prover: Prover, atom: Expr): AtomModel {
  const { context, operands } = atom;
  const interval = operands.map((factor) => prover.bounds(factor)).reduce(multiplyIntervals);
  const [first, second] = operands as [Expr, Expr];
  if (operands.length !== 2) return { interval };
  if (first === second) return { interval: intersectIntervals(interval, { min: 0n, max: undefined }) };
  const rounded = operands.find((factor) => factor.kind === "udiv" && operands.includes(factor.operands[1]));
  if (rounded === undefined) return { interval };

  // ⌊x / d⌋·d lies in (x − d, x].
  const [dividend, divisor] = rounded.operands as [Expr, Expr];
  if (!prover.atLeast(dividend, 0n) || !prover.atLeast(divisor, 0n)) return { interval };
  const relations = [above(dividend, atom)];
  if (prover.atLeast(divisor, 1n)) {
    relations.push(negated(above(context.offset(context.sub(dividend, divisor), 1n), atom)));
  }
  return { interval: intersectIntervals(interval, { min: 0n, max: prover.bounds(dividend).max }), relations };
}

/** The atom is factor · C(k, degree), with 0 ≤ k ≤ the loop's count. */
function progression(prover: Prover, atom: Recurrence): AtomModel {
  const { context, loop, operands } = atom;
  const factor = operands.at(-1)!;
  const degree = operands.length - 1;
  const { symbolic, constant } = prover.premises.knowledge.loop?.(loop) ?? {};
  const counter = context.counter(loop);
  if (atom === counter) {
    return {
      interval: { min: 0n, max: constant },
      relations: symbolic === undefined ? [] : [above(symbolic, atom)],
    };
  }
  const last = prover.bounds(counter).max;
  const scale = prover.bounds(factor);
  const interval = multiplyIntervals(scale, {
    min: 0n,
    max: last === undefined ? last : binomial(max(last, 0n), degree),
  });
  if (symbolic === undefined || degree > 1) return { interval };
  const gap = above(context.mul(factor, symbolic), atom);
  if (scale.min !== undefined && scale.min >= 0n) return { interval, relations: [gap] };
  return scale.max !== undefined && scale.max <= 0n ? { interval, relations: [negated(gap)] } : { interval };
}
