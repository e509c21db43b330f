import {
  type Block,
  type Body,
  createBlock,
  createInstruction,
  type DataLayout,
  Flag,
  type Instruction,
  type IntegerOp,
  type IntType,
  type IrFunction,
  intConstant,
  linkBlocks,
  type Operation,
  phisOf,
  plainCall,
  plainLoad,
  plainStore,
  type Type,
  terminator,
  type Value,
} from "@x/ir";

/** Instructions that do nothing if their result is not used. */
const KEPT_UNUSED = /^(store|call|invoke|br|switch|ret|unreachable|opaque)$/;

/** Changes a body that has just been read. Insertions and replacements take effect at the next `commit`. */
export class Editor {
  readonly layout: DataLayout;
  readonly i64: IntType;
  readonly #before = new Map<Instruction, Instruction[]>();
  readonly #removed = new Set<Instruction>();
  readonly #replacements = new Map<Value, Value>();
  #users: Map<Value, Instruction[]> | undefined;
  #count = 0;

  constructor(readonly body: Body) {
    this.layout = body.function.module.layout;
    this.i64 = this.layout.int(64);
  }

  /** All of them as of the last commit, in the order of the blocks. */
  instructions(): Instruction[] {
    return this.body.blocks.flatMap(({ instructions }) => instructions);
  }

  /** As of the last commit. */
  users(value: Value): readonly Instruction[] {
    if (this.#users === undefined) {
      this.#users = new Map();
      for (const user of this.instructions()) {
        for (const operand of user.operands) {
          if (operand.kind !== "instruction" && operand.kind !== "argument") continue;
          if (!this.#users.get(operand)?.push(user)) this.#users.set(operand, [user]);
        }
      }
    }
    return this.#users.get(value) ?? [];
  }

  /** Makes instructions just before one that was there at the last commit, at the position of `model`. */
  before(anchor: Instruction, model: Instruction = anchor): Emitter {
    return new Emitter(this, anchor.block, model, (made) => {
      if (!this.#before.get(anchor)?.push(made)) this.#before.set(anchor, [made]);
    });
  }

  /** Makes instructions at the end of a block that has no terminator yet. */
  atEnd(block: Block, model: Instruction): Emitter {
    return new Emitter(this, block, model, (made) => block.instructions.push(made));
  }

  /** A slot in the frame that serves one statement. */
  temporary(type: Type, model: Instruction): Instruction {
    const operation: Operation = {
      op: "alloca",
      operands: [intConstant(this.i64, 1)],
      allocated: type,
      align: type.align,
    };
    return this.before(this.body.blocks[0]!.instructions[0]!, model).emit(operation, this.layout.pointer());
  }

  freshName(): string {
    return `v${this.#count++}`;
  }

  remove(instruction: Instruction): void {
    this.#removed.add(instruction);
  }

  /** Removes an instruction, and gives its users another value. */
  replace(old: Instruction, value: Value): void {
    this.#replacements.set(old, value);
    this.#removed.add(old);
  }

  /** What a value will be after the next commit. */
  resolve(value: Value): Value {
    const next = this.#replacements.get(value);
    return next === undefined ? value : this.resolve(next);
  }

  /** An empty block, listed after another. */
  addBlock(name: string, after: Block): Block {
    const block = createBlock(name, after.irLine);
    this.body.blocks.splice(this.body.blocks.indexOf(after) + 1, 0, block);
    return block;
  }

  /** Puts a block on the edge from one block to another. It is listed after `after`. */
  splitEdge(from: Block, to: Block, name: string, after = from): Block {
    const block = this.addBlock(name, after);
    this.atEnd(block, terminator(from)).jump(to);
    from.successors = from.successors.map((next) => (next === to ? block : next));
    block.predecessors = [from];
    to.predecessors = to.predecessors.map((each) => (each === from ? block : each));
    renameIncoming(to, from, block);
    return block;
  }

  /** Moves an instruction and all after it to a new block, and leaves the old one without a terminator. */
  splitBefore(instruction: Instruction): Block {
    const { block } = instruction;
    const rest = this.addBlock(this.freshName(), block);
    rest.instructions = block.instructions.splice(block.instructions.indexOf(instruction));
    for (const moved of rest.instructions) moved.block = rest;
    rest.successors = block.successors;
    for (const next of rest.successors) renameIncoming(next, block, rest);
    return rest;
  }

  commit(): void {
    for (const block of this.body.blocks) {
      const instructions: Instruction[] = [];
      const add = (instruction: Instruction): void => {
        this.#before.get(instruction)?.forEach(add);
        if (this.#removed.has(instruction)) return;
        instruction.block = block;
        instructions.push(instruction);
      };
      block.instructions.forEach(add);
      block.instructions = instructions;
      if (this.#replacements.size === 0) continue;
      for (const { operands } of instructions)
        for (let k = 0; k < operands.length; k++) operands[k] = this.resolve(operands[k]!);
      block.bindings = block.bindings.map((binding) => ({ ...binding, value: this.resolve(binding.value) }));
    }
    for (const table of [this.#before, this.#removed, this.#replacements]) table.clear();
    this.#users = undefined;
    linkBlocks(this.body.blocks);
  }

  /** Commits, and removes what only computes a value that nothing needs. */
  sweep(): void {
    this.commit();
    const all = this.instructions();
    const needed = new Set<Value>(
      all.filter((each) => KEPT_UNUSED.test(each.op) || (each.op === "load" && each.volatile)),
    );
    for (const { bindings } of this.body.blocks) for (const { value } of bindings) needed.add(value);
    for (const value of needed)
      if (value.kind === "instruction") for (const each of value.operands) needed.add(each);
    for (const instruction of all) if (!needed.has(instruction)) this.remove(instruction);
    this.commit();
  }
}

function renameIncoming(to: Block, old: Block, block: Block): void {
  for (const { incoming } of phisOf(to)) if (incoming.includes(old)) incoming[incoming.indexOf(old)] = block;
}

/** Makes instructions at one place. */
export class Emitter {
  constructor(
    readonly editor: Editor,
    readonly block: Block,
    readonly model: Instruction,
    private readonly add: (made: Instruction) => void,
  ) {}

  emit(operation: Operation, type: Type, flags = 0): Instruction {
    const name = type.kind === "void" ? "" : this.editor.freshName();
    const made = createInstruction(
      operation,
      name,
      type,
      flags,
      this.block,
      this.model.position,
      this.model.irLine,
    );
    this.add(made);
    return made;
  }

  /** Arithmetic that doesn't overflow. */
  exact(op: IntegerOp, left: Value, right: Value | bigint): Instruction {
    const other = typeof right === "bigint" ? intConstant(left.type as IntType, right) : right;
    return this.emit({ op, operands: [left, other] }, left.type, Flag.nsw);
  }

  /** A signed integer in another width, in which it fits. */
  convert(value: Value, type: IntType): Value {
    if (value.type === type) return value;
    if (value.kind === "int") return intConstant(type, value.value);
    const isNarrower = type.bits < (value.type as IntType).bits;
    return this.emit(
      { op: isNarrower ? "trunc" : "sext", operands: [value] },
      type,
      isNarrower ? Flag.nsw : 0,
    );
  }

  /** `pointer + bytes`. */
  offset(pointer: Value, bytes: Value | bigint): Value {
    if (bytes === 0n) return pointer;
    const index = typeof bytes === "bigint" ? intConstant(this.editor.i64, bytes) : bytes;
    const step = {
      kind: "index",
      stride: 1n,
      length: undefined,
      element: this.editor.layout.int(8),
    } as const;
    return this.emit(
      { op: "getelementptr", operands: [pointer, index], steps: [step] },
      pointer.type,
      INBOUNDS,
    );
  }

  load(type: Type, pointer: Value): Instruction {
    return this.emit(plainLoad(type, pointer, type.align), type);
  }

  store(pointer: Value, value: Value): Instruction {
    return this.emit(plainStore(pointer, value, value.type.align), this.editor.layout.void);
  }

  call(callee: IrFunction, ...args: Value[]): Instruction {
    return this.emit(plainCall(callee, args), callee.signature.result);
  }

  /** Ends the block. */
  jump(to: Block): void {
    this.emit({ op: "br", operands: [], loop: undefined }, this.editor.layout.void);
    this.block.successors = [to];
  }
}

export const INBOUNDS: number = Flag.inbounds | Flag.nusw;

/** Sets fields of an instruction that nothing has seen yet. Those of its operation are in `details`. */
export function amend<Made extends Instruction>(instruction: Made, fields: Partial<Made>): void {
  const { flags, name, ...details } = fields;
  Object.assign(instruction, flags !== undefined && { flags }, name !== undefined && { name });
  Object.assign((instruction as unknown as { details: object }).details, details);
}
