import { type Block, type IntPredicate, terminator } from "@x/ir";
import type { FunctionContext } from "./context";
import type { Guard } from "./flow";
import { placeOf } from "./references";

const OPPOSITES: Partial<Record<IntPredicate, IntPredicate>> = {
  sgt: "sle",
  sge: "slt",
  slt: "sge",
  sle: "sgt",
  ne: "eq",
};
const MIRRORS: Partial<Record<IntPredicate, IntPredicate>> = {
  sgt: "slt",
  sge: "sle",
  slt: "sgt",
  sle: "sge",
  eq: "eq",
  ne: "ne",
};

/** The tests such as `if (size > MAX) exit(1)`, which a value in memory must pass for the program to go on. */
export function guardsOf({ prepared, doomed, flow }: FunctionContext): Guard[] {
  const { control, references } = flow;
  const guardOf = (block: Block): Guard | undefined => {
    const {
      op,
      operands: [test],
    } = terminator(block);
    if (op !== "br" || test?.kind !== "instruction" || test.op !== "icmp" || !control.isOnce(block))
      return undefined;
    const [next, ...others] = block.successors.filter((each) => !doomed.has(each));
    const isMirrored = test.operands[0].kind === "int";
    const [load, limit] = isMirrored ? test.operands.toReversed() : test.operands;
    if (!next || others.length > 0 || limit?.kind !== "int" || !Number.isSafeInteger(Number(limit.value)))
      return undefined;
    if (load?.kind !== "instruction" || load.op !== "load" || load.volatile || !control.isOnce(load.block))
      return undefined;
    const written = isMirrored ? MIRRORS[test.predicate] : test.predicate;
    const predicate = next === block.successors[0] ? written : written && OPPOSITES[written];
    const value = Number(limit.value);
    const min =
      predicate === "sgt" ? value + 1 : predicate === "sge" || predicate === "eq" ? value : undefined;
    const max =
      predicate === "slt" ? value - 1 : predicate === "sle" || predicate === "eq" ? value : undefined;
    const [at, passed] = [references.of(load.operands[0]), control.momentAfter(block, next)];
    if (!at || !passed || (min ?? max) === undefined) return undefined;
    return {
      place: placeOf(at, load.type, load.tag),
      min,
      max,
      loaded: control.momentOf(load),
      passed,
      isCertain: control.isCertain(next),
    };
  };
  return doomed.size === 0 ? [] : prepared.body.blocks.flatMap((block) => guardOf(block) ?? []);
}
