import { type Block, type Instruction, incomingValue, phisOf, type Value } from "@x/ir";
import { type FunctionFacts, mayWrite } from "./function-facts";
import { isSameValue } from "./same-value";

/** `r = x > r ? x : r` in any of its spellings. */
export interface Extreme {
  readonly operator: "min" | "max";
  readonly isUnsigned: boolean;
  /** The `select` or phi that holds the winner, or the store that runs only if `x` wins. */
  readonly result: Instruction;
}

/** The value before conversions that keep its order, and which integer extension was among them. */
function unconverted(value: Value): { value: Value; extension: string | undefined } {
  if (value.kind === "instruction" && (value.op === "fpext" || value.op === "fptrunc"))
    return unconverted(value.operands[0]);
  const isExtension = value.kind === "instruction" && (value.op === "sext" || value.op === "zext");
  return isExtension ? { value: value.operands[0]!, extension: value.op } : { value, extension: undefined };
}

/** The two ways out of a branch, if they meet again at once. An arm is undefined where the branch jumps straight there. */
function diamondAfter(block: Block): { arms: (Block | undefined)[]; join: Block } | undefined {
  const isArm = (next: Block): boolean => next.predecessors.length === 1 && next.successors.length === 1;
  const arms = block.successors.map((next) => (isArm(next) ? next : undefined));
  const [first, second] = block.successors.map((next, index) => arms[index]?.successors[0] ?? next);
  return first === second && first !== undefined ? { arms, join: first } : undefined;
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
