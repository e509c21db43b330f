import type { LoopMetadata, SourcePosition } from "../model/debug";
import type { Call } from "../model/operations";
import type { Block, Instruction, InstructionOf, Value } from "../model/values";
import { isCall, terminator } from "../queries";
import { type Draft, Mark, renameIncoming } from "./draft";
import { Variable } from "./locals";
import { makeCopy, makeTemporary } from "./temporaries";

/** A callee, simplified and ready to be copied into its callers. */
export interface Template {
  /** Has no ghosts. */
  readonly draft: Draft;
  /** The only block that returns. */
  readonly exit: Block;
  readonly size: number;
  readonly mayUnwind: boolean;
  /** It has loops as written, or a callee that was inlined into it has. */
  readonly hasLoops: boolean;
  /** The longest chain of calls that was inlined into it. */
  readonly height: number;
}

/** The most instructions that are inlined into one function. */
const MAX_GROWTH = 50_000;

/** Inlines the calls for which `choose` gives a template, and returns whether there were any. */
export function inlineCalls(
  draft: Draft,
  choose: (call: InstructionOf<Call>) => Template | undefined,
): boolean {
  let growth = 0;
  for (const block of [...draft.body.blocks]) {
    let chosen: Map<Instruction, Template> | undefined;
    for (const call of block.instructions) {
      if (!isCall(call) || draft.is(call, Mark.ghost)) continue;
      const template = choose(call);
      if (!template || growth + template.size > MAX_GROWTH || (call.op === "invoke" && template.mayUnwind))
        continue;
      growth += template.size;
      chosen = (chosen ?? new Map()).set(call, template);
    }
    if (chosen) rebuild(draft, block, chosen);
  }
  if (growth === 0) return false;
  draft.applyReplacements();
  draft.refresh();
  return true;
}

/** Refills a block. Each callee's entry joins the code before the call, and its exit the code after. */
function rebuild(draft: Draft, block: Block, chosen: ReadonlyMap<Instruction, Template>): void {
  const { instructions, successors, bindings } = block;
  block.instructions = [];
  block.bindings = [];
  let current = block;
  for (const instruction of instructions) {
    const template = chosen.get(instruction);
    instruction.block = current;
    if (template) current = new CallSite(draft, instruction as InstructionOf<Call>, template).expand();
    else current.instructions.push(instruction);
  }
  const last = instructions.at(-1)!;
  if (chosen.has(last)) draft.jump(current, successors[0]!, last);
  else current.successors = successors;
  current.bindings = bindings;
  renameIncoming(successors, block, current);
}

/** Copies a template in the place of one call. The attributes of its parameters, `noalias` included, are lost. */
class CallSite {
  /** By the template's ids. */
  private readonly values: (Value | undefined)[] = [];
  private readonly positions = new Map<SourcePosition, SourcePosition>();
  private readonly loops = new Map<LoopMetadata, LoopMetadata>();

  constructor(
    private readonly draft: Draft,
    private readonly call: InstructionOf<Call>,
    private readonly template: Template,
  ) {}

  /** Appends to the call's block, and returns the block in which the caller goes on. */
  expand(): Block {
    const { draft, call, values } = this;
    const { draft: callee, exit } = this.template;
    const fn = callee.body.function;
    draft.inlined.push({ callee: fn, home: draft.home(call.block) });
    for (const { id, name, attributes } of fn.arguments) {
      const argument = call.operands[id + 1]!;
      const bytes = call.argumentAttributes[id]?.byval ?? attributes.byval;
      values[id] = bytes === undefined ? argument : this.copyByValue(argument, bytes, name);
    }
    const blocks = callee.body.blocks.map((block) => {
      if (block.id === 0) return call.block;
      if (block === exit) return draft.addBlockLike(call.block, `${fn.name}.exit`);
      const origin = { source: callee.blockOrigins.get(block)!.source, home: draft.home(call.block) };
      return draft.addBlock(`${block.name}.i`, call.irLine, block.inlinedFrom ?? fn, origin);
    });
    const copies: Instruction[] = [];
    for (const block of callee.body.blocks) {
      const target = blocks[block.id]!;
      target.successors = block.successors.map(({ id }) => blocks[id]!);
      for (const instruction of block.instructions) {
        if (instruction.op !== "ret") copies.push(this.copyInstruction(instruction, target));
      }
    }
    const mapped = (value: Value) =>
      value.kind === "instruction" || value.kind === "argument" ? values[value.id]! : value;
    for (const copy of copies) {
      const { operands } = copy;
      for (let k = 0; k < operands.length; k++) {
        operands[k] = mapped(operands[k]!);
        if (copy.op === "phi") copy.incoming[k] = blocks[copy.incoming[k]!.id]!;
      }
    }
    const [result] = terminator(exit).operands;
    if (result) draft.replace(call, mapped(result));
    return blocks[exit.id]!;
  }

  private copyInstruction(instruction: Instruction, block: Block): Instruction {
    const { draft, call } = this;
    const callee = this.template.draft;
    const marks = Mark.inlined | (instruction.op === "alloca" ? Mark.scoped : 0);
    let copy = draft.copy(
      instruction,
      block,
      callee.origins[instruction.id],
      marks,
      this.relocate(instruction.position),
      call.irLine,
    );
    if (copy.op === "alloca") {
      const { name, variable, position, artificial } = callee.locals[instruction.id]!;
      draft.locals[copy.id] = new Variable(name, variable, this.relocate(position), artificial, true);
    } else if ((copy.op === "br" || copy.op === "switch") && copy.loop) {
      const { start, end, mustProgress } = copy.loop;
      const loop = this.loops.get(copy.loop) ?? {
        start: this.relocate(start),
        end: this.relocate(end),
        mustProgress,
      };
      this.loops.set(copy.loop, loop);
      copy = draft.derive(
        copy,
        copy.op === "br"
          ? { op: "br", operands: copy.operands, loop }
          : { op: "switch", operands: copy.operands, cases: copy.cases, loop },
        copy.type,
      );
    }
    this.values[instruction.id] = copy;
    block.instructions.push(copy);
    return copy;
  }

  /** The same position, with this call at the end of its chain. */
  private relocate(position: SourcePosition | undefined): SourcePosition | undefined {
    if (!position || !this.call.position) return this.call.position;
    let moved = this.positions.get(position);
    if (!moved) {
      const { file, line, column, scope } = position;
      moved = { file, line, column, scope, inlinedAt: this.relocate(position.inlinedAt) };
      this.positions.set(position, moved);
    }
    return moved;
  }

  private copyByValue(source: Value, bytes: bigint, name: string): Value {
    const { draft, call } = this;
    const alloca = makeTemporary(draft, call, bytes, name);
    call.block.instructions.push(alloca, makeCopy(draft, call, alloca, source, bytes));
    return alloca;
  }
}
