import { entryOf } from "@x/base";
import { type Block, dominatorTree, type Instruction, type Value } from "@x/ir";
import { type Directive, MARKERS } from "../directives/directive";
import { calleeName, type Frame } from "./frame";
import { Cursor, renameIncoming } from "./program";

/** The code under a marker call: the `else` of the `if` that tests it. */
export interface Extent {
  readonly directive: Directive;
  readonly marker: Instruction;
  /** Whether it is the body of the directive's loop, or one of its sections. */
  readonly isPart: boolean;
  readonly parent: Extent | undefined;
  /** The first is its entry. Those of inner extents are among them. None for a standalone directive. */
  readonly blocks: Block[];
  /** Where control goes on after it. */
  readonly next: Block | undefined;
  /** By index: the value, or the address and the size. */
  readonly operands: Map<number, Instruction>;
  /** By index: the call with the address by which its code reaches a copy, where that is not the item's. */
  readonly copies: Map<number, Instruction>;
}

export function isMarker(instruction: Instruction): boolean {
  const name = calleeName(instruction);
  return name === MARKERS.directive || name === MARKERS.part;
}

export function constantOf(value: Value | undefined): number | undefined {
  return value?.kind === "int" ? Number(value.value) : undefined;
}

/** Takes the marker calls of a frame for its extents, each before those inside it. */
export function findExtents(frame: Frame, directives: readonly Directive[]): Extent[] {
  if (!frame.blocks.some(({ instructions }) => instructions.some(isMarker))) return [];
  for (const block of frame.blocks) isolateStandalone(frame, block, directives);
  const ordered = frame.ordered();
  const dominators = dominatorTree(frame.body());
  const operands = new Map<number | undefined, Map<number, Instruction>>();
  const copies = new Map<number | undefined, Map<number, Instruction>>();
  const extents: Extent[] = [];
  for (const block of ordered) {
    for (const call of block.instructions) {
      const name = calleeName(call);
      const id = constantOf(call.operands[1]);
      if (name === MARKERS.value || name === MARKERS.item || name === MARKERS.copy)
        entryOf(name === MARKERS.copy ? copies : operands, id, () => new Map()).set(
          constantOf(call.operands[2])!,
          call,
        );
      if (!isMarker(call)) continue;
      const directive = directives[id!]!;
      const [skipped, entry] = block.successors;
      const isStandalone = directive.association === "none";
      extents.push({
        directive,
        marker: call,
        isPart: name === MARKERS.part,
        parent: extents.findLast(
          ({ blocks: [first] }) => first !== undefined && dominators.dominates(first, block),
        ),
        blocks: isStandalone ? [] : ordered.filter((each) => dominators.dominates(entry!, each)),
        next: isStandalone ? skipped : skipped!.successors[0],
        operands: entryOf(operands, id, () => new Map()),
        copies: entryOf(copies, id, () => new Map()),
      });
    }
  }
  return extents;
}

/** Ends a block after its first standalone directive. */
function isolateStandalone(frame: Frame, block: Block, directives: readonly Directive[]): void {
  const at = block.instructions.findIndex(
    (each) => isMarker(each) && directives[constantOf(each.operands[1])!]!.association === "none",
  );
  if (at < 0) return;
  const rest = frame.block(block.name, frame.context);
  rest.instructions = block.instructions.splice(at + 1);
  rest.successors = block.successors;
  for (const instruction of rest.instructions) instruction.block = rest;
  for (const next of rest.successors) renameIncoming(next, block, rest);
  new Cursor(frame.program, block, undefined).jump(rest);
}
