import type { FloatCompare, Instruction, InstructionOf, IntCompare, Value } from "@x/ir";

/** What a witness needs of a value: these bits, or to be a constant or an address that passes this test. */
export type Goal = bigint | ((constant: Value) => boolean);

/** No constant will do: the inputs must be able to give any value. */
export const ANY: Goal = () => false;

/** Whether a constant, or the address of an object, is as needed. */
export function meets(constant: Value, goal: Goal): boolean {
  if (typeof goal !== "bigint") return goal(constant);
  return constant.kind === "int" && BigInt.asUintN(constant.type.bits, constant.value - goal) === 0n;
}

/** Whether a predicate holds of a left side that is less than (−1), equal to (0) or greater than (1) the right. */
function holds(predicate: string, order: number): boolean {
  return (order < 0 ? /(l.|ne|rd)$/ : order > 0 ? /(g.|ne|rd)$/ : /(eq|[lg]e|rd)$/).test(predicate);
}

/** For a comparison with a constant: the other operand, and goals of which any one gives that truth. */
export function comparand(
  { operands, predicate }: InstructionOf<IntCompare | FloatCompare>,
  truth: boolean,
): { operand: Value; goals: Goal[] } | undefined {
  const side = operands.findIndex(({ kind }) => kind === "int" || kind === "float");
  const [limit, operand] = [operands[side], operands[1 - side]!];
  const isRight = (order: number): boolean => holds(predicate, side === 1 ? order : -order) === truth;
  if (limit?.kind === "int")
    return { operand, goals: [0, 1, -1].filter(isRight).map((order) => limit.value + BigInt(order)) };
  if (limit?.kind !== "float") return undefined;
  const isOnRightSide = (constant: Value): boolean =>
    constant.kind === "float" &&
    !Number.isNaN(constant.value - limit.value) &&
    isRight(constant.value - limit.value);
  return { operand, goals: [isOnRightSide] };
}

/** For a conversion, or an operation with a constant: a goal for its operand that gives the result, if one is found. */
export function preimage(value: Instruction, goal: Goal): { operand: Value; goal: Goal } | undefined {
  const { op, type } = value;
  const [left, right] = value.operands as Value[];
  if (op === "fpext" || op === "fptrunc" || op === "trunc" || (op === "bitcast" && type.kind === "pointer"))
    return { operand: left!, goal };
  if (typeof goal !== "bigint" || type.kind !== "int" || left?.type.kind !== "int") return undefined;
  const [signed, unsigned] = [BigInt.asIntN(type.bits, goal), BigInt.asUintN(type.bits, goal)];
  if (op === "zext") return unsigned >> BigInt(left.type.bits) === 0n ? { operand: left, goal } : undefined;
  if (op === "sext")
    return BigInt.asIntN(left.type.bits, goal) === signed ? { operand: left, goal } : undefined;
  const constant = right?.kind === "int" ? right : /^(add|mul|and|or|xor)$/.test(op) ? left : undefined;
  const source =
    constant?.kind === "int" ? solve(op, constant.value, signed, unsigned, type.bits) : undefined;
  return source === undefined ? undefined : { operand: constant === right ? left : right!, goal: source };
}

/** An x for which `x op constant` is the result, which is given in both readings. */
function solve(
  op: string,
  constant: bigint,
  signed: bigint,
  unsigned: bigint,
  bits: number,
): bigint | undefined {
  const isShift = op === "shl" || op === "ashr" || op === "lshr";
  const factor = isShift ? 1n << BigInt.asUintN(7, constant) : constant;
  switch (op) {
    case "add":
      return signed - constant;
    case "sub":
      return signed + constant;
    case "xor":
      return signed ^ constant;
    case "and":
      return (signed & constant) === signed ? signed : undefined;
    case "or":
      return (signed | constant) === signed ? signed & ~constant : undefined;
    case "mul":
    case "shl":
      return factor !== 0n && signed % factor === 0n ? signed / factor : undefined;
    case "sdiv":
    case "ashr":
      return BigInt.asIntN(bits, signed * factor) === signed * factor ? signed * factor : undefined;
    case "udiv":
    case "lshr":
      return BigInt.asUintN(bits, unsigned * factor) === unsigned * factor ? unsigned * factor : undefined;
    case "srem":
      return signed * signed < constant * constant ? signed : undefined;
    case "urem":
      return unsigned < BigInt.asUintN(bits, constant) ? unsigned : undefined;
    default:
      return undefined;
  }
}
