import type { Combiner, Scalar } from "@x/tensor";
import { Block } from "../code/block";
import { constant } from "../code/expressions";
import type { Constant } from "../code/ir";
import { show } from "../notation/term";
import { Arithmetic } from "./arithmetic";
import { parseSemiring, type Semiring, type SemiringName } from "./semiring";
import type { Value } from "./value";

/**
 * The `combine` option of `@x/tensor`'s builders and readers that adds duplicates as a semiring does: under
 * min-plus, parallel edges of 4 and 3 are one edge of 3.
 */
export function combinerOf(semiring: Semiring | SemiringName | undefined): Combiner {
  if (semiring === undefined) return "sum";
  const parsed = parseSemiring(semiring);
  const named = ({ "min(a, b)": "min", "max(a, b)": "max", "a + b": "sum" } as const)[show(parsed.add)];
  if (named !== undefined) return named;
  const partsOf = (value: Scalar): Value =>
    typeof value === "object"
      ? [constant("f64", value.re), constant("f64", value.im)]
      : [constant(typeof value === "bigint" ? "i64" : "f64", value)];
  return (earlier, later) => {
    const type = typeof earlier === "object" ? "complex" : typeof earlier === "bigint" ? "i64" : "f64";
    const sum = new Arithmetic(type, parsed).operate(new Block(), "add", [partsOf(earlier), partsOf(later)]);
    const [re, im] = sum.map((part) => (part as Constant).value);
    return im === undefined ? re! : { re: Number(re), im: Number(im) };
  };
}
