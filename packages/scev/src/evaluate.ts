import { floorDiv, max, min } from "@x/base";
import { binomial } from "./algebra/arithmetic";
import { NULL_NAME } from "./algebra/casts";
import { type Expr, type Loop, reading, type Signedness, type Unknown } from "./expression";
import { fold } from "./traverse";

/** Concrete values for {@link evaluate}. */
export interface Environment {
  /** Any integer with the right low bits. */
  unknown(unknown: Unknown): bigint;
  /** The loop's current iteration, counted from 0. Needed only for recurrences. */
  iteration?(loop: Loop): bigint;
}

/** The value of an expression, read as signed or unsigned. */
export function evaluate(root: Expr, environment: Environment, signedness: Signedness = "signed"): bigint {
  const bits = fold<bigint>(root, (expr, operands) =>
    reading(apply(expr, operands, environment), expr.width, "unsigned"),
  );
  return reading(bits, root.width, signedness);
}

/** Operands arrive in their unsigned reading. */
function apply(expr: Expr, operands: readonly bigint[], environment: Environment): bigint {
  const first = operands[0]!;
  const signed = (): bigint[] => operands.map((bits) => reading(bits, expr.operands[0]!.width, "signed"));
  switch (expr.kind) {
    case "constant":
      return expr.value;
    case "unknown":
      return expr.isPointer && expr.name === NULL_NAME ? 0n : environment.unknown(expr);
    case "trunc":
    case "zext":
    case "ptrtoint":
      return first;
    case "sext":
      return signed()[0]!;
    case "add":
      return operands.reduce((a, b) => a + b);
    case "mul":
      return operands.reduce((a, b) => reading(a * b, expr.width, "unsigned"));
    case "udiv":
      return operands[1] === 0n ? 0n : floorDiv(first, operands[1]!);
    case "smax":
      return signed().reduce(max);
    case "smin":
      return signed().reduce(min);
    case "umax":
      return operands.reduce(max);
    case "umin":
    case "umin_seq":
      return operands.reduce(min);
    case "recurrence": {
      const iteration = environment.iteration?.(expr.loop);
      if (iteration === undefined) throw new RangeError(`no iteration was given for loop ${expr.loop.name}`);
      return operands.reduce((total, operand, index) => total + operand * binomial(iteration, index), 0n);
    }
  }
}
