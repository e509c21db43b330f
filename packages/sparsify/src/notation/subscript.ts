import type { AffineForm } from "@x/merger";
import { addScaled, affineConstant, printAffine } from "@x/merger/internal";

/** A dense tensor of whole numbers that is read inside a subscript. */
export interface Gather {
  readonly tensor: string;
  readonly subscripts: readonly Subscript[];
}

/** An affine form in the indices, plus what is known only at run time. */
export interface Subscript extends AffineForm {
  /** A form in scalar inputs and in the sizes of dimensions, which no loop changes: `r` in `A(i+r,j)`. */
  readonly offset?: AffineForm | undefined;
  /** `p(i)` in `A(p(i),j)`. */
  readonly gather?: Gather | undefined;
  /** The subscript is one index, which may stop short of the dimension's end: `x(i)` beside `x(i+1)`. */
  readonly window?: boolean;
  /** It may fall outside the dimension, and the tensor is absent there. */
  readonly clipped?: boolean;
  /** In `concat`, the dimensions whose sizes add up to that of the index. */
  readonly stack?: readonly string[];
}

/** The name of a dimension of a tensor or, with no tensor, of the result. It serves as an index over all of it. */
export function dimensionIndex(tensor: string, dimension: number): string {
  return `${tensor || "out"}${tensor ? "." : ":"}${dimension}`;
}

/** `a + factor · b`. Precondition: neither has a gather. */
export function addSubscripts(a: Subscript, factor: bigint, b: Subscript): Subscript {
  const none = affineConstant(0n);
  const offset = addScaled(a.offset ?? none, factor, b.offset ?? none);
  return { ...addScaled(a, factor, b), ...(offset.coefficients.size > 0 && { offset }) };
}

/** The indices that a subscript depends on. */
export function indicesOf({ coefficients, gather }: Subscript): string[] {
  return [...coefficients.keys(), ...(gather?.subscripts.flatMap(indicesOf) ?? [])];
}

/** The index, if the subscript is that plus something that no loop changes. */
export function shiftedIndex({ coefficients, gather }: Subscript): string | undefined {
  if (coefficients.size !== 1 || gather !== undefined) return undefined;
  const [index, coefficient] = [...coefficients][0]!;
  return coefficient === 1n ? index : undefined;
}

/** The index, if the subscript is nothing more and covers its whole dimension. */
export function plainIndex(subscript: Subscript): string | undefined {
  const { constant, offset, window, clipped } = subscript;
  return constant !== 0n || offset !== undefined || window || clipped ? undefined : shiftedIndex(subscript);
}

/** The gathers in some subscripts, inner ones first. */
export function gathersOf(subscripts: readonly Subscript[]): Gather[] {
  return subscripts.flatMap(({ gather }) =>
    gather === undefined ? [] : [...gathersOf(gather.subscripts), gather],
  );
}

export function showGather({ tensor, subscripts }: Gather): string {
  return subscripts.length === 0 ? tensor : `${tensor}(${subscripts.map(showSubscript).join(",")})`;
}

/** A clipped subscript ends in a question mark. */
export function showSubscript({ coefficients, constant, offset, gather, clipped }: Subscript): string {
  const gathered = gather === undefined ? [] : [[showGather(gather), 1n] as const];
  const all = new Map([...gathered, ...coefficients, ...(offset?.coefficients ?? [])]);
  return printAffine({ coefficients: all, constant }) + (clipped ? "?" : "");
}
