/** The stages of a loop plan: what every back end computes, before any of it is code. */
import { type Format, isDense } from "@x/tensor";
import type { TensorKind } from "../algebra/sparsity";
import { indicesOf, type Subscript, shiftedIndex } from "../notation/subscript";
import type { Access, Term } from "../notation/term";

export interface Target extends TensorKind {
  readonly name: string;
  /** The index of each dimension. */
  readonly indices: readonly string[];
  /** The result holds no explicit zeros. A temporary keeps them, as they differ from absent entries. */
  readonly isResult: boolean;
  /** A dense temporary that holds zeros for absent entries, as only sums and products lie above it. */
  readonly isPadded?: boolean;
}

/**
 * How entries reach a target:
 * - `dense`: stored at their position;
 * - `pattern`: at the positions of the one sparse operand, whose levels are copied;
 * - `append`: in order, as the loops follow the levels;
 * - `workspace`: likewise, but each fibre of the last level is first gathered in a dense array;
 * - `buckets`: counted for each fibre, then placed;
 * - `sort`: listed in any order, then sorted.
 */
export type Assembly = "dense" | "pattern" | "append" | "workspace" | "buckets" | "sort";

/** `coefficient · unknown = value`, or `0 = value`. An iteration with no solution in range gives no entry. */
export interface Equation {
  readonly unknown: string | undefined;
  readonly coefficient: number;
  readonly value: Subscript;
}

/** One loop nest, which computes one tensor. */
export interface Stage {
  readonly target: Target;
  /** Outermost first. Those that are not indices of the target are summed. */
  readonly loops: readonly string[];
  readonly body: Term;
  /** They give the indices of the target that are not loops. */
  readonly equations: readonly Equation[];
  /** Several iterations may add to one entry. */
  readonly accumulates: boolean;
  readonly assembly: Assembly;
}

/** Whether a loop can run through a sparse level with this subscript, once the subscript's other indices are known. */
export function canIterate({ band }: Access, subscript: Subscript, loop: string): boolean {
  if (band === undefined) return shiftedIndex(subscript) === loop;
  const coefficient = subscript.coefficients.get(loop);
  return coefficient === 1n || coefficient === -1n;
}

/** Things that belong to dimensions, in the order of the levels. */
export function byLevel<T>(format: Format, byDimension: readonly T[]): T[] {
  return format.order.map((dimension) => byDimension[dimension]!);
}

/** The indices in the subscripts of an access, in storage order. */
export function storageOrder(access: Access, format: Format): string[] {
  return [...new Set(byLevel(format, access.subscripts).flatMap(indicesOf))];
}

/** Dense levels, then compressed ones, or COO: the formats that grow only at their ends. */
function isAppendable({ levels }: Format): boolean {
  if (levels.includes("singleton")) return levels[1] === "singleton";
  return levels.lastIndexOf("dense") < levels.indexOf("compressed");
}

/** A hypersparse kernel can't afford a workspace as long as a dimension. */
export function chooseAssembly(target: Target, loops: readonly string[], hypersparse: boolean): Assembly {
  if (isDense(target.format)) return "dense";
  const levels = byLevel(target.format, target.indices);
  const inOrder = levels.slice(0, -1).every((index, level) => loops[level] === index);
  const hasOneSparseLevel = target.format.levels.slice(0, -1).every((kind) => kind === "dense");
  if (!inOrder && hasOneSparseLevel && loops.length === levels.length) return "buckets";
  if (!isAppendable(target.format) || !inOrder) return "sort";
  if (loops.length === levels.length) return "append";
  return hypersparse ? "sort" : "workspace";
}
