import type { Context } from "./context";

/**
 * The width of the mathematical integers. Nothing wraps at this width, and extending a machine integer to it
 * gives that integer's signed or unsigned value.
 */
export const UNBOUNDED: number = Number.POSITIVE_INFINITY;

/** How the bits of a machine integer are read. */
export type Signedness = "signed" | "unsigned";

/** A loop, as far as recurrences need one. Made by {@link Context.loop}. */
export interface Loop {
  readonly context: Context;
  readonly id: number;
  /** As printed, such as `%for.body`. */
  readonly name: string;
  readonly parent: Loop | undefined;
  /** 1 for an outermost loop. */
  readonly depth: number;
}

/** What every expression has. Nodes are interned: equal expressions of one context are the same object. */
export interface Node {
  readonly context: Context;
  /** Unique in the context, and greater than the operands' ids. */
  readonly id: number;
  /** Arithmetic is modulo 2^width, unless the width is {@link UNBOUNDED}. */
  readonly width: number;
  readonly isPointer: boolean;
  readonly operands: readonly Expr[];
  /** The number of nodes when written out as a tree. */
  readonly size: number;
  /** The innermost loops in which the value changes. It changes in their ancestors too. */
  readonly variesIn: readonly Loop[];
}

/** An integer constant. */
export interface Constant extends Node {
  readonly kind: "constant";
  /** The signed reading. */
  readonly value: bigint;
}

/** A value about which the algebra knows nothing. */
export interface Unknown extends Node {
  readonly kind: "unknown";
  /** As printed, such as `%n`. */
  readonly name: string;
}

/** A change of width, or a pointer's address as an integer. */
export interface Cast extends Node {
  readonly kind: "trunc" | "zext" | "sext" | "ptrtoint";
  readonly operands: readonly [Expr];
}

/** A sum or product of two or more operands, a constant first. */
export interface Arithmetic extends Node {
  readonly kind: "add" | "mul";
}

/** Unsigned division; at the unbounded width, floor division. Division by zero gives zero. */
export interface Quotient extends Node {
  readonly kind: "udiv";
  readonly operands: readonly [Expr, Expr];
}

/**
 * A minimum or maximum of two or more operands. `umin_seq` has the value of `umin`, but doesn't look at the
 * operands after a zero, which may be poison. Only `smin` and `smax` occur at the unbounded width.
 */
export interface Extremum extends Node {
  readonly kind: "smax" | "smin" | "umax" | "umin" | "umin_seq";
}

/** `{a,+,b,+,c}<loop>`: a + b·C(k,1) + c·C(k,2) in iteration k, counted from 0. No operand varies in the loop. */
export interface Recurrence extends Node {
  readonly kind: "recurrence";
  readonly loop: Loop;
}

/** A canonical expression. It never holds a no-wrap flag: those are facts about a place. */
export type Expr = Constant | Unknown | Cast | Arithmetic | Quotient | Extremum | Recurrence;

/** Whether `inner` is `outer` or is nested in it. */
export function loopContains(outer: Loop, inner: Loop | undefined): boolean {
  let loop = inner;
  while (loop !== undefined && loop.depth > outer.depth) loop = loop.parent;
  return loop === outer;
}

/** Whether the expression keeps its value during one run of the loop. */
export function isInvariant(expr: Expr, loop: Loop): boolean {
  const { variesIn } = expr;
  for (let index = 0; index < variesIn.length; index++) if (loopContains(loop, variesIn[index])) return false;
  return true;
}

/** Whether every loop in which the expression changes is `scope` or lies around it. */
export function isCurrentIn({ variesIn }: Expr, scope: Loop | undefined): boolean {
  for (let index = 0; index < variesIn.length; index++)
    if (!loopContains(variesIn[index]!, scope)) return false;
  return true;
}

/** Whether it is a sum, a product or a recurrence: an operation that commutes with reduction modulo 2^width. */
export function isPolynomial(expr: Expr): expr is Arithmetic | Recurrence {
  return expr.kind === "add" || expr.kind === "mul" || expr.kind === "recurrence";
}

/** The reading of its operand that a `sext` or a `zext` keeps. */
export function readingOf(extension: Expr): Signedness {
  return extension.kind === "sext" ? "signed" : "unsigned";
}

/** The signed reading of a constant, and undefined for anything else. */
export function constantValue(expr: Expr | undefined): bigint | undefined {
  return expr?.kind === "constant" ? expr.value : undefined;
}

/** The integer that `bits` modulo 2^width stands for. */
export function reading(bits: bigint, width: number, signedness: Signedness): bigint {
  if (width === UNBOUNDED) return bits;
  return signedness === "signed" ? BigInt.asIntN(width, bits) : BigInt.asUintN(width, bits);
}
