import { type Expr, UNBOUNDED } from "../expression";
import { fold } from "../traverse";

/** `i32`, `ptr`, or `int` for the unbounded integers. */
export function typeName({ width, isPointer }: Expr): string {
  return isPointer ? "ptr" : width === UNBOUNDED ? "int" : `i${width}`;
}

/**
 * LLVM's notation, such as `{%A,+,(8 * %m)}<%loop>`. The text has `size` nodes, however many are shared.
 * @param flags Gives text such as `<nsw>` to attach to a sum, product or recurrence.
 */
export function print(root: Expr, flags: (expr: Expr) => string = () => ""): string {
  // Concatenation shares its parts, where `join` would copy them at each level.
  const joined = (parts: string[], separator: string): string => parts.reduce((a, b) => a + separator + b);
  return fold<string>(root, (expr, operands) => {
    switch (expr.kind) {
      case "constant":
        return expr.width === 1 ? String(expr.value !== 0n) : String(expr.value);
      case "unknown":
        return expr.name;
      case "trunc":
      case "zext":
      case "sext":
      case "ptrtoint":
        return `(${expr.kind} ${typeName(expr.operands[0])} ${operands[0]} to ${typeName(expr)})`;
      case "add":
        return `(${joined(operands, " + ")})${flags(expr)}`;
      case "mul":
        return `(${joined(operands, " * ")})${flags(expr)}`;
      case "udiv":
        return `(${joined(operands, " /u ")})`;
      case "recurrence":
        return `{${joined(operands, ",+,")}}${flags(expr)}<${expr.loop.name}>`;
      default:
        return `(${joined(operands, ` ${expr.kind} `)})`;
    }
  });
}
