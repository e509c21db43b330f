import { type Expr, type Extremum, reading, UNBOUNDED } from "../expression";
import { sortOperands, type Table } from "./table";

type Commutative = Exclude<Extremum["kind"], "umin_seq">;

const DUAL = { smax: "smin", smin: "smax", umax: "umin", umin: "umax" } as const;

export function extremum(table: Table, kind: Commutative, operands: readonly Expr[]): Expr {
  const { width } = operands[0]!;
  const signedness = kind[0] === "s" ? "signed" : "unsigned";
  const direction = kind.endsWith("max") ? 1n : -1n;
  const rank = (value: bigint): bigint => direction * reading(value, width, signedness);

  let best: bigint | undefined;
  const others = new Set<Expr>();
  for (const operand of operands.flatMap((each) => (each.kind === kind ? each.operands : each))) {
    if (operand.kind !== "constant") others.add(operand);
    else if (best === undefined || rank(operand.value) > rank(best)) best = operand.value;
  }
  if (best !== undefined) {
    const constant = table.constant(best, width);
    // One more step beyond the end of the type wraps to its other end.
    const absorbs = width !== UNBOUNDED && rank(best + direction) < rank(best);
    const isNeutral = width !== UNBOUNDED && rank(best - direction) > rank(best);
    if (absorbs || others.size === 0) return constant;
    if (!isNeutral) others.add(constant);
  }
  // max(a, min(a, b)) = a.
  const kept = [...others].filter(
    (operand) => operand.kind !== DUAL[kind] || !operand.operands.some((inner) => others.has(inner)),
  );
  return kept.length === 1 ? kept[0]! : table.compound(kind, sortOperands(kept));
}

export function sequentialMin(table: Table, operands: readonly Expr[]): Expr {
  const flat = [...new Set(operands.flatMap((each) => (each.kind === "umin_seq" ? each.operands : each)))];
  // A constant is never poison, so it may go anywhere.
  const constants = flat.filter(({ kind }) => kind === "constant");
  const others = flat.filter(({ kind }) => kind !== "constant");
  const sequence = others.length > 1 ? [table.compound("umin_seq", others)] : others;
  return extremum(table, "umin", [...constants, ...sequence]);
}
