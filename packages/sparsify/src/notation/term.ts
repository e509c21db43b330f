/** The expressions that the planner rewrites and that lowering consumes, leaf by leaf. */

import { affineIndex } from "@x/merger/internal";
import type { Value } from "../algebra/value";
import type { Expr } from "../code/ir";
import { infixOf, type Operator, type Reducer } from "./operators";
import { indicesOf, type Subscript, showGather } from "./subscript";

/** How far lowering has descended into a tensor. */
export interface Cursor {
  /** The first level that is not resolved yet. */
  readonly level: number;
  /** The position in the level above or, if `level` is dense, that of its coordinate 0. */
  readonly position: Expr;
  /** Below a level that repeats coordinates, the end of the run that starts at `position`. */
  readonly end?: Expr | undefined;
  /** Whether the levels above hold the coordinates. If not, the positions mean nothing. */
  readonly present: Expr;
}

/** `constant + sign · scalar`, where `scalar` names a tensor of order 0. */
export interface Limit {
  readonly constant: number;
  readonly scalar?: { readonly name: string; readonly sign: number } | undefined;
  /** The limit itself is outside. */
  readonly strict: boolean;
}

/** The values that a form in the indices may take, such as those of `i - j` in `i <= j`. */
export interface Band {
  readonly low?: Limit;
  readonly high?: Limit;
}

export interface Access {
  readonly kind: "access";
  readonly tensor: string;
  /** One for each dimension. */
  readonly subscripts: readonly Subscript[];
  readonly cursor?: Cursor;
  /**
   * The access stands for a comparison of indices, which `tensor` spells. It acts as a sparse vector with no arrays,
   * which holds 1 wherever its one subscript is in the band.
   */
  readonly band?: Band;
}

export interface Apply {
  readonly kind: "apply";
  readonly operator: Operator;
  readonly operands: readonly Term[];
  /** The result is absent where the operand with this number is. */
  readonly follows?: number;
  /** An operand is complex, even if only a real one turns out to be present. */
  readonly complex?: boolean;
  /** It was written in brackets, so no factor moves into or out of it. */
  readonly bracketed?: boolean;
}

export interface Reduce {
  readonly kind: "reduce";
  /** `gaps` is the planner's own, and counts the coordinates at which the body is absent. */
  readonly reducer: Reducer | "gaps";
  /** In loop order, once planned. No other reduction in the statement binds them. */
  readonly indices: readonly string[];
  readonly body: Term;
  /** The result is absent when every term is, even if that is because there are none. */
  readonly sparse?: boolean;
  /** Absent terms are left out, and don't count as zeros. */
  readonly skipsAbsent?: boolean;
  /** As in {@link Apply}. */
  readonly bracketed?: boolean;
}

/** A subexpression that lowering has evaluated. Where `present` is false, `value` equals `fill`. */
export interface Known {
  readonly kind: "known";
  readonly value: Value;
  readonly present: Expr;
  readonly fill?: Value | undefined;
  readonly origin: Term;
}

/** A subexpression that is computed first, into a sparse temporary over `indices`. */
export interface Temporary {
  readonly kind: "temporary";
  readonly indices: readonly string[];
  readonly body: Term;
}

export type Term =
  | Access
  | Apply
  | Reduce
  | Known
  | Temporary
  | { readonly kind: "literal"; readonly text: string }
  /** The coordinate of an index, or its size, as a value. */
  | { readonly kind: "index" | "size"; readonly index: string };

export function access(tensor: string, indices: readonly string[]): Access {
  return { kind: "access", tensor, subscripts: indices.map(affineIndex) };
}

export function apply(operator: Operator, ...operands: Term[]): Apply {
  return { kind: "apply", operator, operands };
}

export function literal(value: number): Term {
  return { kind: "literal", text: Math.abs(value) < 2 ** 24 ? String(value) : value.toExponential() };
}

export function childrenOf(term: Term): readonly Term[] {
  if (term.kind === "apply") return term.operands;
  return "body" in term ? [term.body] : [];
}

export function isSumOrProduct(term: Term): boolean {
  return term.kind === "apply"
    ? ["add", "sub", "neg", "mul"].includes(term.operator)
    : term.kind === "reduce" && term.reducer === "sum";
}

/** The term with new children, or the term itself if none changed. */
export function mapChildren(term: Term, map: (child: Term) => Term): Term {
  const before = childrenOf(term);
  const after = before.map((child) => map(child));
  if (after.every((child, at) => child === before[at])) return term;
  return term.kind === "apply" ? { ...term, operands: after } : { ...(term as Reduce), body: after[0]! };
}

/** The term and all its parts, outer ones first. */
export function subterms(term: Term, found: Term[] = []): Term[] {
  found.push(term);
  for (const child of childrenOf(term)) subterms(child, found);
  return found;
}

/** The accesses in a term. Those that are spelt alike are one operand, and occur once. */
export function accessesOf(term: Term): Access[] {
  const accesses = subterms(term).filter((part) => part.kind === "access");
  return [...new Map(accesses.map((part) => [show(part), part])).values()];
}

export function mapAccesses(term: Term, map: (access: Access) => Term): Term {
  return term.kind === "access" ? map(term) : mapChildren(term, (child) => mapAccesses(child, map));
}

/** Terms never change, and the planner asks about each many times. */
function remembered<T>(compute: (term: Term) => T): (term: Term) => T {
  const results = new WeakMap<Term, T>();
  return (term) => {
    if (!results.has(term)) results.set(term, compute(term));
    return results.get(term)!;
  };
}

/** The indices that a term depends on, in order of appearance. */
export const freeIndices = /* @__PURE__ */ remembered(findFreeIndices);

/** A term in index notation. */
export const show = /* @__PURE__ */ remembered((term) => spell(term, 0));

function findFreeIndices(term: Term): readonly string[] {
  if (term.kind === "index") return [term.index];
  if (term.kind === "temporary") return [...term.indices];
  const used =
    term.kind === "access" ? term.subscripts.flatMap(indicesOf) : childrenOf(term).flatMap(freeIndices);
  return [...new Set(used)].filter((index) => term.kind !== "reduce" || !term.indices.includes(index));
}

function spell(term: Term, weakest: number): string {
  switch (term.kind) {
    case "access":
      return term.band === undefined ? showGather(term) : term.tensor;
    case "literal":
      return term.text;
    case "index":
      return term.index;
    case "size":
      return `size(${term.index})`;
    case "known":
      return spell(term.origin, weakest);
    case "temporary":
      return spell(term.body, weakest);
    case "reduce":
      return `${term.reducer}(${term.indices.join(", ")}, ${show(term.body)})`;
    case "apply": {
      const [left, right] = term.operands as [Term, Term];
      if (term.operator === "neg") return `-${spell(left, Number.POSITIVE_INFINITY)}`;
      const infix = infixOf(term.operator);
      if (infix === undefined)
        return `${term.operator}(${term.operands.map((part) => show(part)).join(", ")})`;
      const { symbol, precedence } = infix;
      const text = `${spell(left, Math.max(precedence, 2))} ${symbol} ${spell(right, precedence + 1)}`;
      return precedence < weakest ? `(${text})` : text;
    }
  }
}
