import { floorDiv, typeRange } from "@x/base";
import { type Expr, isPolynomial, type Signedness, UNBOUNDED } from "../expression";
import { fold } from "../traverse";
import { opposite } from "./interval";
import type { Prover } from "./prover";

/**
 * The value of a machine expression as an unbounded integer, with the extension moved towards the leaves.
 * Undefined if the outermost operation may wrap.
 */
export function lift(prover: Prover, expr: Expr, signedness: Signedness): Expr | undefined {
  const { context, width } = expr;
  const fit = (integer: Expr): Expr | undefined => intoWindow(prover, integer, width, signedness);
  const from = (natural: Signedness, integer: Expr): Expr | undefined =>
    natural === signedness ? integer : fit(integer);
  const operandsAs = (reading: Signedness): Expr[] =>
    expr.operands.map((operand) => prover.integer(operand, reading));
  switch (expr.kind) {
    case "constant":
    case "unknown":
    case "ptrtoint":
      return undefined;
    case "zext":
      return operandsAs("unsigned")[0];
    case "sext":
      return from("signed", operandsAs("signed")[0]!);
    case "trunc":
      return fit(operandsAs(signedness)[0]!) ?? fit(operandsAs(opposite(signedness))[0]!);
    case "udiv":
      return from("unsigned", context.udiv(...(operandsAs("unsigned") as [Expr, Expr])));
    case "smax":
    case "smin":
      return from("signed", context.extremum(expr.kind, ...operandsAs("signed")));
    case "umax":
    case "umin":
    case "umin_seq":
      return from(
        "unsigned",
        context.extremum(expr.kind === "umax" ? "smax" : "smin", ...operandsAs("unsigned")),
      );
    case "add":
    case "mul":
    case "recurrence":
      return liftArithmetic(prover, expr, signedness);
  }
}

/** Tries integers with the same low bits, the likeliest first, for one that fits. */
function liftArithmetic(prover: Prover, expr: Expr, signedness: Signedness): Expr | undefined {
  const promised = prover.premises.noWrap
    .filter(([subject]) => subject === expr)
    .map(([, reading]) => reading);
  if (promised.includes(signedness)) return distributed(prover, expr, signedness);
  const tried: Expr[] = [];
  const fit = (candidate: Expr): Expr | undefined => {
    if (tried.includes(candidate)) return undefined;
    tried.push(candidate);
    return intoWindow(prover, candidate, expr.width, signedness);
  };
  const other = opposite(signedness);
  const fitted =
    (promised.length > 0 ? fit(distributed(prover, expr, other)) : undefined) ??
    fit(congruent(prover, expr, signedness)) ??
    fit(congruent(prover, expr, other));
  if (fitted !== undefined || expr.kind !== "recurrence") return fitted;
  const operands = expr.operands.map((operand, index) =>
    prover.integer(operand, index === 0 ? signedness : "signed"),
  );
  return fit(expr.context.recurrence(operands, expr.loop));
}

/** The operation on the values of its operands. */
export function distributed(prover: Prover, expr: Expr, signedness: Signedness): Expr {
  return expr.context.withOperands(
    expr,
    expr.operands.map((operand) => prover.integer(operand, signedness)),
  );
}

/** An unbounded integer with the same low bits: the same polynomial, with signed coefficients. */
export function congruent(prover: Prover, root: Expr, atoms: Signedness): Expr {
  return fold<Expr>(
    root,
    (expr, operands) => expr.context.withOperands(expr, operands),
    (expr) =>
      isPolynomial(expr) ? undefined : prover.integer(expr, expr.kind === "constant" ? "signed" : atoms),
  );
}

/** The reading of an integer's low `width` bits, if one multiple of 2^width brings all its values into the type. */
export function intoWindow(
  prover: Prover,
  integer: Expr,
  width: number,
  signedness: Signedness,
): Expr | undefined {
  if (width === UNBOUNDED) return integer;
  const { min, max } = typeRange(width, signedness);
  const least = prover.lower(integer, min);
  if (least === undefined) return undefined;
  if (least >= min && least <= max) return prover.atMost(integer, max) ? integer : undefined;
  const size = max - min + 1n;
  const shift = floorDiv(least - min, size) * size;
  return prover.atMost(integer, max + shift) ? integer.context.offset(integer, -shift) : undefined;
}
