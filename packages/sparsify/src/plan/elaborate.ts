/** Checks types, and rewrites the operators that keep zero only for some run-time values. */
import { InputError } from "@x/base";
import { stepOf } from "../algebra/arithmetic";
import type { Sparsity } from "../algebra/sparsity";
import type { Constant } from "../code/ir";
import type { Reducer } from "../notation/operators";
import { widestAccesses } from "../notation/statement";
import {
  type Access,
  type Apply,
  accessesOf,
  apply,
  freeIndices,
  literal,
  mapChildren,
  type Reduce,
  type Term,
} from "../notation/term";
import { bandOf } from "./bands";
import { sumAroundGaps } from "./gaps";

/** `isMasked` says that the term is needed only at entries that something else selects. */
export function elaborate(term: Term, sparsity: Sparsity, isMasked = false): Term {
  const { arithmetic } = sparsity;
  if (term.kind === "access") return withFill(term, sparsity);
  if (term.kind === "apply" && term.operator === "stored") return atStoredEntries(term, sparsity);
  if (term.kind === "apply" && term.operator === "where") return selected(term, sparsity, false);
  if (
    term.kind === "reduce" &&
    term.reducer !== "sum" &&
    term.body.kind === "apply" &&
    term.body.operator === "where"
  ) {
    const body = selected(term.body, sparsity, true);
    return elaborateReduction({ ...term, body }, leavesOutEntries(term.body, sparsity), sparsity);
  }
  if (
    term.kind === "apply" &&
    arithmetic.semiring === undefined &&
    !term.operands.some((part) => sparsity.isComplex(part))
  ) {
    const band = bandOf(term);
    if (band !== undefined) return band;
  }
  const node = mapChildren(term, (child) => elaborate(child, sparsity, isMasked && term.kind === "apply"));
  if (node.kind === "literal") arithmetic.literal(node.text);
  if (node.kind === "reduce")
    return elaborateReduction(node, leavesOutEntries((term as Reduce).body, sparsity), sparsity);
  if (node.kind !== "apply") return node;
  const [first] = node.operands;
  if (node.operator === "neg" && first?.kind === "literal" && !first.text.startsWith("-")) {
    return { kind: "literal", text: `-${first.text}` };
  }
  const complex = node.operands.some((operand) => sparsity.isComplex(operand));
  arithmetic.check(node.operator, complex);
  const typed = { ...node, complex };
  if (arithmetic.semiring !== undefined) return typed;
  if (node.operator === "div" && !arithmetic.isFloat) return { ...typed, follows: 0 };
  return (isMasked ? undefined : splitBackground(typed, sparsity)) ?? typed;
}

/** Where an input has a fill of its own, that stands in for its absent entries. */
function withFill(operand: Access, sparsity: Sparsity): Term {
  const { fill } = sparsity.tensor(operand.tensor);
  if (fill === undefined) return operand;
  if (operand.subscripts.some(({ clipped }) => clipped))
    throw new InputError({
      message: `${operand.tensor} has the fill ${fill}, so it must be dense to be stacked in this arithmetic`,
    });
  const text = sparsity.arithmetic.isFloat ? Number(fill).toExponential() : String(fill);
  return apply("either", operand, { kind: "literal", text });
}

/** The sparse tensors whose entries a `stored` selects. A dense tensor has them all. */
function patternsOf({ operands }: Apply, sparsity: Sparsity): Term[] {
  const [first, second] = operands as [Term, Term?];
  const patterns =
    second === undefined
      ? widestAccesses(first)
      : [first.kind === "access" ? first : elaborate(first, sparsity)];
  return patterns.filter((part) => sparsity.keepsZero(part));
}

function leavesOutEntries(term: Term, sparsity: Sparsity): boolean {
  if (term.kind !== "apply") return false;
  return term.operator === "stored"
    ? patternsOf(term, sparsity).length > 0
    : term.operator === "where" && term.operands.length === 2;
}

/** The value, with its zeros, wherever the mask is present. */
function masked(value: Term, mask: Term): Term {
  return { ...apply("mask", value, mask), follows: 1 };
}

function atStoredEntries(term: Apply, sparsity: Sparsity): Term {
  const patterns = patternsOf(term, sparsity);
  const value = elaborate(term.operands.at(-1)!, sparsity, patterns.length > 0);
  return patterns.length === 0
    ? value
    : masked(
        value,
        patterns.reduce((a, b) => apply("add", a, b)),
      );
}

/**
 * `where(c, a, b)` is the sum of two terms of which just one is present, so the other's NaN is not seen. `where(c, a)` is
 * absent where `a` is too, unless a reduction `countsZeros`.
 */
function selected({ operands }: Apply, sparsity: Sparsity, countsZeros: boolean): Term {
  const [condition, chosen, otherwise] = operands.map((part, at) => elaborate(part, sparsity, at > 0)) as [
    Term,
    Term,
    Term?,
  ];
  const holds =
    condition.kind === "access" && condition.band !== undefined ? condition : apply("nonzero", condition);
  if (otherwise === undefined) return countsZeros ? masked(chosen, holds) : apply("mask", chosen, holds);
  const isZero = otherwise.kind === "literal" && sparsity.arithmetic.isZero(sparsity.support(otherwise).fill);
  if (isZero) return apply("mask", chosen, holds);
  const fails = apply("nonzero", {
    ...apply("eq", condition, literal(0)),
    complex: sparsity.isComplex(condition),
  });
  return apply("add", apply("mask", chosen, holds), apply("mask", otherwise, fails));
}

function stored(indices: readonly string[], body: Term): Term {
  return { kind: "temporary", indices, body };
}

/** A scalar at every coordinate of some indices, as a product of vectors that are empty if it is absent. */
function broadcast(scalar: Term, indices: readonly string[]): Term {
  return indices.map((index) => stored([index], scalar)).reduce((a, b) => apply("mask", a, b));
}

/** Present if the sparse term has any entry. */
function anyEntry(term: Term): Term {
  const indices = freeIndices(term);
  return indices.length === 0
    ? term
    : { kind: "reduce", reducer: "sum", indices, body: apply("ne", term, literal(0)) };
}

/**
 * Reductions that must count absent entries take one index at a time. Where the result has two or more
 * indices it stays sparse, and the identity is put in only if the reduced index has size 0.
 */
function elaborateReduction(term: Reduce, skipsAbsent: boolean, sparsity: Sparsity): Term {
  const { arithmetic } = sparsity;
  const { reducer, indices } = term as Reduce & { reducer: Reducer };
  arithmetic.check(stepOf(reducer), sparsity.isComplex(term.body));
  if (reducer === "prod" && arithmetic.semiring !== undefined) {
    throw new InputError({ message: "prod is not defined in a semiring, which gives no identity for *" });
  }
  if (sparsity.isPlainSum(term as Term)) {
    return (arithmetic.semiring === undefined ? sumAroundGaps(term, sparsity) : undefined) ?? term;
  }
  if (reducer === "argmin" || reducer === "argmax") return { ...term, skipsAbsent };
  if (skipsAbsent) return { ...term, skipsAbsent, sparse: true };
  return indices.reduceRight((body: Term, index) => {
    const single: Reduce = { kind: "reduce", reducer, indices: [index], body };
    const free = freeIndices(single);
    if (free.length < 2 || !sparsity.keepsZero(body) || arithmetic.semiring !== undefined) return single;
    const identity: Term = {
      kind: "literal",
      text: String((arithmetic.identity(reducer)[0] as Constant).value),
    };
    const isEmpty = apply("nonzero", apply("eq", { kind: "size", index }, literal(0)));
    return apply("either", { ...single, sparse: true }, broadcast(apply("mask", identity, isEmpty), free));
  }, term.body);
}

/**
 * Where `A` is absent, `A(i,j) / d(j)` is `0 / d(j)`: the background, which is zero unless `d(j)` is zero or
 * NaN. It depends on fewer indices, so it is computed apart, as a sparse tensor that is nearly always empty.
 * The result then visits only the entries of `A` and of the background. So do `A > t` and `max(A, t)`.
 */
function splitBackground(term: Apply, sparsity: Sparsity): Term | undefined {
  const { operator, operands } = term;
  if (operands.length !== 2 || ["add", "sub", "mul"].includes(operator) || sparsity.keepsZero(term))
    return undefined;
  const indices = freeIndices(term);
  for (const side of operator === "div" || operator === "pow" ? [0] : [0, 1]) {
    const other = operands[1 - side]!;
    if (!sparsity.keepsZero(operands[side]!) || sparsity.support(other).region.kind === "none") continue;
    const own = freeIndices(other);
    const missing = indices.filter((index) => !own.includes(index));
    const atZero = apply("nonzero", { ...term, operands: operands.with(side, literal(0)) });
    const withBackground = (background: Term) => apply("either", { ...term, follows: side }, background);
    if (missing.length > 0 && own.length === 0) return withBackground(broadcast(atZero, missing));
    const risk = operator === "div" && own.length > 1 ? riskOfZero(other, sparsity) : undefined;
    const values = stored(own, risk === undefined ? atZero : apply("mask", atZero, risk));
    if (missing.length > 0)
      return withBackground(apply("mask", values, broadcast(anyEntry(values), missing)));
    if (risk !== undefined) return withBackground(values);
  }
  return undefined;
}

/**
 * For a divisor like `sqrt(d(i) * d(j))`, a sparse term that is present wherever it may be zero or NaN.
 * A term of degree g in leaves between 2^−k and 2^k lies between 2^−gk and 2^gk, so it is neither.
 */
function riskOfZero(divisor: Term, sparsity: Sparsity): Term | undefined {
  const indices = freeIndices(divisor);
  const leaves = accessesOf(divisor);
  const degree = positiveDegree(divisor);
  if (!Number.isFinite(degree) || sparsity.isComplex(divisor)) return undefined;
  if (leaves.some((leaf) => freeIndices(leaf).length === indices.length)) return undefined;
  const limit = 2 ** Math.floor((sparsity.arithmetic.scalar === "f32" ? 120 : 1000) / degree);
  const outOfRange = (leaf: Term) => {
    const inside = apply("min", apply("ge", leaf, literal(1 / limit)), apply("le", leaf, literal(limit)));
    const own = freeIndices(leaf);
    return stored(
      own.length === 0 ? indices.slice(0, 1) : own,
      apply("nonzero", apply("eq", inside, literal(0))),
    );
  };
  return limit < 2 ** 10 ? undefined : leaves.map(outOfRange).reduce((a, b) => apply("add", a, b));
}

/** Infinite unless the term is positive whenever its leaves are. A sum or a literal costs a degree. */
function positiveDegree(term: Term): number {
  if (term.kind === "access" && term.band === undefined) return 1;
  if (term.kind === "literal" && Math.abs(Math.log2(Number(term.text))) <= 10) return 1;
  if (term.kind !== "apply" || !["add", "mul", "div", "sqrt", "abs", "min", "max"].includes(term.operator)) {
    return Number.POSITIVE_INFINITY;
  }
  return term.operands.reduce((total, operand) => total + positiveDegree(operand), 0);
}
