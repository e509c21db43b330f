import type { Interval } from "@x/base";
import { floorDiv, max, min, type Polynomial } from "@x/base";
import { reading, type Signedness } from "@x/scev";
import { atomsOf, type Formula, holds } from "./formula";

/** A loop, as the place where variables change. */
export interface Scope {
  readonly parent: Scope | undefined;
  /** 1 for an outermost loop. */
  readonly depth: number;
  /** The variable that numbers its iterations from 0. */
  readonly counter: string;
}

/** Whether `inner` is `outer` or is nested in it. The undefined scope is outside every loop. */
export function isInside(inner: Scope | undefined, outer: Scope | undefined): boolean {
  if (outer === undefined) return true;
  let scope = inner;
  while (scope !== undefined && scope.depth > outer.depth) scope = scope.parent;
  return scope === outer;
}

/** A function that has no linear description. Equal operands give equal results. */
export interface Operator {
  /** Identifies it. */
  readonly name: string;
  readonly range: Interval;
  /** Writes it in C, with a result of a signed type, given its operands. */
  readonly format?: (operands: readonly string[]) => string;
  /** Absent if nothing more is known, as for the contents of an array. It may give up on some operands. */
  readonly compute?: (operands: readonly bigint[]) => bigint | undefined;
}

/**
 * What a variable stands for. Every definition is a total function of its operands, so adding one to a system
 * never removes a solution. `quotient` and `remainder` are C's, and both are 0 when the divisor is.
 */
export type Definition =
  | { readonly kind: "counter" | "symbol" }
  | {
      readonly kind: "floor" | "quotient" | "remainder" | "product" | "min" | "max";
      /** For `floor`, the second is a positive constant. */
      readonly operands: readonly [Polynomial, Polynomial];
    }
  | {
      /** The operand modulo 2^width. */
      readonly kind: "wrap";
      readonly operands: readonly [Polynomial];
      readonly width: number;
      readonly signedness: Signedness;
    }
  | {
      readonly kind: "choice";
      readonly condition: Formula;
      readonly operands: readonly [ifTrue: Polynomial, ifFalse: Polynomial];
    }
  | { readonly kind: "apply"; readonly operator: Operator; readonly operands: readonly Polynomial[] };

/** A variable of the polynomials. */
export interface Variable {
  readonly name: string;
  /** The variable as a polynomial. */
  readonly self: Polynomial;
  readonly definition: Definition;
  readonly range: Interval;
  /** The innermost loop in which it changes. */
  readonly scope: Scope | undefined;
  /** The variables that its definition mentions directly. */
  readonly inputs: readonly Variable[];
  /** How many variables occur when it is written out. */
  readonly size: number;
  /** For a counter or symbol of a second iteration: the one that it is a copy of. */
  readonly original?: string;
}

/** The polynomials that a definition mentions. */
export function partsOf(definition: Definition): readonly Polynomial[] {
  if (!("operands" in definition)) return [];
  if (definition.kind !== "choice") return definition.operands;
  return definition.operands.concat(atomsOf(definition.condition).map(({ form }) => form));
}

/** The value that a definition dictates, if it dictates one. */
export function compute(definition: Definition, value: (name: string) => bigint): bigint | undefined {
  if (!("operands" in definition)) return undefined;
  if (definition.kind === "choice") {
    return definition.operands[holds(definition.condition, value) ? 0 : 1].evaluate(value);
  }
  if (definition.kind === "apply") {
    return definition.operator.compute?.(definition.operands.map((operand) => operand.evaluate(value)));
  }
  const { operands } = definition;
  return operate(
    definition,
    operands[0].evaluate(value),
    operands.length > 1 ? operands[1]!.evaluate(value) : 0n,
  );
}

/** A definition that is plain arithmetic. */
export type Arithmetic = Exclude<Definition, { kind: "counter" | "symbol" | "choice" | "apply" }>;

/** Its result for these values of the operands. */
export function operate(definition: Arithmetic, a: bigint, b: bigint): bigint {
  switch (definition.kind) {
    case "wrap":
      return reading(a, definition.width, definition.signedness);
    case "floor":
      return floorDiv(a, b);
    case "quotient":
      return b === 0n ? 0n : a / b;
    case "remainder":
      return b === 0n ? 0n : a % b;
    case "product":
      return a * b;
    case "min":
      return min(a, b);
    case "max":
      return max(a, b);
  }
}
