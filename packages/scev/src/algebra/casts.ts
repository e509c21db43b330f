import { type Expr, reading, type Signedness, UNBOUNDED } from "../expression";
import { add, mul, recurrence } from "./arithmetic";
import { extremum, sequentialMin } from "./extremum";
import { udiv } from "./quotient";
import type { Table } from "./table";

/** A cast moves towards the leaves only in trees up to this size, which bounds both depth and work. */
const MAX_PUSHED_SIZE = 1000;

/** The pointer of this name has the address 0. */
export const NULL_NAME = "null";

export function truncate(table: Table, expr: Expr, width: number): Expr {
  if (expr.width === width) return expr;
  switch (expr.kind) {
    case "constant":
      return table.constant(expr.value, width);
    case "trunc":
      return truncate(table, expr.operands[0], width);
    case "zext":
    case "sext": {
      const [inner] = expr.operands;
      if (inner.width >= width) return truncate(table, inner, width);
      return extend(table, inner, expr.kind === "sext" ? "signed" : "unsigned", width);
    }
    case "add":
    case "mul":
    case "recurrence": {
      if (expr.size > MAX_PUSHED_SIZE) break;
      const operands = expr.operands.map((operand) => truncate(table, operand, width));
      if (expr.kind === "recurrence") return recurrence(table, operands, expr.loop);
      return (expr.kind === "add" ? add : mul)(table, operands);
    }
  }
  return table.compound("trunc", [expr], width);
}

/** Only folds that hold for all values: moving an extension into a sum takes a fact. */
export function extend(table: Table, expr: Expr, signedness: Signedness, width: number): Expr {
  if (expr.width === width) return expr;
  const signed = signedness === "signed";
  if (expr.kind === "constant") return table.constant(reading(expr.value, expr.width, signedness), width);
  if (expr.kind === "zext") return extend(table, expr.operands[0], "unsigned", width);
  if (expr.kind === "sext" && signed) return extend(table, expr.operands[0], "signed", width);
  if (expr.size <= MAX_PUSHED_SIZE) {
    const extended = (): Expr[] => expr.operands.map((operand) => extend(table, operand, signedness, width));
    if (signed && (expr.kind === "smax" || expr.kind === "smin"))
      return extremum(table, expr.kind, extended());
    if (!signed && expr.kind === "udiv") return udiv(table, ...(extended() as [Expr, Expr]));
    if (!signed && (expr.kind === "umax" || expr.kind === "umin" || expr.kind === "umin_seq")) {
      if (width === UNBOUNDED) return extremum(table, expr.kind === "umax" ? "smax" : "smin", extended());
      return expr.kind === "umin_seq"
        ? sequentialMin(table, extended())
        : extremum(table, expr.kind, extended());
    }
  }
  return table.compound(signed ? "sext" : "zext", [expr], width);
}

/** The cast lands on the base pointers, so that they cancel in a difference. */
export function pointerToInteger(table: Table, expr: Expr): Expr {
  if (!expr.isPointer) return expr;
  if (expr.kind === "unknown" && expr.name === NULL_NAME) return table.constant(0n, expr.width);
  if (expr.kind === "unknown" || expr.size > MAX_PUSHED_SIZE) return table.compound("ptrtoint", [expr]);
  const operands = expr.operands.map((operand) => pointerToInteger(table, operand));
  switch (expr.kind) {
    case "recurrence":
      return recurrence(table, operands, expr.loop);
    case "umin_seq":
      return sequentialMin(table, operands);
    case "smax":
    case "smin":
    case "umax":
    case "umin":
      return extremum(table, expr.kind, operands);
    default:
      return add(table, operands);
  }
}
