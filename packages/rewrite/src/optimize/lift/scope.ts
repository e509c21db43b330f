// Where an expression is evaluated: what its names mean, and in which iterations it runs.

import type { Polynomial } from "@x/base";
import type { Declaration, Node, Type } from "@x/source";
import type { Counter, Definition, Reference } from "../nest";
import type { Case } from "./cases";
import type { Place } from "./places";

/** An integer as a polynomial. If it `wraps`, the two are only congruent modulo the size of that type. */
export interface Integer {
  readonly form: Polynomial;
  readonly wraps?: Type;
}

/** What is known of a variable that keeps its first value. */
export type Value =
  | { readonly kind: "integer"; readonly integer: Integer }
  /** A pointer to the place, or a reference to it. */
  | { readonly kind: "pointer" | "reference"; readonly place: Place }
  | { readonly kind: "cases"; readonly cases: readonly Case<Value>[] }
  | { readonly kind: "data" };

export interface Binding {
  readonly value: Value;
  /** What text that names the variable depends on. Missing for a callee's parameter. */
  readonly target?: Counter | Definition | Extract<Reference["target"], { kind: "inner" }>;
  /** In a copy of an unrolled loop's body: C for its variable's value. */
  readonly literal?: string;
  /** A variable of the statement's own may be assigned. */
  readonly isMutable?: boolean;
}

/** A loop of the source that is being read. */
export interface OpenLoop {
  readonly node: Node;
  readonly counter: Counter;
  readonly bounds: readonly Polynomial[];
}

export interface Scope {
  readonly loops: readonly OpenLoop[];
  readonly bindings: ReadonlyMap<Declaration, Binding>;
  /** What the conditions on the way here say of the counters. */
  readonly conditions: readonly Polynomial[];
  /** The affine forms that they say are not 0. */
  readonly nonzero: readonly Polynomial[];
  /** `affine`: it runs wherever `conditions` hold. `data`: it may run in fewer iterations. */
  readonly control: "always" | "affine" | "data";
  /** In an inlined callee: the call in the nest's own text, and the object of a method. */
  readonly call?: { readonly node: Node; readonly receiver: Place | undefined };
}

export const OUTERMOST: Scope = {
  loops: [],
  bindings: new Map(),
  conditions: [],
  nonzero: [],
  control: "always",
};

export function bind(scope: Scope, variable: Declaration, binding: Binding): Scope {
  return { ...scope, bindings: new Map(scope.bindings).set(variable, binding) };
}

export function boundsOf({ loops }: Scope): Polynomial[] {
  return loops.flatMap(({ bounds }) => bounds);
}

export function domainOf(scope: Scope): Polynomial[] {
  return [...boundsOf(scope), ...scope.conditions];
}
