import {
  type Alloca,
  type Block,
  createBlock,
  createInstruction,
  type DataLayout,
  declareFunction,
  type GlobalVariable,
  type Instruction,
  type IrFunction,
  intConstant,
  type LoopMetadata,
  type MemoryAccess,
  type Operation,
  type SourcePosition,
  type Type,
  type Value,
  type ValueAttributes,
} from "@x/ir";
import type { Construct, Copy, Mark } from "./constructs";
import type { Basis } from "./restrict";

/** Something in a construct whose meaning is not modelled. */
export interface Gap {
  readonly construct: Construct;
  readonly what:
    | "word"
    | "handler"
    | "jump"
    | "copy"
    | "barrier"
    | "orphan"
    | "unjoined"
    | "relaxed"
    | "device";
  /** The directive, the clause or the variable. */
  readonly name: string;
}

/** What lowering needs to know of the translation unit. */
export interface UnitRules {
  readonly hasConstructors: boolean;
  readonly listsAllCopies: boolean;
  /** Whether a directive moves data to or from a device outside any construct. */
  readonly keepsDataOnDevice: boolean;
  isThreadPrivate(variable: Value): boolean;
  /** Whether code outside all parallel regions may assign it. */
  maySetSerially(variable: GlobalVariable): boolean;
}

/** A function in the making, in which threads are iterations of a loop and each private copy is a variable. */
export class LoweredProgram {
  readonly layout: DataLayout;
  /** The first holds the allocas. */
  readonly blocks: Block[] = [];
  /** The innermost construct around each block of the user's code, and around each variable's declaration. */
  readonly owners = new Map<Block | Instruction, Construct | undefined>();
  /** By the function that the call names. */
  readonly marks = new Map<Value, Mark>();
  readonly constructs: Construct[] = [];
  readonly copies: Copy[] = [];
  readonly gaps: Gap[] = [];
  /** The variables that `copyin` clauses name, each with its `directive` node. */
  readonly copiedIn: { readonly construct: Construct; readonly address: Value; readonly bytes: bigint }[] =
    [];
  /** The atomic loads and stores. */
  readonly atomics = new Map<Instruction, "ordering" | "relaxed">();
  /** The accesses to originals that the clauses of a worksharing directive make. The implementation orders them. */
  readonly clauseAccesses = new Map<Instruction, Copy>();
  /** For a team, the thread number and the size. For a task, the number of the thread that runs it. */
  readonly identities = new Map<Construct, { readonly number: Value; readonly size?: Value }>();
  /** The instruction as written that each one is a copy of. */
  readonly sources = new Map<Instruction, Instruction>();
  /** For the accesses of inlined functions that have `restrict` parameters. */
  readonly bases = new Map<Instruction, Basis>();
  /** The functions that a team calls, and that were not inlined. */
  readonly refused = new Set<IrFunction>();
  /** Uses of the keys will become uses of the values. */
  readonly replacements = new Map<Value, Value>();
  /** The variable that holds the default size of a team, if this function alone decides it. */
  defaultSize: Instruction | undefined;

  constructor(
    readonly root: IrFunction,
    readonly rules: UnitRules,
  ) {
    this.layout = root.module.layout;
    this.block("entry", undefined);
  }

  block(name: string, owner: Construct | undefined, inlinedFrom?: IrFunction): Block {
    const block = createBlock(name, 0, inlinedFrom);
    this.blocks.push(block);
    this.owners.set(block, owner);
    return block;
  }

  construct(construct: Construct): Construct {
    this.constructs.push(construct);
    return construct;
  }

  variable(
    name: string,
    allocated: Type,
    owner: Construct | undefined,
    association?: Alloca["association"],
  ): Instruction {
    const operands: [Value] = [intConstant(this.layout.int(32), 1)];
    const alloca = new Cursor(this, this.blocks[0]!, undefined).add(
      { op: "alloca", operands, allocated, align: allocated.align, association },
      this.layout.pointer(),
      name,
    );
    this.owners.set(alloca, owner);
    return alloca;
  }

  /** What a value has been replaced by, without casts between pointers. */
  resolve(value: Value): Value {
    const next = this.replacements.get(value);
    if (next !== undefined) return this.resolve(next);
    const isCast = "op" in value && value.op === "bitcast" && value.type === value.operands[0].type;
    return isCast ? this.resolve(value.operands[0]!) : value;
  }
}

/** What a made-up call does with the pointers that it is given, and what it returns. */
interface CallShape {
  readonly name?: string;
  readonly type?: Type;
  readonly access?: MemoryAccess;
  readonly captures?: boolean;
  readonly result?: ValueAttributes;
}

/** Appends to a block that has no terminator yet. */
export class Cursor {
  constructor(
    readonly program: LoweredProgram,
    public block: Block,
    public position: SourcePosition | undefined,
  ) {}

  int(value: bigint | number, bits = 32): Value {
    return intConstant(this.program.layout.int(bits), value);
  }

  add(operation: Operation, type: Type = this.program.layout.void, name = "", flags = 0): Instruction {
    const instruction = createInstruction(operation, name, type, flags, this.block, this.position, 0);
    this.block.instructions.push(instruction);
    return instruction;
  }

  load(pointer: Value, type: Type): Instruction {
    return this.add({ op: "load", operands: [pointer], range: undefined, ...plainAccess(type) }, type);
  }

  store(pointer: Value, value: Value): Instruction {
    return this.add({ op: "store", operands: [pointer, value], ...plainAccess(value.type) });
  }

  /** Sign-extends or truncates an integer. */
  resize(value: Value, type: Type): Value {
    if (value.type === type) return value;
    return this.add(
      { op: value.type.storeSize < type.storeSize ? "sext" : "trunc", operands: [value] },
      type,
    );
  }

  compare(predicate: "eq" | "ne" | "slt", left: Value, right: Value): Instruction {
    return this.add({ op: "icmp", predicate, operands: [left, right] }, this.program.layout.int(1));
  }

  /** A call that returns, and touches only what its pointers lead to. No two of its results need be equal. */
  call(mark: Mark | undefined, args: readonly Value[], shape: CallShape = {}): Instruction {
    const { layout, root, marks } = this.program;
    const {
      name = `loopscope.${mark?.kind}`,
      type = layout.void,
      access = "none",
      captures,
      result = {},
    } = shape;
    // A call that touched nothing would be a function of its arguments, so one with a result reads itself.
    const readsItself = type !== layout.void && mark !== undefined;
    const attributes = {
      memory: { argument: readsItself ? "read" : access, inaccessible: "none", errno: "none", other: "none" },
      flags: new Set(["nounwind", "willreturn"]),
    } as const;
    const parameters = [...args.map((each) => each.type), ...(readsItself ? [layout.pointer()] : [])];
    const callee = declareFunction(root.module, name, layout.function(type, parameters), attributes);
    if (mark !== undefined) marks.set(callee, mark);
    return this.add(
      {
        op: "call",
        operands: [callee, ...args, ...(readsItself ? [callee] : [])],
        attributes,
        argumentAttributes: parameters.map((_, at) =>
          at < args.length ? { access, nocapture: !captures } : {},
        ),
        resultAttributes: result,
      },
      type,
      mark?.kind,
    );
  }

  /** An access to some part of the object. */
  touch(pointer: Value, access: "read" | "write", isText = false): Instruction {
    return this.call({ kind: "opaque", isText }, [pointer], { access });
  }

  /** Without a source, it writes unknown bytes. */
  copyBytes(to: Value, from: Value | undefined, bytes: Value): Instruction {
    const source = from ?? this.call({ kind: "opaque" }, [], { type: this.program.layout.int(8) });
    const name = from === undefined ? "llvm.memset.p0.i64" : "llvm.memcpy.p0.p0.i64";
    return this.call(undefined, [to, source, bytes, this.int(0, 1)], { name, access: "readwrite" });
  }

  lifetime(end: "start" | "end", variable: Value): void {
    this.call(undefined, [variable], { name: `llvm.lifetime.${end}.p0` });
  }

  /** Whether this thread runs the block that follows. */
  choose(): Instruction {
    return this.call({ kind: "choice" }, [], { type: this.program.layout.int(1) });
  }

  jump(to: Block, loop?: LoopMetadata): void {
    this.add({ op: "br", operands: [], loop });
    this.block.successors = [to];
  }

  branch(condition: Value, ifTrue: Block, ifFalse: Block, loop?: LoopMetadata): void {
    this.add({ op: "br", operands: [condition], loop });
    this.block.successors = [ifTrue, ifFalse];
  }
}

function plainAccess(type: Type) {
  return { bytes: Number(type.storeSize), align: type.align, volatile: false, atomic: false, tag: undefined };
}

/** Tells the phis of a block that an edge now comes from elsewhere. */
export function renameIncoming(block: Block, from: Block, to: Block): void {
  for (const phi of block.instructions) {
    if (phi.op !== "phi") break;
    phi.incoming.forEach((each, at) => {
      if (each === from) phi.incoming[at] = to;
    });
  }
}
