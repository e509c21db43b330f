import type { Instruction, Value } from "../model/values";
import { intrinsicName, terminator } from "../queries";
import { filled } from "../tables";
import { constantResult } from "./constant-results";
import { type Draft, Mark } from "./draft";

/**
 * Removes the detours that calls and promotion leave: booleans widened and narrowed again, members inserted and
 * extracted, `llvm.expect`, phis with one value. Constants and their branches are folded only in code that isn't
 * the user's own (all of it, if `isCallee`), so that no loop of theirs disappears. Returns whether anything changed.
 */
export function fold(draft: Draft, isCallee: boolean): boolean {
  let changed = false;
  let edgesChanged = false;
  let hasAggregates = false;
  const { marks } = draft;
  for (const block of draft.body.blocks) {
    const { instructions } = block;
    let kept = 0;
    for (const instruction of instructions) {
      if (changed) draft.resolveOperands(instruction);
      const { op } = instruction;
      const mark = marks[instruction.id]!;
      let simpler: Value | undefined;
      if (!(mark & Mark.ghost)) {
        simpler = op === "phi" ? onlyOperand(draft, instruction) : withoutDetour(instruction);
        if (isCallee || mark & Mark.inlined) simpler ??= constantResult(instruction);
        hasAggregates ||= op === "insertvalue";
      }
      if (simpler) {
        draft.replace(instruction, simpler);
        changed = true;
      } else {
        instructions[kept++] = instruction;
      }
    }
    if (kept < instructions.length) instructions.length = kept;
    const last = terminator(block);
    if (last.op === "br" && swapIfNegated(last)) changed = true;
    if ((last.op !== "br" && last.op !== "switch") || !(isCallee || draft.is(last, Mark.inlined))) continue;
    const selector = last.operands[0];
    if (selector?.kind !== "int") continue;
    const taken =
      last.op === "switch" ? last.cases.indexOf(selector.value) + 1 : Number(selector.value === 0n);
    const target = block.successors[taken]!;
    draft.decide(block, target, last.loop);
    edgesChanged = true;
  }
  // Any other user comes after what it uses, and has been seen to.
  draft.applyReplacementsToPhis();
  if (edgesChanged) draft.refresh();
  if (changed || hasAggregates) dropUnusedDetours(draft);
  return changed || edgesChanged;
}

/** A phi of one of the user's variables stays while it has a choice of edges: it shows that the variable flows there. */
function onlyOperand(draft: Draft, phi: Instruction): Value | undefined {
  const { operands, id } = phi;
  if (operands.length > 1 && draft.locals[id]?.artificial === false) return undefined;
  const first = operands[0] === phi ? operands[1] : operands[0];
  return first !== phi && operands.every((operand) => operand === first || operand === phi)
    ? first
    : undefined;
}

/** The `i1` or narrower integer that `value` zero-extends. */
function widened(value: Value): Value | undefined {
  return value.kind === "instruction" && value.op === "zext" ? value.operands[0] : undefined;
}

function withoutDetour(instruction: Instruction): Value | undefined {
  switch (instruction.op) {
    case "trunc": {
      const source = widened(instruction.operands[0]);
      return source?.type === instruction.type ? source : undefined;
    }
    case "icmp": {
      const [left, right] = instruction.operands;
      const source =
        instruction.predicate === "ne" && right.kind === "int" && right.value === 0n
          ? widened(left)
          : undefined;
      return source?.type === instruction.type ? source : undefined;
    }
    case "extractvalue":
      return insertedMember(instruction.operands[0], instruction.path);
    case "call":
      return instruction.operands.length === 3 &&
        instruction.type.kind === "int" &&
        intrinsicName(instruction) === "expect"
        ? instruction.operands[1]
        : undefined;
    default:
      return undefined;
  }
}

function insertedMember(aggregate: Value, path: readonly number[]): Value | undefined {
  let value: Value | undefined = aggregate;
  for (; value.kind === "instruction" && value.op === "insertvalue"; value = value.operands[0]) {
    const isElsewhere = value.path.some((index, k) => k < path.length && index !== path[k]);
    if (!isElsewhere) return value.path.length === path.length ? value.operands[1] : undefined;
  }
  for (const index of path) value = value?.kind === "aggregate" ? value.elements[index] : undefined;
  return value;
}

/** C++20 writes `a != b` as `!(a == b)`. A branch on that becomes a branch on `a == b`, the other way round. */
function swapIfNegated(branch: Instruction): boolean {
  const [condition] = branch.operands;
  if (condition?.kind !== "instruction" || condition.op !== "xor") return false;
  const [operand, mask] = condition.operands;
  if (mask.kind !== "int" || mask.value === 0n) return false;
  branch.operands[0] = operand;
  branch.block.successors.reverse();
  return true;
}

function isDetour({ op, operands }: Instruction): boolean {
  return op === "insertvalue" || ((op === "xor" || op === "zext") && operands[0].type.text === "i1");
}

/** What folding left unused would still count as a use of a condition, or as the escape of a pointer. */
function dropUnusedDetours(draft: Draft): void {
  const { blocks, valueCount } = draft.body;
  const used = filled(valueCount, 0);
  const markOperands = ({ operands }: Instruction) => {
    for (const operand of operands) if (operand.kind === "instruction") used[operand.id] = 1;
  };
  const detours: Instruction[] = [];
  for (const block of blocks) {
    for (const instruction of block.instructions) {
      if (isDetour(instruction)) detours.push(instruction);
      else if (!draft.is(instruction, Mark.ghost)) markOperands(instruction);
    }
  }
  for (const detour of detours.toReversed()) if (used[detour.id]) markOperands(detour);
  for (const block of new Set(detours.filter(({ id }) => !used[id]).map((detour) => detour.block))) {
    block.instructions = block.instructions.filter((each) => used[each.id] || !isDetour(each));
  }
}
