import { isFree } from "@x/effects";
import { type Block, type Instruction, intrinsicName, phisOf, type Value } from "@x/ir";
import type { Chain } from "./chain";
import type { FunctionFacts } from "./function-facts";
import { isSameValue } from "./same-value";

/** On 0 and 1, `&&` is `&` and `||` is `|`. */
type Connective = "&" | "|";

/** Operations that are defined on all operands. Where one overflows, its result goes unused. */
const TOTAL =
  /^(icmp|fcmp|and|or|xor|add|sub|mul|f(add|sub|mul|div|neg|pext)|[sz]ext|trunc|select|phi|br|getelementptr)$/;

/** The longest right operand of a `&&` or `||`, and the most values in a chain. */
const MAX_BLOCKS = 16;
const MAX_VALUES = 256;

function bitsOf({ type }: Value): number {
  return type.kind === "int" ? type.bits : 0;
}

function isZero(value: Value | undefined): boolean {
  return value?.kind === "int" && value.value === 0n;
}

/** Whether a value is always 0 or 1. */
function isTruth(facts: FunctionFacts, root: Value): boolean {
  const sources = new Set([root]);
  for (const value of sources) {
    if (bitsOf(value) === 1 || (value.kind === "int" && (value.value === 0n || value.value === 1n))) continue;
    if (value.kind !== "instruction" || sources.size > MAX_VALUES) return false;
    if (value.op === "load" && isBoolean(facts, value)) continue;
    if (!/^(zext|and|or|phi|select)$/.test(value.op)) return false;
    for (const operand of value.operands) sources.add(operand);
  }
  return true;
}

/** clang keeps a `bool` in a byte, and cuts it to one bit as soon as it is loaded. */
function isBoolean({ prepared }: FunctionFacts, load: Instruction): boolean {
  const isCut = (user: Instruction): boolean => user.op === "trunc" && bitsOf(user) === 1;
  return bitsOf(load) === 8 && prepared.users(load).every(isCut);
}

/** The connective that a constant decides on its own. */
function absorbedBy(value: Value): Connective | undefined {
  if (value.kind !== "int") return undefined;
  return value.value === 0n ? "&" : value.value === 1n || bitsOf(value) === 1 ? "|" : undefined;
}

/** Whether `r | x` is used only for whether it is zero, so that `x` may be any integer. */
function isOnlyTested({ prepared }: FunctionFacts, value: Instruction): boolean {
  return prepared.users(value).every(isTest);
}

function isTest(user: Instruction): boolean {
  return user.op === "icmp" && user.predicate === "ne" && isZero(user.operands[1]);
}

/**
 * Whether an instruction may run in iterations in which the source skips it, provided that the memory it reads is there.
 * A thread's copy of `r` starts undecided, so it evaluates the right side of `r && x` even after an earlier iteration has decided `r`.
 */
function canSpeculate(facts: FunctionFacts, instruction: Instruction): boolean {
  if (instruction.op === "load") return !instruction.volatile;
  return (
    TOTAL.test(instruction.op) ||
    (intrinsicName(instruction) !== undefined && isFree(facts.effects.effectOf(instruction)))
  );
}

/** Whether the iteration has loaded the same address before the branch. */
function isLoadedBefore(facts: FunctionFacts, instruction: Instruction, branch: Instruction): boolean {
  const { dominators, loops } = facts.prepared;
  const loop = loops.loopOf(branch.block);
  const isTwin = (other: Instruction): boolean =>
    other.op === "load" &&
    other.type === instruction.type &&
    isSameValue(facts, other.operands[0], instruction.operands[0]!);
  for (let at: Block | undefined = branch.block; at && loop?.contains(at); at = dominators.parent(at))
    if (at.instructions.some(isTwin)) return true;
  return false;
}

/** The phi of `r && x` or `r || x`, given the branch on `r`. */
function shortCircuit(
  facts: FunctionFacts,
  branch: Instruction,
): { result: Instruction; connective: Connective; right: ReadonlySet<Block> } | undefined {
  const { block } = branch;
  for (const [side, target] of block.successors.entries()) {
    // `r ? 1 : x` and `r ? x : 0` skip by way of an empty arm.
    const isArm =
      target.instructions.length === 1 && target.predecessors.length === 1 && target.successors.length === 1;
    const join = isArm ? target.successors[0]! : target;
    const [result, ...others] = phisOf(join);
    const connective = side === 0 ? "|" : "&";
    const skipping = result?.operands[result.incoming.indexOf(isArm ? target : block)];
    if (!result || !skipping || others.length > 0 || absorbedBy(skipping) !== connective) continue;
    const right = new Set([block.successors[1 - side]!]);
    for (const { successors } of right)
      for (const next of right.size > MAX_BLOCKS ? [] : successors) if (next !== join) right.add(next);
    const isPure = (each: Block): boolean =>
      facts.prepared.loops.loopOf(each) === facts.prepared.loops.loopOf(block) &&
      each.predecessors.every((from) => from === block || right.has(from)) &&
      each.instructions.every((instruction) => canSpeculate(facts, instruction));
    if (right.size <= MAX_BLOCKS && !right.has(block) && [...right].every(isPure))
      return { result, connective, right };
  }
  return undefined;
}

/**
 * Follows a running value `r` that is always 0 or 1. Succeeds if every value that it flows into is `r && x`, or every
 * one is `r || x`, for some `x` that doesn't depend on it. `if (c) r = 1` is such an `||`.
 * @param isExit Users at which to stop.
 */
export function followTruth(
  facts: FunctionFacts,
  starts: readonly Instruction[],
  isExit: (user: Instruction) => boolean,
): Chain | undefined {
  const values = new Set<Value>(starts);
  const exits = new Set<Instruction>();
  const connectives = new Set<Connective | undefined>();
  /** For the phi of a short circuit, the blocks that it may take any truth value from. */
  const guarded = new Map<Value, ReadonlySet<Block>>();
  const speculated: Instruction[] = [];
  for (const value of values as Set<Instruction>) {
    for (const user of facts.prepared.users(value)) {
      if (isExit(user)) exits.add(user);
      else if (user.op === "br") {
        const found = shortCircuit(facts, user);
        if (found === undefined || isExit(found.result)) return undefined;
        connectives.add(found.connective);
        guarded.set(found.result, new Set([...(guarded.get(found.result) ?? []), ...found.right]));
        values.add(found.result);
        const loads = [...found.right].flatMap(({ instructions }) =>
          instructions.filter(({ op }) => op === "load"),
        );
        speculated.push(...loads.filter((load) => !isLoadedBefore(facts, load, user)));
      } else if (isTest(user) || /^([sz]ext|trunc|and|or|phi|select)$/.test(user.op)) values.add(user);
      else return undefined;
    }
    if (values.size > MAX_VALUES) return undefined;
  }

  for (const step of values as Set<Instruction>) {
    if (starts.includes(step)) continue;
    const { op, operands } = step;
    const others = operands.filter((operand) => !values.has(operand));
    if (op === "sext" && bitsOf(operands[0]) === 1) return undefined;
    if (op === "and" || op === "or") {
      if (!others.every((other) => isTruth(facts, other) || (op === "or" && isOnlyTested(facts, step))))
        return undefined;
      connectives.add(op === "and" ? "&" : "|");
    } else if (op === "select" && values.has(operands[0])) {
      // `r ? x : 0` and `r ? 1 : x`.
      const connective = isZero(operands[2]) ? "&" : absorbedBy(operands[1]) === "|" ? "|" : undefined;
      connectives.add(others.every((other) => isTruth(facts, other)) ? connective : undefined);
    } else if (op === "phi" || op === "select") {
      for (const [index, operand] of operands.entries()) {
        const isUnrestricted = op === "select" ? index === 0 : guarded.get(step)?.has(step.incoming[index]!);
        if (values.has(operand)) continue;
        if (!isUnrestricted) connectives.add(absorbedBy(operand));
        else if (!isTruth(facts, operand)) return undefined;
      }
    }
  }
  const [operator, ...rest] = connectives;
  if (operator === undefined || rest.length > 0 || !starts.every((start) => startsAsTruth(facts, start)))
    return undefined;
  const { type } = starts[0]!;
  const update = {
    operator,
    type: `${type.text} ${operator} truth`,
    bytes: Number(type.size),
    reorders: false,
  };
  return { update, values, exits: [...exits], speculated };
}

/** Combining the copies would turn any other first value into 0 or 1, even if no iteration changes it. */
function startsAsTruth(facts: FunctionFacts, start: Instruction): boolean {
  if (start.op !== "phi") return isTruth(facts, start);
  const declared = facts.prepared.localOf(start)?.type;
  const loop = facts.prepared.loops.loopOf(start.block)!;
  return (
    (declared?.kind === "integer" && declared.boolean) ||
    start.operands.every((operand, index) => loop.contains(start.incoming[index]!) || isTruth(facts, operand))
  );
}
