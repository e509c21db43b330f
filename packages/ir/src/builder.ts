import { addressSteps, createBlock, numberBody } from "./create";
import type { DataLayout } from "./data-layout";
import { findLoops } from "./flow/loops";
import { createInstruction } from "./instruction";
import { C } from "./language/c";
import { type FunctionAttributes, unknownAttributes, type ValueAttributes } from "./model/attributes";
import type { Binary, CastOp, IntPredicate, Operation, Phi } from "./model/operations";
import type { FunctionType, Type } from "./model/types";
import type {
  Argument,
  Block,
  Body,
  Instruction,
  InstructionOf,
  IrFunction,
  Module,
  Value,
} from "./model/values";
import { callsIn } from "./queries";
import { verifyBody } from "./verify";

/** A function without a body, whose symbol its module doesn't list. */
export function declareFunction(
  module: Module,
  name: string,
  signature: FunctionType,
  attributes: FunctionAttributes = unknownAttributes,
): IrFunction {
  return {
    kind: "function",
    name,
    module,
    signature,
    attributes,
    type: module.layout.pointer(),
    linkage: "external",
    interposable: false,
    defined: false,
    irLine: 0,
    arguments: signature.parameters.map((type, id) => ({
      kind: "argument",
      id,
      name: String(id),
      type,
      attributes: {},
    })),
    resultAttributes: {},
    subprogram: () => undefined,
    mayHaveLoops: () => false,
    calls: () => [],
    body: () => undefined,
  };
}

/** The header of a function to build. */
export interface FunctionHeader {
  /** Made the types below. */
  readonly layout: DataLayout;
  readonly parameters: readonly {
    readonly name: string;
    readonly type: Type;
    readonly attributes?: ValueAttributes;
  }[];
  /** `void` by default. */
  readonly result?: Type;
  readonly attributes?: FunctionAttributes;
}

/**
 * Builds one function, in a module of its own. Instructions go to the end of {@link FunctionBuilder.current}.
 * @example
 * ```ts
 * import { DataLayout, FunctionBuilder, Interpreter } from "@x/ir";
 *
 * const layout = new DataLayout();
 * const i32 = layout.int(32);
 * const builder = new FunctionBuilder("square", { layout, parameters: [{ name: "x", type: i32 }], result: i32 });
 * const x = builder.arguments[0]!;
 * builder.return(builder.binary("mul", x, x));
 * const outcome = new Interpreter().run(builder.finish(), [7n]);
 * if (outcome.kind === "returned") console.log(String(outcome.value)); // → 49
 * ```
 */
export class FunctionBuilder {
  readonly arguments: readonly Argument[];
  /** At first, the entry. */
  current: Block;
  private readonly layout: DataLayout;
  private readonly body: Body;
  private unnamed = 0;

  constructor(name: string, { layout, parameters, result = layout.void, attributes }: FunctionHeader) {
    const functions: IrFunction[] = [];
    const module: Module = {
      file: "<built>",
      sourceName: undefined,
      target: layout.target,
      language: C,
      layout,
      functions,
      symbol: (wanted) => functions.find((fn) => fn.name === wanted),
      globals: () => [],
      aliasType: () => undefined,
      mayMention: () => functions,
    };
    this.layout = layout;
    this.arguments = parameters.map((parameter, id) => ({
      kind: "argument",
      id,
      attributes: {},
      ...parameter,
    }));
    const signature = layout.function(
      result,
      parameters.map(({ type }) => type),
    );
    const fn: IrFunction = {
      ...declareFunction(module, name, signature, attributes),
      defined: true,
      arguments: this.arguments,
      mayHaveLoops: () => {
        const { loops, irreducible } = findLoops(this.body);
        return loops.length + irreducible.length > 0;
      },
      calls: (skips) => callsIn(this.body, skips),
      body: () => this.body,
    };
    functions.push(fn);
    this.body = { function: fn, blocks: [], valueCount: 0 };
    this.current = this.block("entry");
  }

  /** Adds a block, without making it current. */
  block(name: string): Block {
    const block = createBlock(name, 0);
    this.body.blocks.push(block);
    return block;
  }

  /** Adds any operation. The other methods are shorthand for this one. */
  emit(operation: Operation, type: Type = this.layout.void, name?: string, flags = 0): Instruction {
    const result = type.kind === "void" ? "" : (name ?? String(this.unnamed++));
    const instruction = createInstruction(operation, result, type, flags, this.current, undefined, 0);
    this.current.instructions.push(instruction);
    return instruction;
  }

  binary(op: Binary["op"], left: Value, right: Value, flags = 0, name?: string): Instruction {
    return this.emit({ op, operands: [left, right] }, left.type, name, flags);
  }

  cast(op: CastOp, source: Value, type: Type, name?: string): Instruction {
    return this.emit({ op, operands: [source] }, type, name);
  }

  compare(predicate: IntPredicate, left: Value, right: Value, name?: string): Instruction {
    return this.emit({ op: "icmp", predicate, operands: [left, right] }, this.layout.int(1), name);
  }

  /** `getelementptr` over `source`. */
  address(source: Type, base: Value, indices: readonly Value[], flags = 0, name?: string): Instruction {
    const steps = addressSteps(source, indices);
    if (!steps) throw new Error(`these indices don't fit ${source.text}`);
    return this.emit({ op: "getelementptr", operands: [base, ...indices], steps }, base.type, name, flags);
  }

  alloca(allocated: Type, name?: string): Instruction {
    const one: Value = { kind: "int", type: this.layout.int(32), value: 1n };
    return this.emit(
      { op: "alloca", operands: [one], allocated, align: allocated.align },
      this.layout.pointer(),
      name,
    );
  }

  load(type: Type, pointer: Value, name?: string): Instruction {
    return this.emit(plainLoad(type, pointer, type.align), type, name);
  }

  store(pointer: Value, value: Value): Instruction {
    return this.emit(plainStore(pointer, value, value.type.align));
  }

  call(callee: IrFunction, args: readonly Value[], name?: string): Instruction {
    return this.emit(plainCall(callee, args), callee.signature.result, name);
  }

  /** A phi without operands: push them, and their blocks, once they exist. */
  phi(type: Type, name?: string): InstructionOf<Phi> {
    return this.emit({ op: "phi", operands: [], incoming: [] }, type, name) as InstructionOf<Phi>;
  }

  jump(target: Block): void {
    this.emit({ op: "br", operands: [], loop: undefined });
    this.current.successors = [target];
  }

  branch(condition: Value, ifTrue: Block, ifFalse: Block): void {
    this.emit({ op: "br", operands: [condition], loop: undefined });
    this.current.successors = [ifTrue, ifFalse];
  }

  return(result?: Value): void {
    this.emit({ op: "ret", operands: result ? [result] : [] });
  }

  /** Numbers the function and returns it. Throws if it is not in SSA form. */
  finish(): IrFunction {
    for (const block of this.body.blocks) {
      const op = block.instructions.at(-1)?.op;
      const ends = block.successors.length > 0 || op === "ret" || op === "unreachable" || op === "opaque";
      if (!ends) throw new Error(`%${block.name} has no terminator`);
    }
    numberBody(this.body);
    const violation = verifyBody(this.body);
    if (violation) throw new Error(violation.message);
    return this.body.function;
  }
}

/** A load that is neither volatile, atomic nor tagged. */
export function plainLoad(type: Type, pointer: Value, align: number): Operation {
  const bytes = Number(type.storeSize);
  return {
    op: "load",
    operands: [pointer],
    bytes,
    align,
    volatile: false,
    atomic: false,
    tag: undefined,
    range: undefined,
  };
}

/** A store that is neither volatile, atomic nor tagged. */
export function plainStore(pointer: Value, value: Value, align: number): Operation {
  const bytes = Number(value.type.storeSize);
  return {
    op: "store",
    operands: [pointer, value],
    bytes,
    align,
    volatile: false,
    atomic: false,
    tag: undefined,
  };
}

/** A call with the attributes of its callee. */
export function plainCall(callee: IrFunction, args: readonly Value[]): Operation {
  return {
    op: "call",
    operands: [callee, ...args],
    attributes: callee.attributes,
    argumentAttributes: args.map((_, k) => callee.arguments[k]?.attributes ?? {}),
    resultAttributes: callee.resultAttributes,
  };
}
