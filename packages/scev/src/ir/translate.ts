import { Flag, type Value } from "@x/ir";
import { type Expr, type Signedness, UNBOUNDED } from "../expression";
import { contains } from "../traverse";
import type { Analysis } from "./analysis";
import { signExtensionInRegister, translateBitwise } from "./bitwise";
import { byteOffset } from "./byte-offset";
import { translatePhi, translateSelect } from "./choices";
import {
  blockOf,
  type Computed,
  checkedOperation,
  copiedOperand,
  intrinsicOf,
  isTracked,
  shiftAmount,
  widthOf,
} from "./operations";

/** The machine expression of a computed value. Undefined: it is an unknown. */
export function translate(analysis: Analysis, value: Computed): Expr | undefined {
  const { context } = analysis;
  const width = widthOf(value);
  const use = (operand: Value): Expr => analysis.use(operand, "machine", blockOf(value));
  const pair = (): [Expr, Expr] => [use(value.operands[0]!), use(value.operands[1]!)];
  const copied = copiedOperand(value);
  if (copied !== undefined) return use(copied);
  switch (value.op) {
    case "add":
    case "sub":
    case "mul":
    case "udiv":
    case "urem":
      return context[value.op](...pair());
    case "shl":
    case "lshr": {
      const [operand, amount] = pair();
      if (amount.kind !== "constant" || amount.value < 0n || amount.value >= width) return undefined;
      return context[value.op === "shl" ? "mul" : "udiv"](
        operand,
        context.constant(1n << amount.value, width),
      );
    }
    case "ashr":
    case "sdiv":
    case "srem": {
      if (value.op === "ashr" && shiftAmount(value) === 0n) return use(value.operands[0]);
      const extension = value.op === "ashr" ? signExtensionInRegister(analysis, value) : undefined;
      const integer = extension === undefined ? signedDivision(analysis, value) : undefined;
      return extension ?? (integer && narrowed(analysis, value, integer));
    }
    case "and":
    case "or":
    case "xor":
      return translateBitwise(analysis, value);
    case "trunc":
      return context.truncate(use(value.operands[0]), width);
    case "sext":
    case "zext":
      return narrowed(
        analysis,
        value,
        analysis.use(value.operands[0], extensionReading(value), blockOf(value)),
      );
    case "ptrtoint":
      return context.resize(use(value.operands[0]), "unsigned", width);
    case "getelementptr": {
      const offset = byteOffset(analysis, value, "machine");
      return offset && context.add(use(value.operands[0]), offset);
    }
    case "select":
      return translateSelect(analysis, value, "machine");
    case "phi":
      return translatePhi(analysis, value, "machine");
    case "extractvalue": {
      const checked = checkedOperation(value, 0);
      return checked && context[checked.op](use(checked.operands[0]), use(checked.operands[1]));
    }
    case "call":
      return translateIntrinsic(analysis, value);
    default:
      return undefined;
  }
}

/** `zext nneg` is a sign extension too, and signed values are the ones that `nsw` explains. */
export function extensionReading({ op, flags }: Computed): Signedness {
  return op === "sext" || flags & Flag.nneg ? "signed" : "unsigned";
}

/** The value's bits, given the integer that they stand for. */
function narrowed(analysis: Analysis, value: Computed, integer: Expr): Expr {
  const width = widthOf(value);
  const isPlain = !contains(integer, ({ kind }) => kind === "udiv" || kind === "smax" || kind === "smin");
  if (isPlain) return analysis.context.truncate(integer, width);
  const facts = value.kind === "instruction" ? analysis.guards.within(value.block) : analysis.everywhere;
  return facts.narrow(integer, width);
}

/** `sdiv`, `srem` and `ashr` as unbounded integers, where they round down. */
export function signedDivision(analysis: Analysis, value: Computed): Expr | undefined {
  const { context } = analysis;
  const [dividend, operand] = value.operands.map((each) => analysis.use(each, "signed", blockOf(value))) as [
    Expr,
    Expr,
  ];
  const amount = shiftAmount(value);
  if (value.op === "ashr" && amount === undefined) return undefined;
  const divisor = value.op === "ashr" ? context.constant(1n << amount!, UNBOUNDED) : operand;
  if (divisor.kind !== "constant" || divisor.value <= 0n) return undefined;
  const quotient = context.udiv(dividend, divisor);
  const isWhole = context.mul(quotient, divisor) === dividend;
  if (!isWhole && !analysis.attempt(value, (prover) => prover.atLeast(dividend, 0n) || undefined))
    return undefined;
  return value.op === "srem" ? context.sub(dividend, context.mul(quotient, divisor)) : quotient;
}

function translateIntrinsic(analysis: Analysis, value: Computed): Expr | undefined {
  const { context } = analysis;
  const name = intrinsicOf(value);
  const argument = (index: number): Expr =>
    analysis.use(value.operands[index + 1]!, "machine", blockOf(value));
  if (name === undefined || !value.operands.every(isTracked)) return undefined;
  switch (name) {
    case "smax":
    case "smin":
    case "umax":
    case "umin":
      return context.extremum(name, argument(0), argument(1));
    case "abs":
      return context.extremum("smax", argument(0), context.negate(argument(0)));
    case "usub.sat":
      return context.sub(argument(0), context.extremum("umin", argument(0), argument(1)));
    case "uadd.sat":
      return context.add(context.extremum("umin", argument(0), context.not(argument(1))), argument(1));
    case "loop.decrement.reg":
      return context.sub(argument(0), argument(1));
    default:
      return undefined;
  }
}
