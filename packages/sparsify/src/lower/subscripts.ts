/** The values of subscripts, and the coordinates that bands allow. */
import type { Block } from "../code/block";
import {
  add,
  all,
  constant,
  convert,
  eq,
  ge,
  index,
  le,
  load,
  max,
  min,
  mul,
  operation,
  select,
  sub,
} from "../code/expressions";
import type { Expr } from "../code/ir";
import type { Gather, Subscript } from "../notation/subscript";
import type { Access, Limit } from "../notation/term";
import type { Context, Scope, Window } from "./context";

/** The position of coordinates in the leading dense levels of a tensor. */
export function densePosition(coordinates: readonly Expr[], sizes: readonly Expr[]): Expr {
  return coordinates.reduce(
    (position, coordinate, level) => add(mul(position, sizes[level]!), coordinate),
    index(0),
  );
}

/** The element that a gather reads, in the type of its tensor. */
export function gathered(context: Context, { tensor, subscripts }: Gather, scope: Scope): Expr {
  const { values, sizes } = context.storage.get(tensor)!;
  return load(
    values,
    densePosition(
      subscripts.map((subscript) => subscriptValue(context, subscript, scope)),
      sizes,
    ),
  );
}

/** Leaves out the indices that are not in scope. Later loops come last, so that the innermost is added to all the rest. */
export function subscriptValue(
  context: Context,
  subscript: Subscript,
  scope: Scope,
  type: "index" | "f64" = "index",
): Expr {
  const { coefficients, offset, gather } = subscript;
  const terms = [
    ...[...(offset?.coefficients ?? [])].map(([name, factor]) => [context.size(name), factor] as const),
    ...(gather === undefined ? [] : [[gathered(context, gather, scope), 1n] as const]),
    ...[...scope].flatMap(([name, value]) =>
      coefficients.has(name) ? [[value, coefficients.get(name)!] as const] : [],
    ),
  ];
  const start: Expr = constant(type, subscript.constant);
  return terms.reduce<Expr>(
    (sum, [value, factor]) => add(sum, mul(convert(value, type), Number(factor))),
    start,
  );
}

/** The whole number nearest to a limit on its inner side, as an f64. `inward` is 1 for a lower limit, and −1 for an upper. */
function limitValue(context: Context, { constant: start, scalar, strict }: Limit, inward: number): Expr {
  let value: Expr = constant("f64", start);
  if (scalar !== undefined)
    value = add(value, mul(convert(load(context.storage.get(scalar.name)!.values, 0), "f64"), scalar.sign));
  const whole = operation(inward > 0 === strict ? "floor" : "ceil", value);
  // No value compares true with NaN.
  return select(eq(value, value), strict ? add(whole, inward) : whole, inward * Number.POSITIVE_INFINITY);
}

function limitsOf(context: Context, { band }: Access): [Expr, Expr] {
  const [low, high] = [band!.low, band!.high].map((limit, side) => {
    const inward = side === 0 ? 1 : -1;
    return limit === undefined
      ? constant("f64", -inward * Number.POSITIVE_INFINITY)
      : limitValue(context, limit, inward);
  });
  return [low!, high!];
}

/** Whether the coordinates in scope are in a band. */
export function isInBand(context: Context, block: Block, operand: Access, scope: Scope): Expr {
  const value = block.let("form", subscriptValue(context, operand.subscripts[0]!, scope, "f64"));
  const [low, high] = limitsOf(context, operand);
  return all([
    ...(operand.band!.low ? [ge(value, low)] : []),
    ...(operand.band!.high ? [le(value, high)] : []),
  ]);
}

/** The part of a window of `loop` that is in a band. It is found in f64, which nothing here overflows. */
export function bandWindow(
  context: Context,
  block: Block,
  operand: Access,
  loop: string,
  scope: Scope,
  window: Window,
): Window {
  const subscript = operand.subscripts[0]!;
  const rest = block.let("form", subscriptValue(context, subscript, scope, "f64"));
  const [low, high] = limitsOf(context, operand);
  const [first, last] =
    subscript.coefficients.get(loop) === 1n
      ? [sub(low, rest), sub(high, rest)]
      : [sub(rest, high), sub(rest, low)];
  const clamped = (value: Expr, least: Expr) =>
    convert(min(max(value, convert(least, "f64")), convert(window.high, "f64")), "index");
  const begin = block.let("band_begin", clamped(first, window.low));
  return { low: begin, high: block.let("band_end", clamped(add(last, 1), begin)) };
}
