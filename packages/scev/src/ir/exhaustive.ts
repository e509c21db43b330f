import type { Loop as IrLoop, Value } from "@x/ir";
import { reading } from "../expression";
import type { Analysis } from "./analysis";
import type { Condition, Test } from "./conditions";
import { compareKnown, foldConstant, foldOperation, type Known } from "./folding";
import { armsOf } from "./inductions";
import { checkedOperation, isComputed, widthOf } from "./operations";

const MAX_ITERATIONS = 100;
const MAX_DEPTH = 32;

/** Runs the few values that a condition depends on, if they all start from constants, until it fails. */
export function countByRunning(analysis: Analysis, loop: IrLoop, stay: Condition): bigint | undefined {
  const iterations: Map<Value, Known | undefined>[] = [];
  const valueIn = (value: Value, iteration: number, depth: number): Known | undefined => {
    iterations[iteration] ??= new Map();
    const known = iterations[iteration];
    if (!known.has(value) && depth < MAX_DEPTH) known.set(value, compute(value, iteration, depth + 1));
    return known.get(value);
  };
  const compute = (value: Value, iteration: number, depth: number): Known | undefined => {
    if (!isComputed(value)) return foldConstant(value);
    if (value.kind === "instruction" && !loop.contains(value.block) && value.type.kind === "int") {
      const expr = analysis.use(value, "machine", loop.header);
      return expr.kind === "constant" ? expr.value : undefined;
    }
    if (value.op === "phi") {
      if (value.block !== loop.header) return undefined;
      const arms = armsOf(analysis, value, loop)[iteration === 0 ? "entries" : "backedges"];
      const results = arms.map((arm) => valueIn(arm, Math.max(iteration - 1, 0), depth));
      return results.every((result) => Object.is(result, results[0])) ? results[0] : undefined;
    }
    const checked = checkedOperation(value, 0);
    if (checked !== undefined) {
      const [a, b] = checked.operands.map((operand) => valueIn(operand, iteration, depth));
      if (typeof a !== "bigint" || typeof b !== "bigint") return undefined;
      return reading({ add: a + b, sub: a - b, mul: a * b }[checked.op], widthOf(value), "signed");
    }
    const operands: Known[] = [];
    for (const operand of value.operands) {
      const result = valueIn(operand, iteration, depth);
      if (result === undefined) return undefined;
      operands.push(result);
    }
    return foldOperation(value, operands);
  };
  const passes = ({ predicate, left, right }: Test, iteration: number): boolean | undefined => {
    const a = valueIn(left, iteration, 0);
    const b = a === undefined ? undefined : valueIn(right, iteration, 0);
    return a === undefined || b === undefined ? undefined : compareKnown(predicate, a, b, widthOf(left));
  };
  const holds = (condition: Condition, iteration: number): boolean | undefined => {
    if (condition.kind === "test") return passes(condition, iteration);
    const answers = condition.parts.map((part) => holds(part, iteration));
    const decisive = condition.kind === "any";
    return answers.includes(decisive) ? decisive : answers.includes(undefined) ? undefined : !decisive;
  };
  for (let iteration = 0; iteration <= MAX_ITERATIONS; iteration++) {
    const goesOn = holds(stay, iteration);
    if (goesOn !== true) return goesOn === false ? BigInt(iteration) : undefined;
  }
  return undefined;
}
