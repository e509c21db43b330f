// A reduction gives the serial result if the loop only folds values into the variable, by the clause's own operator.

import { followChain } from "@x/dependence/ir";
import {
  type Instruction,
  type InstructionOf,
  incomingValue,
  intrinsicName,
  lifetimeMarker,
  type Phi,
  type Value,
} from "@x/ir";
import type { Copy } from "../lower/constructs";
import type { Site, Team } from "../model/team";
import type { Finding } from "../result";
import { type CopyFlow, clauseFinding, withClause } from "./flow";

const BUILT_IN = /^(\+|\*|&|\||\^|&&|\|\||min|max)$/;

/** On 0 and 1, each of these is the bitwise operator. */
const ON_TRUTH_VALUES: Readonly<Record<string, string>> = {
  "||": "|",
  max: "|",
  "&&": "&",
  min: "&",
  "*": "&",
};

const ARITHMETIC: Readonly<Record<string, string>> = {
  add: "+",
  sub: "+",
  fadd: "+",
  fsub: "+",
  mul: "*",
  fmul: "*",
  shl: "*",
};

function isTruthValue(value: Value, seen = new Set<Value>()): boolean {
  if (
    value.type.text === "i1" ||
    (value.kind === "int" && (value.value === 0n || value.value === 1n)) ||
    seen.has(value)
  )
    return true;
  seen.add(value);
  if (value.kind !== "instruction" || !/^(zext|and|or|phi|select)$/.test(value.op)) return false;
  return value.operands.every((operand) => isTruthValue(operand, seen));
}

function combine(operator: string, x: bigint, y: bigint): bigint | undefined {
  const truth = (holds: boolean) => BigInt(holds);
  const results: Record<string, bigint> = {
    ...{ "+": x + y, "*": x * y, "&": x & y, "|": x | y, "^": x ^ y },
    ...{
      "&&": truth(x !== 0n && y !== 0n),
      "||": truth(x !== 0n || y !== 0n),
      min: x < y ? x : y,
      max: x < y ? y : x,
    },
  };
  return results[operator];
}

/** Checks a reduction of a scalar. What happens to it outside the loops that are shared out has no serial meaning. */
export function checkReduction(flow: CopyFlow): Finding[] {
  const { model, copy } = flow;
  const reached = new Set([flow.marker]);
  const heads: Instruction[] = [];
  const direct: Instruction[] = [];
  for (const value of reached) {
    for (const user of flow.usersOf(value)) {
      const iteration = user.op === "phi" ? flow.iterationHeadedBy(user) : undefined;
      if (
        iteration !== undefined &&
        !heads.includes(user) &&
        !heads.some((head) => flow.loopOf(head).contains(user.block))
      ) {
        heads.push(user);
        for (const after of leaving(flow, user)) reached.add(after);
      } else if (flow.iterationAt(user) !== undefined) direct.push(value);
      else if (iteration === undefined) reached.add(user);
    }
  }
  if (heads.length > 0 && !BUILT_IN.test(copy.operator!))
    return [clauseFinding(model, copy, "operator", false, undefined)];
  const stores = direct
    .filter((value) => value === flow.marker)
    .map((value) => flow.storeReached(value, true));
  return [
    ...stores.slice(0, 1).map((store) => clauseFinding(model, copy, "partial", store !== undefined, store)),
    ...heads.flatMap((head) => checkLoop(flow, head)),
  ];
}

/** What uses a running value after its loop. */
function leaving(flow: CopyFlow, head: Instruction): Instruction[] {
  return flow.usersOf(head).filter(({ block }) => !flow.loopOf(head).contains(block));
}

function checkLoop(flow: CopyFlow, head: Instruction): Finding[] {
  const { model, copy } = flow;
  const operator = copy.operator!;
  const loop = flow.loopOf(head);
  // An inner reduction looks at the value only to know where it starts.
  const isInside = (user: Instruction) =>
    loop.contains(user.block) && model.tree.markOf(user)?.kind !== "initial";
  const running = new Set([head]);
  for (const value of running) for (const user of flow.usersOf(value)) if (isInside(user)) running.add(user);
  const steps = [...running].filter(({ op }) => op !== "phi");
  const next = incomingValue(head as InstructionOf<Phi>, loop.latches[0]!);
  if (steps.length === 0) return checkAssignments(flow, assignedValues(next, head));
  const chain = followChain(model.facts, [head], (user) => !isInside(user) || user === head, true);
  const actual = chain?.update.operator;
  if (chain?.values.has(next)) {
    const isLogical = steps.every(
      (step) =>
        step.operands.every((operand) => running.has(operand as Instruction) || isTruthValue(operand)) ||
        !/^(and|or)$/.test(step.op),
    );
    if (actual === operator || (ON_TRUTH_VALUES[operator] === actual && isLogical)) return [];
    const fix = withClause(copy, "reduction", { modifier: actual });
    const isSure =
      ON_TRUTH_VALUES[operator] !== actual ||
      steps.some((step) =>
        step.operands.some((operand) => !running.has(operand as Instruction) && isRawData(operand)),
      );
    return [clauseFinding(model, copy, "operator", isSure, steps[0], { actual, fix })];
  }
  const store = flow.storeReached(head, true);
  if (store !== undefined) return [clauseFinding(model, copy, "partial", true, store)];
  const foreign = steps.find((step) => {
    const isScaled =
      intrinsicName(step) === "fmuladd" &&
      step.operands.slice(1, 3).some((each) => running.has(each as Instruction));
    const family = isScaled ? "*" : ARITHMETIC[step.op];
    const isReversed = step.op.endsWith("sub") && running.has(step.operands[1] as Instruction);
    return (
      /^[+*]$/.test(operator) &&
      family !== undefined &&
      (family !== operator || isReversed) &&
      feeds(step, head, running)
    );
  });
  return [clauseFinding(model, copy, "operator", foreign !== undefined, foreign ?? steps[0])];
}

/** An integer from memory that its type lets be more than 1. */
function isRawData(value: Value): boolean {
  return (
    value.kind === "instruction" &&
    value.type.storeSize > 1n &&
    (value.op === "load" || /^(shl|add|mul)$/.test(value.op))
  );
}

/** Whether a value reaches the next iteration as data. */
function feeds(step: Instruction, head: Instruction, running: ReadonlySet<Value>): boolean {
  const sources = new Set<Value>(head.operands);
  for (const value of sources) {
    if (value.kind === "instruction" && running.has(value) && !value.op.endsWith("cmp"))
      for (const operand of value.operands) sources.add(operand);
  }
  return sources.has(step);
}

/** What may reach a value through phis, other than the running value itself. */
function assignedValues(next: Value, head: Instruction): Value[] {
  const values = new Set([next]);
  const isMerge = (value: Value): value is Instruction => value.kind === "instruction" && value.op === "phi";
  for (const value of values)
    if (value !== head && isMerge(value)) for (const operand of value.operands) values.add(operand);
  return [...values].filter((value) => !isMerge(value));
}

/** A flag that is set to one constant works if that constant absorbs itself and the original. */
function checkAssignments(flow: CopyFlow, assigned: readonly Value[]): Finding[] {
  const { model, copy, marker } = flow;
  const operator = copy.operator!;
  const constants = new Set(assigned.map((value) => (value.kind === "int" ? value.value : undefined)));
  const [constant] = constants;
  if (assigned.length === 0) return [];
  const at = copy.written;
  const finding = (isSure: boolean): Finding[] => [
    {
      ...clauseFinding(model, copy, "operator", isSure, undefined, { actual: "=" }),
      position: at?.position,
    } as Finding,
  ];
  if (constants.size > 1 || constant === undefined)
    return finding(assigned.every(({ kind }) => kind !== "float"));
  const original = marker.operands[2]!;
  const before =
    original.kind === "unknown" ? onlyValueOf(model, copy) : model.integer(original, marker.block).constant;
  const absorbs = (other: bigint) => combine(operator, other, constant) === constant;
  if (!absorbs(constant) || (before !== undefined && !absorbs(before))) return finding(true);
  return before !== undefined || [-2n, 0n, 1n, 2n].every(absorbs) ? [] : finding(false);
}

/** Checks a reduction of an array, or of a scalar whose address is taken, by its accesses. */
export function checkReductionInMemory(model: Team, copy: Copy, sites: readonly Site[]): Finding[] {
  const operator = copy.operator!;
  const odd = sites.find(
    ({ access }) =>
      access!.update?.operator !== operator && access!.update?.operator !== ON_TRUTH_VALUES[operator],
  );
  const other = odd ?? sites.find(({ access }) => access!.update === undefined);
  if (other === undefined) return [];
  const actual = other.access!.update?.operator;
  const isSure = actual !== undefined && BUILT_IN.test(operator);
  return [
    clauseFinding(model, copy, "operator", isSure, other.instruction, {
      actual,
      fix: isSure ? withClause(copy, "reduction", { modifier: actual }) : undefined,
    }),
  ];
}

/** The constant that a local holds before a reduction, if nothing but that reduction and one store ever changes it. */
function onlyValueOf({ source: { program } }: Team, copy: Copy): bigint | undefined {
  const { original } = copy;
  const changes = program.blocks
    .flatMap(({ instructions }) => instructions)
    .filter(
      (each) =>
        each.op !== "load" &&
        each.operands.some((operand) => operand === original) &&
        program.sources.has(each) &&
        each.op !== "bitcast" &&
        !lifetimeMarker(each),
    );
  const value =
    original.kind === "instruction" && changes.length === 1 && changes[0]!.op === "store"
      ? changes[0]!.operands[1]
      : undefined;
  const isOnlyReduction = program.copies.every((other) => other === copy || other.original !== original);
  return value?.kind === "int" && isOnlyReduction ? value.value : undefined;
}
