import { entryOf } from "@x/base";
import { isDeadEnd } from "@x/domain/ir";
import { type Block, dominatorTree, findLoops, type Instruction, terminator, type Value } from "@x/ir";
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
  const extents: Extent[] = [];
  for (const block of ordered) {
    for (const call of block.instructions) {
      const name = calleeName(call);
      const id = constantOf(call.operands[1]);
      if (name === MARKERS.value || name === MARKERS.item)
        entryOf(operands, id, () => new Map()).set(constantOf(call.operands[2])!, call);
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

/**
 * Makes every block of a construct lead to its end, as the body of a loop over threads must. A path that ends the
 * process becomes one that is never taken, and a loop that never ends may end after any iteration.
 */
export function closePaths(frame: Frame, extents: readonly Extent[], isInTeam: boolean): void {
  const innermost = new Map<Block, Extent>();
  for (const extent of extents) for (const block of extent.blocks) innermost.set(block, extent);
  const doomed = new Set<Block>();
  for (const block of frame.ordered().toReversed()) {
    const extent = innermost.get(block);
    if ((extent === undefined && !isInTeam) || block.instructions.some(isMarker)) continue;
    const isDoomed = (next: Block) => doomed.has(next) && innermost.get(next) === extent;
    const ends =
      block.successors.length > 0 ? block.successors.every(isDoomed) : terminator(block).op !== "ret";
    if (!ends) continue;
    doomed.add(block);
    block.instructions = [];
    block.successors = [];
    block.bindings = [];
    new Cursor(frame.program, block, undefined).add({ op: "unreachable", operands: [] });
  }
  if (extents.length === 0) return;
  for (const { exits, latches, header } of findLoops(frame.body()).loops) {
    const latch = latches.find(({ successors }) => successors.length === 1);
    const next = innermost.get(header)?.next;
    if (latch === undefined || next === undefined || exits.some(({ to }) => !isDeadEnd(to))) continue;
    const jump = latch.instructions.pop()!;
    const cursor = new Cursor(frame.program, latch, jump.position);
    const goesOn = cursor.call({ kind: "opaque" }, [], { type: frame.program.layout.int(1) });
    cursor.branch(goesOn, header, next, jump.op === "br" ? jump.loop : undefined);
  }
}
