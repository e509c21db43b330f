import {
  type Block,
  type ConstantExpression,
  Flag,
  type Instruction,
  intrinsicName,
  isCall,
  type Value,
} from "@x/ir";
import { type Signedness, UNBOUNDED } from "../expression";

/** A value that is computed from operands. */
export type Computed = Instruction | ConstantExpression;

/** How a value is looked at: as its bits, or as the unbounded integer that they stand for. */
export type View = "machine" | Signedness;

/** `choices[view]`, without the slow lookup of a computed key. */
export function inView<T>(choices: Readonly<Record<View, T>>, view: View): T {
  return view === "machine" ? choices.machine : view === "signed" ? choices.signed : choices.unsigned;
}

export function isComputed(value: Value): value is Computed {
  return value.kind === "instruction" || value.kind === "expression";
}

/** Integers and pointers have expressions. */
export function isTracked({ type }: Value): boolean {
  return type.kind === "int" || type.kind === "pointer";
}

/** Precondition: the value is tracked. */
export function widthOf({ type }: Value): number {
  return (type as { bits: number }).bits;
}

export function intrinsicOf(value: Value): string | undefined {
  return value.kind === "instruction" && value.op === "call" ? intrinsicName(value) : undefined;
}

/** `llvm.sadd.with.overflow` and its relatives. */
export interface CheckedOperation {
  readonly op: "add" | "sub" | "mul";
  readonly signedness: Signedness;
  readonly operands: readonly [Value, Value];
}

/** The checked operation of which the value is member 0 (the result) or 1 (the overflow bit). */
export function checkedOperation(value: Value, member: 0 | 1): CheckedOperation | undefined {
  if (!isComputed(value) || value.op !== "extractvalue" || value.path[0] !== member) return undefined;
  const [call] = value.operands;
  const match = /^([su])(add|sub|mul)\.with\.overflow$/.exec(intrinsicOf(call) ?? "");
  if (match === null || !isComputed(call)) return undefined;
  const [, left, right] = call.operands as readonly Value[];
  const signedness = match[1] === "s" ? "signed" : "unsigned";
  return { op: match[2] as CheckedOperation["op"], signedness, operands: [left!, right!] };
}

/** Whether the operation is poison unless it is exact in the view. */
export function isExactIn({ flags }: Computed, view: View): boolean {
  return view === "machine" || (flags & (view === "signed" ? Flag.nsw : Flag.nuw)) !== 0;
}

const IDENTITY_INTRINSICS = new Set(["annotation", "ptr.annotation", "expect", "ssa.copy"]);

/** The operand that the value equals bit for bit. */
export function copiedOperand(value: Computed): Value | undefined {
  if (value.op === "bitcast")
    return value.operands[0].type.kind === value.type.kind ? value.operands[0] : undefined;
  if (!isCall(value)) return undefined;
  const index = IDENTITY_INTRINSICS.has(intrinsicOf(value) ?? "")
    ? 0
    : value.argumentAttributes.findIndex(({ returned }) => returned);
  const operand = index < 0 ? undefined : value.operands[index + 1];
  return operand?.type.text === value.type.text ? operand : undefined;
}

/** The amount of a shift by a constant that is less than the width. */
export function shiftAmount(value: Computed): bigint | undefined {
  const amount = value.operands[1];
  return amount?.kind === "int" && amount.value >= 0n && amount.value < widthOf(value)
    ? amount.value
    : undefined;
}

/** The width of the value's expressions in a view. */
export function widthIn(value: Value, view: View): number {
  return view === "machine" ? widthOf(value) : UNBOUNDED;
}

/** Where an instruction is. */
export function blockOf(value: Value): Block | undefined {
  return value.kind === "instruction" ? value.block : undefined;
}
