import type { QuasiAffine } from "../quasi-affine";
import type { Member } from "../tree";

/** A loop's bound, in the parameters and the variables of the loops around it. */
export type Bound =
  | { readonly kind: "value"; readonly value: QuasiAffine }
  | { readonly kind: "min" | "max"; readonly operands: readonly Bound[] };

/** `value = 0` or `value ≥ 0`. */
export interface Condition {
  readonly kind: "zero" | "nonnegative";
  readonly value: QuasiAffine;
}

/** `for (variable = lower; variable <= upper; variable += step) body`. */
export interface ForNode {
  readonly kind: "for";
  /** Differs from the parameters, the reserved names and the variables of the loops around it. */
  readonly variable: string;
  /** Both ends are included. The variable need not reach the far one exactly. */
  readonly lower: Bound;
  readonly upper: Bound;
  /** If it is negative, the variable goes from `upper` down to `lower`. */
  readonly step: bigint;
  /** The number of iterations, if it is always the same. */
  readonly trips: bigint | undefined;
  /** The very object in the tree that the loop comes from. Undefined for an iterator that the tree leaves open. */
  readonly member: Member | undefined;
  /** Whether that member is flagged as parallel or coincident. */
  readonly parallel: boolean;
  readonly body: LoopNode;
}

/** Runs `body` if all the conditions hold. */
export interface IfNode {
  readonly kind: "if";
  readonly conditions: readonly Condition[];
  readonly body: LoopNode;
  /** Only a test for a full tile has one: the version for the edges. */
  readonly otherwise?: LoopNode;
}

/** Runs its children in order. None of them is a block. It is empty only at the root, if no statement ever runs. */
export interface BlockNode {
  readonly kind: "block";
  readonly children: readonly LoopNode[];
}

/** What was generated from below a mark in the tree. */
export interface MarkNode {
  readonly kind: "mark";
  readonly name: string;
  readonly body: LoopNode;
}

/** Runs one instance of a statement. */
export interface CallNode {
  readonly kind: "call";
  readonly statement: string;
  /** The value of each of its iterators. They have floors only if the domain or the schedule has strides. */
  readonly arguments: readonly QuasiAffine[];
}

/** Generated loops, over the unbounded integers. */
export type LoopNode = ForNode | IfNode | BlockNode | MarkNode | CallNode;
