import type { Fill, Format, ValueType } from "@x/tensor";
import { Block } from "../code/block";
import { FALSE, isConstant } from "../code/expressions";
import {
  type Apply,
  apply,
  childrenOf,
  type Known,
  mapChildren,
  type Reduce,
  type Term,
} from "../notation/term";
import type { Arithmetic } from "./arithmetic";
import { complexResult } from "./complex";
import type { Value } from "./value";

/** A set of coordinates. `all` and `none` occur only at the top. */
export type Region =
  | { readonly kind: "all" | "none" }
  /** Where a term is present. */
  | { readonly kind: "leaf"; readonly term: Term }
  | { readonly kind: "and" | "or"; readonly left: Region; readonly right: Region };

/**
 * Outside `region` a term has the constant value `fill`. If that is zero, the term is absent there, unless
 * it is a `literal`: `0 * x` is NaN where `x` is. A dense term has no fill, and its region is everything.
 */
export interface Support {
  readonly region: Region;
  readonly fill?: Value | undefined;
  readonly literal?: boolean;
}

export interface TensorKind {
  readonly format: Format;
  readonly type: ValueType;
  /** What an input's absent entries stand for, if not the kernel's zero. */
  readonly fill?: Fill | undefined;
}

const everywhere: Support = { region: { kind: "all" } };
const nowhere: Region = { kind: "none" };

function join(kind: "and" | "or", left: Region, right: Region): Region {
  const [neutral, absorbing] = kind === "and" ? ["all", "none"] : ["none", "all"];
  if (left.kind === absorbing || right.kind === neutral) return left;
  return right.kind === absorbing || left.kind === neutral ? right : { kind, left, right };
}

export interface RegionFolder<T> {
  readonly all: T;
  readonly none: T;
  leaf(term: Term): T;
  and(left: T, right: T): T;
  or(left: T, right: T): T;
}

export function foldRegion<T>(region: Region, folder: RegionFolder<T>): T {
  if ("term" in region) return folder.leaf(region.term);
  if (!("left" in region)) return folder[region.kind];
  return folder[region.kind](foldRegion(region.left, folder), foldRegion(region.right, folder));
}

/** Knows where terms are absent. Zero is kept by whatever folds to zero, so `exp(A) - 1` is sparse. */
export class Sparsity {
  private readonly supports = new WeakMap<Term, Support>();

  constructor(
    readonly arithmetic: Arithmetic,
    readonly tensor: (name: string) => TensorKind,
  ) {}

  support(term: Term): Support {
    let support = this.supports.get(term);
    if (support === undefined) {
      support = this.uncachedSupport(term);
      this.supports.set(term, support);
    }
    return support;
  }

  /** Whether the term is absent outside its region. */
  keepsZero(term: Term): boolean {
    const { fill, literal } = this.support(term);
    return !literal && this.arithmetic.isZero(fill);
  }

  /** Whether the term is a sum to which the coordinates outside its body's region add nothing. */
  isPlainSum(term: Term): term is Reduce & { reducer: "sum" } {
    if (term.kind !== "reduce" || term.reducer !== "sum") return false;
    return this.keepsZero(term.body) || this.support(term.body).fill === undefined;
  }

  /** The operands whose absence makes the result absent. */
  annihilators(term: Apply): Term[] {
    if (term.operator === "mul" || (term.operator === "mask" && term.follows === undefined))
      return term.operands.filter((part) => this.keepsZero(part));
    return term.operands.filter((operand, at) => at === term.follows && this.keepsZero(operand));
  }

  isComplex(term: Term): boolean {
    if (this.arithmetic.type !== "complex") return false;
    if (term.kind === "access") return this.tensor(term.tensor).type === "complex";
    if (term.kind === "known") return term.value.length === 2;
    if (term.kind === "reduce" && term.reducer === "gaps") return false;
    if (term.kind === "apply" && complexResult(term.operator) === "real") return false;
    if (term.kind === "apply" && term.operator === "mask") return this.isComplex(term.operands[0]!);
    return (term.kind === "apply" && term.complex) || childrenOf(term).some((child) => this.isComplex(child));
  }

  /** What remains of a term where some of its leaves are absent. */
  without(term: Term, isAbsent: (leaf: Term) => boolean): Term {
    if (isAbsent(term)) return this.constant(this.support(term).fill ?? this.arithmetic.zero);
    const rest = mapChildren(term, (child) => this.without(child, isAbsent));
    if (rest === term) return term;
    const { region, fill } = this.support(rest);
    if (region.kind === "none") return this.constant(fill!);
    if (rest.kind !== "apply") return rest;
    const gone = rest.operands.findIndex(
      (part) => this.keepsZero(part) && this.support(part).region.kind === "none",
    );
    if (gone < 0) return rest;
    const other = rest.operands[1 - gone]!;
    if (rest.operator === "either") return other;
    if (this.arithmetic.semiring !== undefined) return rest;
    if (rest.operator === "add") return other;
    if (rest.operator === "sub") return gone === 0 ? apply("neg", other) : other;
    return rest;
  }

  private constant(value: Value): Known {
    const text = value[0].kind === "constant" ? String(value[0].value) : "";
    return { kind: "known", value, fill: value, present: FALSE, origin: { kind: "literal", text } };
  }

  private uncachedSupport(term: Term): Support {
    const { zero } = this.arithmetic;
    const itself: Region = { kind: "leaf", term };
    switch (term.kind) {
      case "literal":
        return { region: nowhere, fill: this.arithmetic.literal(term.text), literal: true };
      case "index":
      case "size":
        return everywhere;
      case "temporary":
        return { region: itself, fill: zero };
      case "known":
        if (isConstant(term.present, 1)) return everywhere;
        return { region: isConstant(term.present, 0) ? nowhere : itself, fill: term.fill };
      case "access": {
        const { cursor } = term;
        const { levels, order } = this.tensor(term.tensor).format;
        const isFull = levels.every(
          (kind, level) =>
            level < (cursor?.level ?? 0) || (kind === "dense" && !term.subscripts[order[level]!]!.clipped),
        );
        return isFull && (cursor === undefined || isConstant(cursor.present, 1))
          ? everywhere
          : { region: itself, fill: zero };
      }
      case "reduce":
        return this.keepsZero(term.body) && (term.reducer === "sum" || term.sparse)
          ? this.support(term.body)
          : everywhere;
      case "apply": {
        if (term.operator !== "nonzero") return this.supportOfOperation(term);
        const [operand] = term.operands as [Term];
        const isInside = this.arithmetic.semiring === undefined && this.keepsZero(operand);
        return { region: isInside ? join("and", itself, this.support(operand).region) : itself, fill: zero };
      }
    }
  }

  private supportOfOperation(term: Apply): Support {
    const combined = (kind: "and" | "or", parts: readonly Term[]) =>
      parts.map((part) => this.support(part).region).reduce((left, right) => join(kind, left, right));
    const annihilators = this.annihilators(term);
    if (annihilators.length > 0) return { region: combined("and", annihilators), fill: this.arithmetic.zero };
    const supports = term.operands.map((operand) => this.support(operand));
    if (supports.some(({ fill }) => fill === undefined)) return everywhere;
    const fills = supports.map(({ fill }) => fill!);
    if (term.operator === "mask") return supports[0]!;
    return {
      region: combined("or", term.operands),
      fill:
        term.operator === "either"
          ? fills[1]
          : this.arithmetic.operate(new Block(), term.operator, fills, term.complex),
      literal: supports.every(({ literal }) => literal),
    };
  }
}
