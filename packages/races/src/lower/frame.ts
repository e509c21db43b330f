import {
  type Block,
  type Body,
  calledFunction,
  copyInstruction,
  createInstruction,
  type DebugVariable,
  type Instruction,
  type IrFunction,
  isCall,
  type LoopMetadata,
  lifetimeMarker,
  numberBody,
  reversePostOrder,
  type SourcePosition,
  terminator,
  type Value,
} from "@x/ir";
import type { Construct } from "./constructs";
import { Cursor, type LoweredProgram } from "./program";

/**
 * One call of a function, copied into the lowered program. No exception may leave a construct, so the copy has no
 * unwinding edges.
 */
export class Frame {
  /** The first is the entry. Lowering adds to them. */
  readonly blocks: Block[];
  /** The variables of the source, by their addresses. */
  readonly variables = new Map<Value, DebugVariable>();
  /** Where the life of each local starts. Temporaries without lifetime markers are missing. */
  readonly homes = new Map<Value, Block>();
  readonly locals: Instruction[] = [];
  /** The locals that live as long as the call, and have no lifetime markers of their own. */
  readonly perCall: Instruction[] = [];
  /** The blocks with a call whose exceptions this function catches. */
  readonly guarded: Block[] = [];
  readonly #positions = new Map<SourcePosition, SourcePosition>();
  readonly #loops = new Map<LoopMetadata, LoopMetadata>();

  /** @param inlinedAt Given if reports should show the call in place of the function's own lines. */
  constructor(
    readonly program: LoweredProgram,
    readonly fn: IrFunction,
    args: readonly Value[],
    readonly context: Construct | undefined,
    readonly inlinedAt: SourcePosition | undefined,
  ) {
    const written = fn.body()!;
    const reached = new Set([written.blocks[0]!]);
    for (const block of reached) for (const next of normalSuccessors(block)) reached.add(next);
    const blocks = new Map(
      written.blocks
        .filter((block) => reached.has(block))
        .map((block) => [block, program.block(block.name, context, this.#inlinedFrom)]),
    );
    this.blocks = [...blocks.values()];
    const values = new Map<Value, Value>(
      fn.arguments.map((each) => [each, this.#argument(each, args[each.id]!)]),
    );
    const copies: Instruction[] = [];
    for (const [block, copy] of blocks) {
      copy.successors = normalSuccessors(block).map((next) => blocks.get(next)!);
      for (const instruction of block.instructions) {
        const made = this.#copy(instruction, copy, block.id === 0);
        program.sources.set(made, instruction);
        values.set(instruction, made);
        copies.push(made);
      }
      if (terminator(block).op !== "invoke") continue;
      new Cursor(program, copy, undefined).jump(copy.successors[0]!);
      if (isCaught(block.successors[1]!)) this.guarded.push(copy);
    }
    const mapped = (value: Value): Value => values.get(value) ?? value;
    for (const copy of copies) {
      if (copy.op === "phi") {
        const arms = copy.incoming.flatMap((from, at) =>
          blocks.has(from) ? [[from, copy.operands[at]!] as const] : [],
        );
        copy.incoming.splice(0, Infinity, ...arms.map(([from]) => blocks.get(from)!));
        copy.operands.splice(0, Infinity, ...arms.map(([, value]) => value));
      }
      const { operands } = copy;
      for (let k = 0; k < operands.length; k++) operands[k] = mapped(operands[k]!);
    }
    for (const copy of copies) {
      const marker = lifetimeMarker(copy);
      if (marker?.kind === "start") this.homes.set(program.resolve(marker.pointer), copy.block);
    }
    for (const [block, copy] of blocks) {
      copy.bindings = block.bindings
        .filter(
          ({ value, variable }) =>
            (value.kind !== "instruction" || values.has(value)) && !variable.name.startsWith("loopscope_"),
        )
        .map((binding) => ({
          ...binding,
          value: mapped(binding.value),
          position: this.#relocate(binding.position),
        }));
      for (const { kind, value, variable } of copy.bindings)
        if (kind === "address") this.#declare(value, variable, copy);
    }
  }

  /** What a language promises of a procedure's arguments doesn't hold of its caller's variables. */
  get #inlinedFrom(): IrFunction | undefined {
    return this.fn === this.program.root ? undefined : this.fn;
  }

  /** The blocks as a body, for dominators and loops. */
  body(): Body {
    const body = { function: this.fn, blocks: this.blocks, valueCount: 0 };
    numberBody(body);
    return body;
  }

  /** In an order that control follows. */
  ordered(): readonly Block[] {
    return reversePostOrder(this.body());
  }

  block(name: string, owner: Construct | undefined): Block {
    const block = this.program.block(name, owner, this.#inlinedFrom);
    this.blocks.push(block);
    return block;
  }

  #declare(address: Value, variable: DebugVariable, block: Block): void {
    if (address.kind !== "instruction" || address.op !== "alloca" || !this.locals.includes(address)) return;
    this.variables.set(address, variable);
    // The stand-in for a `do` variable lives only in its loop, like a temporary.
    if (this.homes.has(address) || address.name.startsWith("counter.")) return;
    this.homes.set(address, block);
    // Each call has parameters of its own, and in Fortran all its locals.
    if (block !== this.blocks[0] || this.context === undefined) return;
    // A reference, `this` and the descriptor of a dummy array only lead to storage, and a task takes them with it.
    const { type, artificial, parameter } = variable;
    const isHandle =
      artificial ||
      (type.kind === "pointer" && type.reference) ||
      (type.kind === "array" && parameter !== undefined);
    if (!isHandle) this.perCall.push(address);
    const cursor = new Cursor(this.program, this.blocks[0]!, undefined);
    cursor.lifetime("start", address);
    cursor.block.instructions.unshift(cursor.block.instructions.pop()!);
  }

  /** An object that is passed by value becomes a local like any other. */
  #argument({ name, attributes: { byval } }: IrFunction["arguments"][number], actual: Value): Value {
    if (byval === undefined) return actual;
    const { layout } = this.program;
    const local = this.program.variable(name, layout.array(layout.int(8), byval), this.context);
    const cursor = new Cursor(this.program, this.blocks[0]!, this.inlinedAt);
    cursor.copyBytes(local, actual, cursor.int(byval, 64));
    this.locals.push(local);
    return local;
  }

  #copy(instruction: Instruction, block: Block, isEntry: boolean): Instruction {
    const { name, type, flags, irLine } = instruction;
    const position = this.#relocate(instruction.position);
    const isHoisted = instruction.op === "alloca" && isEntry && instruction.operands[0].kind === "int";
    const home = isHoisted ? this.program.blocks[0]! : block;
    let copy = copyInstruction(instruction, home, position, irLine);
    if (copy.op === "invoke") {
      const { operands, attributes, argumentAttributes, resultAttributes } = copy;
      const call = { op: "call", operands, attributes, argumentAttributes, resultAttributes } as const;
      copy = createInstruction(call, name, type, flags, home, position, irLine);
    } else if (copy.op === "br" && copy.loop !== undefined) {
      const branch = { op: "br", operands: copy.operands, loop: this.#ownLoop(copy.loop) } as const;
      copy = createInstruction(branch, name, type, flags, home, position, irLine);
    } else if (copy.op === "alloca") this.locals.push(copy);
    home.instructions.push(copy);
    return copy;
  }

  /** The back edges of two copies of one loop must not pass for those of one loop. */
  #ownLoop(loop: LoopMetadata): LoopMetadata {
    const own = this.#loops.get(loop) ?? {
      ...loop,
      start: this.#relocate(loop.start),
      end: this.#relocate(loop.end),
    };
    this.#loops.set(loop, own);
    return own;
  }

  #relocate(position: SourcePosition | undefined): SourcePosition | undefined {
    if (this.inlinedAt === undefined || position === undefined) return position ?? this.inlinedAt;
    const moved = this.#positions.get(position) ?? { ...position, inlinedAt: this.inlinedAt };
    this.#positions.set(position, moved);
    return moved;
  }
}

function normalSuccessors(block: Block): Block[] {
  return terminator(block).op === "invoke" ? block.successors.slice(0, 1) : block.successors;
}

/** Whether a handler that goes on with the program can follow a landing pad. */
function isCaught(pad: Block): boolean {
  const reached = new Set([pad]);
  for (const block of reached) {
    if (terminator(block).op === "ret") return true;
    for (const next of block.successors) reached.add(next);
  }
  return false;
}

/** The name of the function that an instruction calls. */
export function calleeName(instruction: Instruction): string | undefined {
  if (!isCall(instruction)) return undefined;
  const [callee] = instruction.operands;
  const target = "op" in callee && callee.op === "bitcast" ? callee.operands[0] : callee;
  return target.kind === "function" ? target.name : calledFunction(instruction)?.name;
}

/** Whether the program starts there. flang's own `main` calls the main program and nothing else. */
export function isMain({ name }: Pick<IrFunction, "name">): boolean {
  return name === "main" || name === "_QQmain";
}
