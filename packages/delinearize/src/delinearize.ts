import { badField } from "@x/base";
import { type Expr, Facts, type Loop, UNBOUNDED } from "@x/scev";
import type { InBounds } from "./bounds";
import { ShapeSearch } from "./search";
import { withoutWrapping } from "./unwrap";

/** One access to an array. */
export interface Access {
  /** In bytes from the array's start, read as signed. */
  readonly offset: Expr;
  /** By default, one element. */
  readonly bytes?: bigint;
  /** What holds where the access is made: the loops' counts, guards, no-wrap facts. */
  readonly facts?: Facts;
}

/** What is known about the array beforehand. */
export interface DelinearizeOptions {
  /** The declared sizes of all dimensions but the outermost. Another shape is taken if it is more surely in bounds. */
  readonly sizes?: readonly Expr[];
  /** Sizes need be invariant only in this loop. By default, in all. */
  readonly within?: Loop;
}

/** offset = elementSize · ((s₀ · size₁ + s₁) · size₂ + s₂ …). Sizes and subscripts are as wide as the offsets. */
export interface Shape {
  readonly kind: "shape";
  /** In bytes. Smaller than the one asked for if some offset is no multiple of that. */
  readonly elementSize: bigint;
  /** Of all dimensions but the outermost, outermost first. */
  readonly sizes: readonly Expr[];
  /** For each access, outermost first. */
  readonly subscripts: readonly (readonly Expr[])[];
  /** Whether every subscript is linear, with constant coefficients, in what changes in the loops. */
  readonly affine: boolean;
  /** If false, an offset may wrap, and the equation holds only modulo 2^width. */
  readonly exact: boolean;
  readonly inBounds: InBounds;
}

/** A shape of two or more dimensions, or why there is none. */
export type Delinearization = Shape | { readonly kind: "flat"; readonly reason: string };

/** Larger offsets are not multiplied out. */
const MAX_OFFSET_SIZE = 2000;

/**
 * One shape for several accesses to an array, with the proof that it is in bounds or the condition for that.
 * @example
 * ```ts
 * import { delinearize } from "@x/delinearize";
 * import { Context, Facts, parse, print, UNBOUNDED } from "@x/scev";
 *
 * // a[i * n + j], of floats, for j < n
 * const context = new Context();
 * const i = context.loop("%i");
 * const j = context.loop("%j", i);
 * const read = (text: string) => parse(context, text, { loops: [i, j], width: UNBOUNDED }).expr;
 * const facts = Facts.from().assumingMaxCount(j, read("(-1 + %n)"));
 * const shape = delinearize([{ offset: read("{{0,+,(4 * %n)}<%i>,+,4}<%j>"), facts }], 4n);
 * if (shape.kind === "shape") console.log(print(shape.sizes[0]!), shape.inBounds.kind); // → %n proved
 * ```
 */
export function delinearize(
  accesses: readonly Access[],
  elementSize: bigint,
  { sizes, within }: DelinearizeOptions = {},
): Delinearization {
  if (typeof elementSize !== "bigint") throw badField("elementSize", "a bigint", elementSize);
  for (const [index, { offset, bytes = 1n }] of accesses.entries()) {
    if (offset?.context === undefined) throw badField(`accesses[${index}].offset`, "an expression", offset);
    if (typeof bytes !== "bigint") throw badField(`accesses[${index}].bytes`, "a bigint", bytes);
  }
  if (accesses.length === 0) return { kind: "flat", reason: "there is no access" };
  if (accesses.some(({ offset }) => offset.size > MAX_OFFSET_SIZE)) {
    return { kind: "flat", reason: `an offset has more than ${MAX_OFFSET_SIZE} nodes` };
  }
  const { context, width } = accesses[0]!.offset;
  for (const expr of [...accesses.map(({ offset }) => offset), ...(sizes ?? [])]) {
    if (expr.context !== context) throw new Error("an expression belongs to another context");
    if (expr.width !== width || expr.isPointer)
      throw new RangeError("offsets and sizes must be integers of one width");
  }
  const search = new ShapeSearch(accesses, elementSize, within);
  const none = Facts.from();
  const plain = accesses.map(({ offset, facts = none }) => ({
    integer: facts.congruent(offset),
    unwrapped: [],
  }));
  const declared = sizes?.map((size) => none.congruent(size));
  let best = search.best(plain, declared);
  if (!best?.affine) {
    const hopeful = plain.map(({ integer }, index) =>
      withoutWrapping(integer, accesses[index]!.facts ?? none),
    );
    const opened = hopeful.some(({ unwrapped }) => unwrapped.length > 0)
      ? search.best(hopeful, declared)
      : undefined;
    best = (opened?.affine ? opened : (best ?? opened)) ?? search.fixedRow(plain) ?? search.fixedRow(hopeful);
  }
  if (best === undefined) return { kind: "flat", reason: "no stride is a multiple of a row" };

  const narrowed = (integer: Expr, facts = none): Expr =>
    width === UNBOUNDED ? integer : facts.narrow(integer, width);
  return {
    ...best,
    kind: "shape",
    sizes: best.sizes.map((size) => narrowed(size)),
    subscripts: best.subscripts.map((list, index) =>
      list.map((each) => narrowed(each, accesses[index]!.facts)),
    ),
    exact: accesses.every(
      ({ offset, facts = none }, index) => facts.integer(offset, "signed") === plain[index]!.integer,
    ),
  };
}
