/** The checks that need values, and so run inside the kernel. */
import { InputError } from "@x/base";
import { loadValue } from "../algebra/value";
import type { Block } from "../code/block";
import {
  add,
  all,
  and,
  any,
  constant,
  convert,
  eq,
  FALSE,
  ge,
  gt,
  isFloat,
  lt,
  max,
  min,
  mul,
  ne,
  operation,
  or,
  sub,
  TRUE,
} from "../code/expressions";
import type { Expr, Stop, Variable } from "../code/ir";
import type { Statement } from "../notation/statement";
import { dimensionIndex, type Gather, gathersOf, indicesOf, showGather } from "../notation/subscript";
import { accessesOf, childrenOf, subterms, type Term } from "../notation/term";
import type { Step } from "../plan/planner";
import type { Context, Scope, Storage } from "./context";
import type { Job } from "./job";
import { entriesOf } from "./storage";
import { gathered } from "./subscripts";

function stopIf(block: Block, condition: Expr, stop: Stop): void {
  block.if(condition, (inner) => inner.push({ kind: "stop", stop }));
}

/** Refuses a gather whose values are not coordinates of its dimension, and a coordinate that f32 would round. */
export function checkSubscripts(context: Context, block: Block, { left, right }: Statement): void {
  const check = (access: Gather, name: string) => {
    for (const [dimension, { gather }] of access.subscripts.entries()) {
      if (gather === undefined) continue;
      if (context.sparsity.tensor(gather.tensor).type === "complex")
        throw new InputError({ message: `${gather.tensor} is complex, so it can't be in a subscript` });
      const isWrong = block.mutable("out_of_range", FALSE);
      const visit = (inner: Block, [index, ...rest]: readonly string[], scope: Scope): void => {
        if (index !== undefined) {
          inner.for("p", 0, context.size(index), (body, at) =>
            visit(body, rest, new Map(scope).set(index, at)),
          );
          return;
        }
        const element = gathered(context, gather, scope);
        const value = inner.let("subscript", convert(element, "f64"));
        const isWhole = isFloat(element.type) ? eq(value, operation("floor", value)) : TRUE;
        const size = convert(context.size(dimensionIndex(name, dimension)), "f64");
        inner.if(operation("not", all([ge(value, 0), lt(value, size), isWhole])), (wrong) =>
          wrong.assign(isWrong, TRUE),
        );
      };
      block.nest((inner) => visit(inner, [...new Set(gather.subscripts.flatMap(indicesOf))], new Map()));
      const message = `${showGather(gather)} has a value that is not a coordinate of dimension ${dimension} of ${access.tensor}`;
      stopIf(block, isWrong, { kind: "refuse", message });
    }
  };
  const accesses = accessesOf(right);
  for (const access of [
    ...gathersOf([left, ...accesses].flatMap(({ subscripts }) => subscripts)),
    ...accesses,
  ])
    check(access, access.tensor);
  check(left, "");
  for (const term of context.arithmetic.scalar === "f32" ? subterms(right) : []) {
    if (term.kind !== "reduce" || !term.reducer.startsWith("arg")) continue;
    const message = `f32 can't hold every result of ${term.reducer} over more than 2^24 coordinates`;
    stopIf(block, gt(context.size(term.indices[0]!), 2 ** 24), { kind: "refuse", message });
  }
}

const countOf = (tensor: Storage) => convert(entriesOf(tensor), "index");

/** x − x is 0 for a finite x and otherwise NaN, so the test is a sum, which runs in vectors. */
function hasNonFinite(block: Block, tensor: Storage, type: "f32" | "f64"): Expr {
  const total = block.mutable("residue", constant(type, 0));
  const step = (body: Block, at: Expr) =>
    body.increase(
      total,
      loadValue(tensor.values, at)
        .map((part) => sub(part, part))
        .reduce(add),
    );
  block.nest((inner) => inner.for("p", 0, countOf(tensor), step, { kind: "sums", sums: [total] }));
  return block.let("not_finite", ne(total, 0));
}

/** The least magnitude but 0 and the greatest, as f64, with 1 counted among them and NaN left out. */
interface Range {
  readonly least: Expr;
  readonly greatest: Expr;
}

const one = constant("f64", 1);

function rangeOfTensor(block: Block, tensor: Storage): Range {
  const [least, greatest] = [block.mutable("least", one), block.mutable("greatest", one)];
  block.nest((inner) =>
    inner.for("p", 0, countOf(tensor), (body, at) => {
      for (const part of loadValue(tensor.values, at)) {
        const size = body.let("size", operation("abs", convert(part, "f64")));
        body.if(gt(size, greatest), (larger) => larger.assign(greatest, size));
        body.if(and(lt(size, least), gt(size, 0)), (smaller) => smaller.assign(least, size));
      }
    }),
  );
  return { least, greatest };
}

/** Whether some magnitude but 0 is above `limit` or below its inverse. Unlike {@link rangeOfTensor}, it runs in vectors. */
function hasExtremeValue(block: Block, tensor: Storage, type: "f32" | "f64", limit: number): Expr {
  const count = block.mutable("extreme", constant(type, 0));
  const step = (body: Block, at: Expr) => {
    const tests = loadValue(tensor.values, at).map((part) => {
      const size = body.let("size", operation("abs", part));
      return add(
        convert(gt(size, limit), type),
        mul(convert(lt(size, 1 / limit), type), convert(gt(size, 0), type)),
      );
    });
    body.increase(count, tests.reduce(add));
  };
  block.nest((inner) => inner.for("p", 0, countOf(tensor), step, { kind: "sums", sums: [count] }));
  return gt(count, 0);
}

/** Bounds every product of some factors of the term, in any grouping. */
function rangeOfProducts(block: Block, term: Term, ofTensor: (name: string) => Range): Range {
  if (term.kind === "access") return ofTensor(term.tensor);
  if (term.kind === "literal") {
    const size = Math.abs(Number(term.text)) || 1;
    return { least: constant("f64", Math.min(size, 1)), greatest: constant("f64", Math.max(size, 1)) };
  }
  const parts = childrenOf(term).map((child) => rangeOfProducts(block, child, ofTensor));
  const operator = term.kind === "apply" ? term.operator : undefined;
  if (operator === "div")
    parts[1] = {
      least: operation("div", one, parts[1]!.greatest),
      greatest: operation("div", one, parts[1]!.least),
    };
  const isProduct = operator === "mul" || operator === "div";
  return {
    least: block.let("least", parts.map(({ least }) => least).reduce(isProduct ? mul : min, one)),
    greatest: block.let("greatest", parts.map(({ greatest }) => greatest).reduce(isProduct ? mul : max, one)),
  };
}

/** Between these, no product leaves the normal range, and no sum of 2³¹ of them overflows. */
const safeProducts = { f32: [2 ** -126, 2 ** 96], f64: [2 ** -1022, 2 ** 992] } as const;

/** Sets the flag if the operands' values are such that some grouping of the term's products could overflow or underflow. */
function flagUnsafeProducts(
  context: Context,
  block: Block,
  term: Term,
  fearsUnderflow: boolean,
  flag: Variable,
): void {
  const scalar = context.arithmetic.scalar as "f32" | "f64";
  const [floor, ceiling] = safeProducts[scalar];
  const isUnsafe = ({ least, greatest }: Range) =>
    or(gt(greatest, ceiling), fearsUnderflow ? lt(least, floor) : FALSE);
  const names = [...new Set(accessesOf(term).map(({ tensor }) => tensor))];
  if (names.some((name) => !Number.isFinite(Number(context.sparsity.tensor(name).fill ?? 0)))) {
    block.assign(flag, TRUE);
    return;
  }
  // Most inputs are so moderate that their exact ranges are not needed.
  const limit =
    2 **
    Math.floor(Math.log2(ceiling) / subterms(term).filter((part) => childrenOf(part).length === 0).length);
  const moderate = { least: constant("f64", 1 / limit), greatest: constant("f64", limit) };
  const extremes = names.map((name) => hasExtremeValue(block, context.storage.get(name)!, scalar, limit));
  block.if(any([isUnsafe(rangeOfProducts(block, term, () => moderate)), ...extremes]), (inner) => {
    const ranges = new Map(names.map((name) => [name, rangeOfTensor(inner, context.storage.get(name)!)]));
    inner.assign(flag, or(flag, isUnsafe(rangeOfProducts(inner, term, (name) => ranges.get(name)!))));
  });
}

/**
 * Stops for a plan with fewer shortcuts, if one may have spoilt the result:
 * - ∞ · (2 − 1) is ∞, but ∞ · 2 − ∞ · 1 is NaN, and (10⁻²⁰ · 10²⁰) · 10²⁰ is finite in f32 where 10⁻²⁰ · (10²⁰ · 10²⁰) is not;
 * - NaN times an empty sum is NaN, but the sum of no such products is 0;
 * - NaN times a zero that pads a temporary is NaN, where times an absent entry it is absent.
 *
 * Sums and products hand such values on to the result, so a finite one mostly proves that there were none.
 * Nothing shows an underflow, so brackets are multiplied out only if the inputs rule one out.
 */
export function checkShortcuts(
  { context, storage: result, hasOddValue }: Job,
  block: Block,
  step: Step,
  sizes: readonly Expr[],
): void {
  const { regrouped, distributed, padded, isPolynomial, statement } = step;
  const { scalar, semiring } = context.arithmetic;
  if (!(regrouped || padded) || (scalar !== "f32" && scalar !== "f64")) return;
  block.push({ kind: "comment", text: "The plan holds only if values stay finite, and no sum is empty." });
  const showsInResult = isPolynomial && !distributed;
  const notFinite =
    semiring === undefined && (padded || (showsInResult && !hasOddValue))
      ? hasNonFinite(block, result, scalar)
      : FALSE;
  if (regrouped) {
    const isSpoilt = block.mutable("spoilt", any(sizes.map((size) => eq(size, 0))));
    const isSuspect = semiring !== undefined ? FALSE : showsInResult ? (hasOddValue ?? notFinite) : TRUE;
    const fearsUnderflow = distributed || hasOddValue !== undefined;
    block.if(isSuspect, (suspect) =>
      flagUnsafeProducts(context, suspect, statement.right, fearsUnderflow, isSpoilt),
    );
    stopIf(block, isSpoilt, { kind: "retry", without: "regroup" });
  }
  if (padded) stopIf(block, notFinite, { kind: "retry", without: "pad" });
}
