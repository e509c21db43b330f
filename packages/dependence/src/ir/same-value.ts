import { isFree } from "@x/effects";
import type { Instruction, Value } from "@x/ir";
import { type FunctionFacts, mayWrite } from "./function-facts";

const MAX_DEPTH = 12;

/** Whether a write can run between two instructions of one iteration of one loop. */
function isWrittenBetween(facts: FunctionFacts, a: Instruction, b: Instruction): boolean {
  const loop = facts.prepared.loops.loopOf(a.block);
  if (loop !== facts.prepared.loops.loopOf(b.block)) return true;
  const [first, last] = [facts.orderOf(a), facts.orderOf(b)].sort((x, y) => x - y) as [number, number];
  const isBetween = (instruction: Instruction): boolean =>
    first < facts.orderOf(instruction) && facts.orderOf(instruction) < last;
  const blocks = a.block === b.block ? [a.block] : facts.blocksOf(loop);
  return blocks.some((block) =>
    facts.effectsIn(block).some(([instruction, effect]) => isBetween(instruction) && mayWrite(effect)),
  );
}

/**
 * Whether two expressions of one iteration are sure to be equal, as the two copies of a macro's argument are.
 * @param areAlike Which parts count as equal.
 */
export function isSameValue(
  facts: FunctionFacts,
  a: Value,
  b: Value,
  areAlike: (a: Value, b: Value) => boolean = Object.is,
  depth = 0,
): boolean {
  if (areAlike(a, b)) return true;
  if (a.type.text !== b.type.text || depth > MAX_DEPTH) return false;
  if ((a.kind === "int" && b.kind === "int") || (a.kind === "float" && b.kind === "float"))
    return Object.is(a.value, b.value);
  if (!("op" in a && "op" in b) || a.op !== b.op || a.operands.length !== b.operands.length) return false;
  if (a.kind === "instruction" && b.kind === "instruction") {
    if (a.op === "load" ? a.volatile || isWrittenBetween(facts, a, b) : !isFree(facts.effects.effectOf(a)))
      return false;
  }
  if (["phi", "alloca", "freeze", "opaque", "extractvalue", "insertvalue"].includes(a.op)) return false;
  if ("predicate" in a && "predicate" in b && a.predicate !== b.predicate) return false;
  if (a.op === "getelementptr" && b.op === "getelementptr") {
    const scales = [a, b].map(({ steps }) =>
      steps.map((step) => (step.kind === "index" ? `*${step.stride}` : step.offset)).join(),
    );
    if (scales[0] !== scales[1]) return false;
  }
  return a.operands.every((operand, index) =>
    isSameValue(facts, operand, b.operands[index]!, areAlike, depth + 1),
  );
}
