import { ceilDiv, floorDiv, typeRange } from "@x/base";
import { type Block, Flag, type InstructionOf, incomingValue, type Phi, terminator, type Value } from "@x/ir";
import { reading } from "../expression";
import type { Range } from "../reason/interval";
import { NEGATED, type Predicate } from "../reason/predicate";
import type { AnalysedBody } from "./analysis";
import {
  type CheckedOperation,
  checkedOperation,
  copiedOperand,
  isComputed,
  isTracked,
  widthOf,
} from "./operations";

export interface Test {
  readonly kind: "test";
  readonly predicate: Predicate;
  readonly left: Value;
  readonly right: Value;
  /** Both readings of the operands give the same answer. */
  readonly sameSign: boolean;
}

/** Parts are looked at in order, and one may be poison if an earlier one decides. An empty `all` is true. */
export type Condition = Test | { readonly kind: "all" | "any"; readonly parts: readonly Condition[] };

/** Values looked into for one condition. */
const MAX_PARTS = 64;

function junction(kind: "all" | "any", given: readonly Condition[]): Condition {
  const parts = [...new Set(given.flatMap((part) => (part.kind === kind ? part.parts : part)))];
  return (
    parts.find((part) => part.kind !== "test" && part.parts.length === 0) ??
    (parts.length === 1 ? parts[0]! : { kind, parts })
  );
}

function fixed(holds: boolean): Condition {
  return { kind: holds ? "all" : "any", parts: [] };
}

function against(predicate: Predicate, left: Value, constant: bigint): Test {
  const right = { kind: "int", type: left.type, value: reading(constant, widthOf(left), "signed") } as Value;
  return { kind: "test", predicate, left, right, sameSign: false };
}

/** When control passes from the block to one of the chosen successors. Undefined if that can't be said. */
export function branchCondition(
  code: AnalysedBody,
  block: Block,
  isChosen: (successor: Block) => boolean,
): Condition | undefined {
  const branch = terminator(block);
  const [byDefault, ...chosen] = block.successors.map(isChosen);
  if (branch.op !== "br" && branch.op !== "switch") return undefined;
  if (chosen.every((each) => each === byDefault)) return fixed(byDefault!);
  if (branch.op === "br") return conditionOf(code, branch.operands[0]!, byDefault!);
  const cases = branch.cases.filter((_, index) => chosen[index] !== byDefault);
  if (cases.length > MAX_PARTS) return undefined;
  return junction(
    byDefault ? "all" : "any",
    cases.map((value) => against(byDefault ? "ne" : "eq", branch.operands[0], value)),
  );
}

/** When an `i1` has the given truth. */
export function conditionOf(code: AnalysedBody, root: Value, truth: boolean): Condition {
  const known = [new Map<Value, Condition>(), new Map<Value, Condition>()];
  let visited = 0;
  const read = (value: Value, holds: boolean): Condition => {
    if (value.kind === "int") return fixed((value.value !== 0n) === holds);
    const cache = known[Number(holds)]!;
    if (!cache.has(value)) {
      const inner = visited++ < MAX_PARTS ? lookInto(code, value, holds, read) : undefined;
      const isSmall = inner !== undefined && sizeOf(inner) <= MAX_PARTS;
      cache.set(value, isSmall ? inner : against(holds ? "ne" : "eq", value, 0n));
    }
    return cache.get(value)!;
  };
  return read(root, truth);
}

function sizeOf(condition: Condition): number {
  return condition.kind === "test" ? 1 : condition.parts.reduce((size, part) => size + sizeOf(part), 1);
}

type Read = (value: Value, holds: boolean) => Condition;

function lookInto(code: AnalysedBody, value: Value, holds: boolean, read: Read): Condition | undefined {
  if (!isComputed(value)) return undefined;
  const copied = copiedOperand(value);
  if (copied !== undefined) return read(copied, holds);
  switch (value.op) {
    case "icmp": {
      const [left, right] = value.operands;
      if (!isTracked(left)) return undefined;
      const predicate = holds ? value.predicate : NEGATED[value.predicate];
      const truth = right.kind === "int" && right.value === 0n ? booleanIn(left) : undefined;
      if (truth !== undefined && (predicate === "ne" || predicate === "eq"))
        return read(truth, predicate === "ne");
      return { kind: "test", predicate, left, right, sameSign: (value.flags & Flag.samesign) !== 0 };
    }
    case "and":
    case "or":
      return junction(
        (value.op === "and") === holds ? "all" : "any",
        value.operands.map((operand) => read(operand, holds)),
      );
    case "xor":
      return value.operands[1].kind === "int"
        ? read(value.operands[0], holds === (value.operands[1].value === 0n))
        : undefined;
    case "select":
      return choice(value.operands[0], read(value.operands[1], holds), read(value.operands[2], holds), read);
    case "phi":
      return shortCircuit(code, value, holds, read);
    case "extractvalue": {
      const checked = checkedOperation(value, 1);
      return checked && overflow(checked, holds);
    }
    default:
      return undefined;
  }
}

/** The `i1` that the value is an extension of, as in C's `__builtin_expect(a < b, 1)`. */
function booleanIn(value: Value): Value | undefined {
  let inner = value;
  while (isComputed(inner) && widthOf(inner) > 1) {
    const next = inner.op === "zext" || inner.op === "sext" ? inner.operands[0] : copiedOperand(inner);
    if (next === undefined) return undefined;
    inner = next;
  }
  return widthOf(inner) === 1 ? inner : undefined;
}

/** `test ? yes : no`, if one of the two is fixed. */
function choice(test: Value, yes: Condition, no: Condition, read: Read): Condition | undefined {
  if (no.kind !== "test" && no.parts.length === 0) {
    return no.kind === "any"
      ? junction("all", [read(test, true), yes])
      : junction("any", [read(test, false), yes]);
  }
  if (yes.kind === "test" || yes.parts.length > 0) return undefined;
  return yes.kind === "any"
    ? junction("all", [read(test, false), no])
    : junction("any", [read(test, true), no]);
}

/** `a && b` before optimisation: a phi at the end of a tree of branches. */
function shortCircuit(
  code: AnalysedBody,
  phi: InstructionOf<Phi>,
  holds: boolean,
  read: Read,
): Condition | undefined {
  const { dominators, loops } = code;
  const merge = phi.block;
  const loop = loops.loopOf(merge);
  const below = (block: Block, depth: number): Condition | undefined => {
    const branch = terminator(block);
    if (branch.op !== "br" || loops.loopOf(block) !== loop || depth > MAX_PARTS) return undefined;
    const sides = block.successors.map((side) => {
      if (side === merge) return read(incomingValue(phi, block), holds);
      return side.predecessors.length === 1 ? below(side, depth + 1) : undefined;
    });
    const [yes, no] = sides;
    return branch.operands.length === 0 ? yes : yes && no && choice(branch.operands[0], yes, no, read);
  };
  const fork = dominators.parent(merge);
  return fork === undefined || loop?.header === merge ? undefined : below(fork, 0);
}

/** With a constant on the right, no overflow means that the left operand is in a range. */
function overflow(
  { op, signedness, operands: [left, right] }: CheckedOperation,
  holds: boolean,
): Condition | undefined {
  if (right.kind !== "int") return undefined;
  const type = typeRange(widthOf(left), signedness);
  const by = reading(right.value, widthOf(left), signedness);
  let safe: Range = type;
  if (op !== "mul")
    safe = { min: type.min + (op === "add" ? -by : by), max: type.max + (op === "add" ? -by : by) };
  else if (by > 0n) safe = { min: ceilDiv(type.min, by), max: floorDiv(type.max, by) };
  else if (by < 0n) safe = { min: ceilDiv(type.max, by), max: floorDiv(type.min, by) };
  const order = signedness === "signed" ? "s" : "u";
  const parts: Condition[] = [];
  if (safe.min > type.min) parts.push(against(`${order}${holds ? "lt" : "ge"}`, left, safe.min));
  if (safe.max < type.max) parts.push(against(`${order}${holds ? "gt" : "le"}`, left, safe.max));
  return junction(holds ? "any" : "all", parts);
}
