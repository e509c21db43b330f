import { isFree } from "@x/effects";
import {
  type Block,
  type FloatCompare,
  type Instruction,
  type InstructionOf,
  type IntCompare,
  incomingValue,
  type Phi,
  phisOf,
  type Value,
} from "@x/ir";
import { type FunctionFacts, mayWrite } from "./function-facts";
import { isSameValue } from "./same-value";

/** `r = x > r ? x : r` in any of its spellings. */
export interface Extreme {
  readonly operator: "min" | "max";
  readonly isUnsigned: boolean;
  /** The `select` or phi that holds the winner, or the store that runs only if `x` wins. */
  readonly result: Instruction;
  /** Given if other variables are assigned when `x` wins, as the place of a maximum is. */
  readonly companions?: Companions;
}

/** The phis at the join after a comparison that take a new value if the rival wins. */
export interface Companions {
  readonly phis: readonly InstructionOf<Phi>[];
  /** The block from which they then take it. */
  readonly winner: Block;
  /** Of equal rivals. */
  readonly keeps: "first" | "last";
}

/** The value before conversions that keep its order, and which integer extension was among them. */
function unconverted(value: Value): { value: Value; extension: string | undefined } {
  if (value.kind === "instruction" && (value.op === "fpext" || value.op === "fptrunc"))
    return unconverted(value.operands[0]);
  const isExtension = value.kind === "instruction" && (value.op === "sext" || value.op === "zext");
  return isExtension ? { value: value.operands[0]!, extension: value.op } : { value, extension: undefined };
}

/** The two ways out of a branch, if they meet again at once. An arm is undefined where the branch jumps straight there. */
export function diamondAfter(block: Block): { arms: (Block | undefined)[]; join: Block } | undefined {
  const isArm = (next: Block): boolean => next.predecessors.length === 1 && next.successors.length === 1;
  const arms = block.successors.map((next) => (isArm(next) ? next : undefined));
  const [first, second] = block.successors.map((next, index) => arms[index]?.successors[0] ?? next);
  return first === second && first !== undefined ? { arms, join: first } : undefined;
}

/** Whether the arms only compute and load. A thread's own running value lets more rivals win than the shared one does. */
export function hasOnlyTotalArms(facts: FunctionFacts, arms: readonly (Block | undefined)[]): boolean {
  const isTotal = (each: Instruction): boolean =>
    each.op === "load"
      ? !each.volatile
      : isFree(facts.effects.effectOf(each)) && !/^[su](div|rem)$/.test(each.op);
  return arms.every((arm) => arm?.instructions.every(isTotal) ?? true);
}

/** Which of equal rivals wins. Undefined if a NaN would. */
export function tiesOf(
  compare: InstructionOf<IntCompare | FloatCompare>,
  winsIfTrue: boolean,
): Companions["keeps"] | undefined {
  if (compare.op === "fcmp" && !winsIfTrue) return undefined;
  return compare.predicate.endsWith("t") === winsIfTrue ? "first" : "last";
}

/** Recognises a comparison whose only purpose is to keep the smaller or larger of a running value and another. */
export function matchExtreme(
  facts: FunctionFacts,
  compare: Instruction,
  isRunning: (value: Value) => boolean,
): Extreme | undefined {
  if (compare.op !== "icmp" && compare.op !== "fcmp") return undefined;
  const order = /^[suo](g|l)[te]$/.exec(compare.predicate)?.[1];
  const side = compare.operands.findIndex(isRunning);
  const [user, ...others] = facts.prepared.users(compare);
  if (
    order === undefined ||
    user === undefined ||
    others.length > 0 ||
    isRunning(compare.operands[1 - side]!)
  )
    return undefined;
  const running = unconverted(compare.operands[side]!);
  const rival = compare.operands[1 - side]!;
  const narrow = unconverted(rival);
  // A rival that is wider than the running value would be truncated, which loses the order.
  if (
    running.extension !== undefined &&
    (narrow.extension !== running.extension || narrow.value.type.text !== running.value.type.text)
  )
    return undefined;
  // A rival that is rounded for the comparison, but kept in full, can lose to a smaller one.
  const widened = (value: Value): Value =>
    value.kind === "instruction" && value.op === "fpext" ? widened(value.operands[0]) : value;
  const isRounded = rival.type.kind === "float" && widened(rival) !== narrow.value;
  if (rival.type.size < running.value.type.size) return undefined;
  const isRival = (value: Value): boolean =>
    isSameValue(facts, widened(value), widened(rival)) ||
    (!isRounded &&
      narrow.extension === running.extension &&
      value.type.kind === rival.type.kind &&
      unconverted(value).extension === undefined &&
      isSameValue(facts, unconverted(value).value, narrow.value));
  const isKept = (value: Value): boolean =>
    isRunning(value) && isSameValue(facts, unconverted(value).value, running.value);

  const found = (result: Instruction, rivalWinsIfTrue: boolean): Extreme => ({
    operator: ((order === "g") === (side === 0)) === rivalWinsIfTrue ? "min" : "max",
    isUnsigned: compare.op === "icmp" && (compare.predicate.startsWith("u") || running.extension === "zext"),
    result,
  });
  const between = (result: Instruction, [ifTrue, ifFalse]: readonly Value[]): Extreme | undefined =>
    isRival(ifTrue!) && isKept(ifFalse!)
      ? found(result, true)
      : isKept(ifTrue!) && isRival(ifFalse!)
        ? found(result, false)
        : undefined;

  if (user.op === "select")
    return user.operands[0] === compare ? between(user, user.operands.slice(1)) : undefined;
  const diamond = user.op === "br" ? diamondAfter(user.block) : undefined;
  if (diamond === undefined) return undefined;
  const sources = diamond.arms.map((arm) => arm ?? user.block);
  const chosen = phisOf(diamond.join).filter(
    (phi) => incomingValue(phi, sources[0]!) !== incomingValue(phi, sources[1]!),
  );
  const writes = diamond.arms
    .flatMap((arm) => (arm === undefined ? [] : facts.effectsIn(arm)))
    .filter(([, effect]) => mayWrite(effect));
  if (chosen.length > 1 && writes.length === 0 && hasOnlyTotalArms(facts, diamond.arms)) {
    const takes = (phi: InstructionOf<Phi>, side: number): Value => incomingValue(phi, sources[side]!);
    const key = chosen.find((phi) => between(phi, [takes(phi, 0), takes(phi, 1)]) !== undefined);
    if (key === undefined || key.type.text !== rival.type.text) return undefined;
    if (!key.operands.every((operand, index) => sources.includes(key.incoming[index]!) || isRunning(operand)))
      return undefined;
    const side = isKept(takes(key, 1)) ? 0 : 1;
    const keeps = tiesOf(compare, side === 0);
    const companions = keeps && { phis: chosen.filter((phi) => phi !== key), winner: sources[side]!, keeps };
    return companions && { ...found(key, side === 0), companions };
  }
  if (chosen.length + writes.length !== 1) return undefined;
  if (chosen[0] !== undefined) {
    const others = chosen[0].operands.filter((_, index) => !sources.includes(chosen[0]!.incoming[index]!));
    return others.every(isRunning)
      ? between(
          chosen[0],
          sources.map((source) => incomingValue(chosen[0]!, source)),
        )
      : undefined;
  }
  const [store] = writes[0]!;
  return store.op === "store" && isRival(store.operands[1])
    ? found(store, store.block === diamond.arms[0])
    : undefined;
}
