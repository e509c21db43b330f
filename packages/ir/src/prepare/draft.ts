import { createBlock, linkBlocks } from "../create";
import { type DominatorTree, dominatorTree } from "../flow/dominators";
import type { LoopForest } from "../flow/loops";
import { reversePostOrder } from "../flow/order";
import { copyInstruction, createInstruction } from "../instruction";
import type { LoopMetadata, SourcePosition } from "../model/debug";
import type { Operation } from "../model/operations";
import type { Type } from "../model/types";
import type { Block, Body, Instruction, IrFunction, Value } from "../model/values";
import { terminator } from "../queries";
import type { Member, Variable } from "./locals";

/** What preparation knows about an instruction, as bits. */
export const Mark = {
  /**
   * A promoted load, store, alloca or lifetime marker. It does nothing, but stays in its block through every
   * transformation, so that each variable's history can be read off the final control flow.
   */
  ghost: 1,
  /** Copied from a callee. */
  inlined: 2,
  /** An alloca that stands where its object's life starts, and that returns to the entry in the end. */
  scoped: 4,
  /** A phi that merges the values of its local. */
  merge: 8,
} as const;

/** Where a block of a draft comes from. */
export interface BlockOrigin {
  /** The block as written, in this function or a callee. */
  readonly source: Block | undefined;
  /** The block of this function, as written, in whose place it runs. */
  readonly home: Block;
}

/** For each instruction that goes, those that take its place. */
export type Rewrites = Map<Instruction, Instruction[]>;

/** A body being transformed. Instruction ids never change here: they index the tables below. */
export class Draft {
  readonly body: Body;
  readonly origins: (Instruction | undefined)[] = [];
  readonly marks: number[] = [];
  /** The local of an alloca, a ghost, a merging phi or an argument that is a variable's address. */
  readonly locals: (Variable | Member | undefined)[] = [];
  readonly blockOrigins = new Map<Block, BlockOrigin>();
  /** The callees that were inlined, each with the block as written that called it. */
  readonly inlined: { readonly callee: IrFunction; readonly home: Block }[] = [];
  /** False once no small alloca is left, which spares the search for them. */
  hasAllocas = false;
  private readonly replacements: (Value | undefined)[] = [];
  private hasReplacements = false;
  private tree: DominatorTree | undefined;

  constructor(
    fn: IrFunction,
    readonly writtenLoops: LoopForest,
  ) {
    this.body = { function: fn, blocks: [], valueCount: 0 };
    for (const _ of fn.arguments) this.nextId(undefined, 0);
  }

  private nextId(origin: Instruction | undefined, marks: number): number {
    this.origins.push(origin);
    this.marks.push(marks);
    this.locals.push(undefined);
    this.replacements.push(undefined);
    return this.body.valueCount++;
  }

  is(instruction: Instruction, mark: number): boolean {
    return (this.marks[instruction.id]! & mark) !== 0;
  }

  addBlock(name: string, irLine: number, inlinedFrom: IrFunction | undefined, origin: BlockOrigin): Block {
    const block = createBlock(name, irLine, inlinedFrom);
    this.body.blocks.push(block);
    this.blockOrigins.set(block, origin);
    return block;
  }

  /** A new block that runs in the place of `model`. */
  addBlockLike(model: Block, name: string, source?: Block): Block {
    return this.addBlock(name, model.irLine, model.inlinedFrom, { source, home: this.home(model) });
  }

  home(block: Block): Block {
    return this.blockOrigins.get(block)!.home;
  }

  /** A copy with the same operands, in arrays of its own. The caller adds it to `block`. */
  copy(
    from: Instruction,
    block: Block,
    origin: Instruction | undefined,
    marks: number,
    position: SourcePosition | undefined = from.position,
    irLine = from.irLine,
  ): Instruction {
    const copy = copyInstruction(from, block, position, irLine);
    copy.id = this.nextId(origin, marks);
    this.hasAllocas ||= copy.op === "alloca";
    return copy;
  }

  /** A new instruction that does part of the work of `model`, in its block. The caller adds it there. */
  derive(model: Instruction, operation: Operation, type: Type, name = model.name, flags = 0): Instruction {
    const result = type.kind === "void" ? "" : name || "part";
    const made = createInstruction(operation, result, type, flags, model.block, model.position, model.irLine);
    made.id = this.nextId(this.origins[model.id], this.marks[model.id]! & (Mark.inlined | Mark.scoped));
    this.hasAllocas ||= made.op === "alloca";
    return made;
  }

  /** A phi without operands. The caller adds it to `block`. */
  phi(block: Block, type: Type, name: string, local?: Variable | Member): Instruction & { op: "phi" } {
    const phi = createInstruction(
      { op: "phi", operands: [], incoming: [] },
      name,
      type,
      0,
      block,
      undefined,
      block.irLine,
    );
    phi.id = this.nextId(undefined, local ? Mark.merge : 0);
    this.locals[phi.id] = local;
    return phi as Instruction & { op: "phi" };
  }

  /** Appends a jump to `block`, at the position of `model`. */
  jump(block: Block, target: Block, model: Instruction, loop?: LoopMetadata): void {
    const jump = this.derive(model, { op: "br", operands: [], loop }, this.body.function.module.layout.void);
    jump.block = block;
    block.instructions.push(jump);
    block.successors = [target];
  }

  /** Turns a block's terminator into a jump to one of its successors. */
  decide(block: Block, target: Block, loop: LoopMetadata | undefined): void {
    const old = terminator(block);
    block.instructions.pop();
    this.jump(block, target, old, loop);
  }

  /** Uses of `old` become uses of `value` at the next `applyReplacements`. */
  replace(old: Instruction, value: Value): void {
    this.replacements[old.id] = value;
    this.hasReplacements = true;
  }

  resolve(value: Value): Value {
    let current = value;
    while (current.kind === "instruction") {
      const next = this.replacements[current.id];
      if (!next) break;
      current = next;
    }
    return current;
  }

  resolveOperands({ operands }: Instruction): void {
    for (let k = 0; k < operands.length; k++) {
      const operand = operands[k]!;
      if (operand.kind === "instruction" && this.replacements[operand.id])
        operands[k] = this.resolve(operand);
    }
  }

  applyReplacements(): void {
    if (!this.hasReplacements) return;
    this.hasReplacements = false;
    for (const block of this.body.blocks) {
      for (const instruction of block.instructions) this.resolveOperands(instruction);
    }
  }

  /** Precondition: all other instructions have their operands resolved. */
  applyReplacementsToPhis(): void {
    if (!this.hasReplacements) return;
    this.hasReplacements = false;
    for (const { instructions } of this.body.blocks) {
      for (let k = 0; instructions[k]!.op === "phi"; k++) this.resolveOperands(instructions[k]!);
    }
  }

  /** Carries out rewrites and replacements, and returns whether there were any rewrites. */
  rewrite(rewrites: Rewrites): boolean {
    for (const block of new Set([...rewrites.keys()].map((instruction) => instruction.block))) {
      block.instructions = block.instructions.flatMap(
        (instruction) => rewrites.get(instruction) ?? instruction,
      );
    }
    this.applyReplacements();
    return rewrites.size > 0;
  }

  /** Puts the blocks in the order of the source, in which passes can no longer run. */
  sortBlocks(): void {
    const ranked = this.body.blocks.map((block) => ({ block, rank: this.home(block).id }));
    this.body.blocks = ranked.sort((a, b) => a.rank - b.rank).map(({ block }) => block);
    linkBlocks(this.body.blocks);
    this.tree = undefined;
  }

  get dominators(): DominatorTree {
    this.tree ??= dominatorTree(this.body);
    return this.tree;
  }

  /**
   * Call after changing edges. Leaves the reachable blocks in reverse post-order, with their ids and
   * predecessors, and drops from phis the edges that are gone. The other blocks get the id −1.
   */
  refresh(): void {
    const { body } = this;
    for (let id = 0; id < body.blocks.length; id++) body.blocks[id]!.id = id;
    const reachable = reversePostOrder(body);
    for (const block of body.blocks) block.id = -1;
    body.blocks = reachable;
    linkBlocks(reachable);
    for (const block of body.blocks) dropLostEdges(block);
    this.tree = undefined;
  }
}

function dropLostEdges(block: Block): void {
  let predecessors: Set<Block> | undefined;
  for (const phi of block.instructions) {
    if (phi.op !== "phi") return;
    if (phi.incoming.length === block.predecessors.length) continue;
    predecessors ??= new Set(block.predecessors);
    let kept = 0;
    for (let k = 0; k < phi.incoming.length; k++) {
      if (!predecessors.has(phi.incoming[k]!)) continue;
      phi.incoming[kept] = phi.incoming[k]!;
      phi.operands[kept++] = phi.operands[k]!;
    }
    phi.incoming.length = phi.operands.length = kept;
  }
}

/** Tells the phis of `successors` that what came from `old` now comes from `block`. */
export function renameIncoming(successors: readonly Block[], old: Block, block: Block): void {
  for (const successor of successors) {
    for (const phi of successor.instructions) {
      if (phi.op !== "phi") break;
      const k = phi.incoming.indexOf(old);
      if (k >= 0) phi.incoming[k] = block;
    }
  }
}

/** Changes the values in a block's debug records. */
export function rebind(block: Block, change: (value: Value) => Value): void {
  if (block.bindings.length === 0) return;
  block.bindings = block.bindings.map(({ kind, variable, value, position }) => ({
    kind,
    variable,
    value: change(value),
    position,
  }));
}
