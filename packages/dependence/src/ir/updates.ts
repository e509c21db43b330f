import { isFree } from "@x/effects";
import {
  calledFunction,
  type Instruction,
  type InstructionOf,
  intrinsicName,
  type Store,
  type Value,
} from "@x/ir";
import type { ReductionOperator, Update } from "../nest";
import type { Chain } from "./chain";
import { type Extreme, matchExtreme } from "./extremes";
import { type FunctionFacts, mayWrite } from "./function-facts";
import { isSameValue } from "./same-value";
import { followTruth } from "./truths";

const OPERATORS: Readonly<Record<string, ReductionOperator>> = {
  add: "+",
  fadd: "+",
  sub: "+",
  fsub: "+",
  mul: "*",
  fmul: "*",
  and: "&",
  or: "|",
  xor: "^",
};
const CONVERSIONS: ReadonlySet<string> = new Set(["sext", "zext", "trunc", "fpext", "fptrunc"]);

/** The operator by which an instruction combines a running value, its operand at `index`, with something else. */
function operatorOf(
  facts: FunctionFacts,
  user: Instruction,
  index: number,
): { operator: ReductionOperator; isUnsigned?: boolean } | undefined {
  if (user.op !== "call") {
    const operator = OPERATORS[user.op];
    return operator === undefined || (user.op.endsWith("sub") && index !== 0) ? undefined : { operator };
  }
  const callee = calledFunction(user);
  const name =
    intrinsicName(user) ??
    (callee?.defined === false && isFree(facts.effects.effectOf(user)) ? callee.name : "");
  if (/^(fmuladd|fma[fl]?)$/.test(name)) return index === 3 ? { operator: "+" } : undefined;
  const extreme = /^(?:([su])(min|max)|(min|max)num|f(min|max)[fl]?)$/.exec(name);
  return extreme === null
    ? undefined
    : { operator: (extreme[2] ?? extreme[3] ?? extreme[4]) as "min" | "max", isUnsigned: extreme[1] === "u" };
}

/**
 * Follows a running value forwards. Succeeds if all that happens to it is one associative and commutative operation,
 * applied any number of times on any path.
 * @param isExit Users at which to stop.
 * @param isLenient Whether the caller deals with {@link Chain.speculated} and {@link Chain.selection}.
 */
export function followChain(
  facts: FunctionFacts,
  starts: readonly Instruction[],
  isExit: (user: Instruction) => boolean,
  isLenient = false,
): Chain | undefined {
  const { kind } = starts[0]!.type;
  if (kind !== "int" && kind !== "float") return undefined;
  const chain =
    followArithmetic(facts, starts, isExit) ??
    (kind === "int" ? followTruth(facts, starts, isExit) : undefined);
  return isLenient || (chain?.selection === undefined && !chain?.speculated?.length) ? chain : undefined;
}

function followArithmetic(
  facts: FunctionFacts,
  starts: readonly Instruction[],
  isExit: (user: Instruction) => boolean,
): Chain | undefined {
  const { type } = starts[0]!;
  const values = new Set<Value>(starts);
  const exits = new Set<Instruction>();
  const steps = new Set<Instruction>();
  for (const value of values as Set<Instruction>) {
    for (const user of facts.prepared.users(value)) {
      const isEnd = isExit(user);
      (isEnd ? exits : steps).add(user);
      if (isEnd || user.op === "icmp" || user.op === "fcmp") continue;
      // Most values that are followed are subscripts.
      if (user.op === "getelementptr") return undefined;
      values.add(user);
    }
    if (values.size > 4096) return undefined;
  }

  const isRunning = (value: Value): boolean => values.has(value);
  const kinds = new Map<string, ReductionOperator>();
  const winners = new Set<Instruction>();
  let selection: Extreme | undefined;
  for (const compare of [...steps].filter(({ op }) => op === "icmp" || op === "fcmp")) {
    const extreme = matchExtreme(facts, compare, isRunning);
    if (extreme === undefined) return undefined;
    if (extreme.companions !== undefined) selection = extreme;
    kinds.set(`${extreme.operator} ${extreme.isUnsigned}`, extreme.operator);
    (extreme.result.op === "store" ? exits : winners).add(extreme.result);
    steps.delete(compare);
  }
  const isConverted = [...steps].some(({ op }) => op === "trunc");
  for (const step of steps) {
    if (winners.has(step)) continue;
    const running = step.operands.flatMap((operand, index) => (isRunning(operand) ? [index] : []));
    if (step.op === "phi" || step.op === "select") {
      if (running.join() !== (step.op === "select" ? "1,2" : [...step.operands.keys()].join()))
        return undefined;
    } else if (CONVERSIONS.has(step.op)) {
      if (!("bits" in step.type) || !("bits" in type) || step.type.bits < type.bits) return undefined;
    } else {
      const found = running.length === 1 ? operatorOf(facts, step, running[0]!) : undefined;
      if (found === undefined || (isConverted && ["min", "max"].includes(found.operator))) return undefined;
      kinds.set(`${found.operator} ${found.isUnsigned ?? false}`, found.operator);
    }
  }
  const isPlain = (step: Instruction): boolean =>
    step.op === "phi" && (step === selection!.result || !winners.has(step));
  if (kinds.size !== 1 || (selection !== undefined && ![...steps].every(isPlain))) return undefined;
  const [[kind, operator]] = [...kinds] as [[string, ReductionOperator]];
  return {
    update: {
      operator,
      type: `${type.text} ${kind}`,
      bytes: Number(type.size),
      isUnsigned: kind.endsWith("true"),
      reorders: type.kind === "float",
    },
    values,
    exits: [...exits],
    selection,
  };
}

/** Finds the loads and stores that form `x = x ⊕ y`, among instructions in the order in which they run. */
export function findUpdates(
  facts: FunctionFacts,
  instructions: readonly Instruction[],
): Map<Instruction, Update> {
  const updates = new Map<Instruction, Update>();
  const { loops } = facts.prepared;
  let loads: Instruction[] = [];
  const tryStore = (store: InstructionOf<Store>): void => {
    const [pointer, stored] = store.operands;
    const starts = loads.filter(
      (load) =>
        load.type.text === stored.type.text &&
        loops.loopOf(load.block) === loops.loopOf(store.block) &&
        isSameValue(facts, load.operands[0]!, pointer),
    );
    const isExit = (user: Instruction): boolean =>
      user.op === "store" ||
      loops.loopOf(store.block)?.contains(user.block) === false ||
      (user.op === "phi" && loops.loopOf(store.block)?.header === user.block);
    const chain = starts.length === 0 ? undefined : followChain(facts, starts, isExit);
    if (
      chain === undefined ||
      chain.exits.length !== 1 ||
      chain.exits[0] !== store ||
      chain.values.has(pointer)
    )
      return;
    for (const instruction of [...starts, store]) updates.set(instruction, chain.update);
  };
  for (const instruction of instructions) {
    if (instruction.op === "load") loads.push(instruction);
    if (instruction.op === "store") tryStore(instruction);
    if (mayWrite(facts.effects.effectOf(instruction))) loads = [];
  }
  return updates;
}
