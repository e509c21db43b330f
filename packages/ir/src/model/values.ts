import type { DataLayout } from "../data-layout";
import type { Language } from "../language/language";
import type { FunctionAttributes, ValueAttributes } from "./attributes";
import type { AliasType, DebugVariable, SourcePosition, Subprogram } from "./debug";
import type { Call, Operation, PureOperation } from "./operations";
import type { FunctionType, IntType, PointerType, Target, Type } from "./types";

/** An integer, sign-extended: `i8 255` is −1, and so is `i1 true`. Constants are not interned. */
export interface IntConstant {
  readonly kind: "int";
  readonly type: IntType;
  readonly value: bigint;
}

/** A `half`, `bfloat`, `float` or `double`. Constants of wider types are `unknown`. */
export interface FloatConstant {
  readonly kind: "float";
  readonly type: Type;
  readonly value: number;
}

/**
 * `null` is a pointer and `zero` is an aggregate's `zeroinitializer`. `unknown` is a constant that is not
 * modelled: inline assembly, a block address, a metadata operand.
 */
export interface EmptyConstant {
  readonly kind: "null" | "zero" | "undef" | "poison" | "unknown";
  readonly type: Type;
}

/** A constant struct, array, vector or string. */
export interface AggregateConstant {
  readonly kind: "aggregate";
  readonly type: Type;
  readonly elements: readonly Constant[];
}

/** An operation on constants, with the same fields as the instruction. */
export type ConstantExpression = PureOperation & {
  readonly kind: "expression";
  readonly type: Type;
  readonly flags: number;
};

/** What variables, aliases and functions share. Each is one object in its module, and its value is its address. */
export interface GlobalSymbol {
  /** Without `@` or quotes. */
  readonly name: string;
  readonly type: PointerType;
  /** LLVM's word for it: `external`, `internal`, `private`, `linkonce_odr`, `weak`. */
  readonly linkage: string;
  /** The linker may substitute a definition that behaves differently. */
  readonly interposable: boolean;
  /** Has a body or an initializer here. */
  readonly defined: boolean;
  readonly irLine: number;
}

/** A global variable. */
export interface GlobalVariable extends GlobalSymbol {
  readonly kind: "global";
  /** Its size is `valueType.size`, which binds only if it is `defined` and not `interposable`. */
  readonly valueType: Type;
  readonly constant: boolean;
  readonly threadLocal: boolean;
  readonly align: number;
  /** Read on demand. */
  initializer(): Constant | undefined;
  /** For Fortran, whether a pointer may lead to it. */
  readonly association?: "exclusive" | "target" | undefined;
  /**
   * Read on demand. A Fortran function may have its own name for it, and sees a common block or an equivalence as a struct
   * that has no name.
   */
  variable(from?: IrFunction): DebugVariable | undefined;
}

/** Another name for (part of) a global. An `ifunc` is an interposable alias of an `unknown` constant. */
export interface GlobalAlias extends GlobalSymbol {
  readonly kind: "alias";
  aliasee(): Constant;
}

/** A function, declared or defined. */
export interface IrFunction extends GlobalSymbol {
  readonly kind: "function";
  readonly module: Module;
  readonly signature: FunctionType;
  readonly arguments: readonly Argument[];
  readonly attributes: FunctionAttributes;
  readonly resultAttributes: ValueAttributes;
  /** Read on demand. */
  subprogram(): Subprogram | undefined;
  /** False only if the body has no cycle. Much cheaper than reading the body. */
  mayHaveLoops(): boolean;
  /**
   * The calls in the body, without lifetime markers and those that name a callee which `skips`. Much cheaper than the
   * body, but one may come twice, and only its attributes, its constant operands and the types of the others are to
   * be read. May throw `InputError`.
   */
  calls(skips?: (callee: IrFunction) => boolean): Iterable<InstructionOf<Call>>;
  /** The body as it was written, read once on demand; undefined unless `defined`. May throw `InputError`. */
  body(): Body | undefined;
}

/** A value that is the same throughout a run. */
export type Constant =
  | IntConstant
  | FloatConstant
  | EmptyConstant
  | AggregateConstant
  | ConstantExpression
  | GlobalVariable
  | GlobalAlias
  | IrFunction;

/** A parameter. Its `id` is its position. All copies of a body share their function's arguments. */
export interface Argument {
  readonly kind: "argument";
  readonly id: number;
  /** Without `%` or quotes. */
  readonly name: string;
  readonly type: Type;
  readonly attributes: ValueAttributes;
}

/** What every instruction has. Only transformations write the fields that aren't read-only. */
export interface InstructionBase {
  readonly kind: "instruction";
  /** Below the body's `valueCount`. Grows along each block, so it orders the instructions of one. */
  id: number;
  /** Without `%` or quotes; empty if there is no result. May repeat in a prepared body. */
  readonly name: string;
  readonly type: Type;
  /** A union of {@link Flag} bits. */
  readonly flags: number;
  block: Block;
  readonly position: SourcePosition | undefined;
  /** Its line in the IR text; for inlined code, that of the outermost call. */
  readonly irLine: number;
}

/** An instruction, told apart by `op`. */
export type Instruction = Operation & InstructionBase;

/** The instructions of one shape: `InstructionOf<Load>`. */
export type InstructionOf<Shape extends Operation> = Shape & InstructionBase;

/** An operand, told apart by `kind`. */
export type Value = Constant | Argument | Instruction;

/** A debug record: where a source variable lives (`address`), or what it holds from here on (`value`). */
export interface Binding {
  readonly kind: "address" | "value";
  readonly variable: DebugVariable;
  /** `undef` when the record says something more complex. */
  readonly value: Value;
  readonly position: SourcePosition | undefined;
}

/** A basic block. Only transformations write its fields. */
export interface Block {
  /** Its index in the body's `blocks`. */
  id: number;
  readonly name: string;
  /** Phis first, one terminator last. Debug intrinsics are not among them. */
  instructions: Instruction[];
  /** In the terminator's order, so a block may occur twice. */
  successors: Block[];
  /** Each occurs once. */
  predecessors: Block[];
  /** The block's debug records, in order. */
  bindings: Binding[];
  readonly irLine: number;
  /** The function that this block was inlined from by `prepareForAnalysis`. */
  readonly inlinedFrom: IrFunction | undefined;
}

/** The code of a function. */
export interface Body {
  readonly function: IrFunction;
  /** The entry comes first, and has no predecessor. */
  blocks: Block[];
  /** The ids of arguments and instructions are 0 … valueCount − 1. */
  valueCount: number;
}

/** A translation unit. */
export interface Module {
  /** The name of the IR file, for messages. */
  readonly file: string;
  /** `source_filename`. */
  readonly sourceName: string | undefined;
  readonly target: Target;
  /** The language that it was compiled from. */
  readonly language: Language;
  /** Makes this module's types. */
  readonly layout: DataLayout;
  /** The functions that have a body, in the file's order. */
  readonly functions: readonly IrFunction[];
  /** The variable, alias or function (declared or defined) of that name. */
  symbol(name: string): GlobalVariable | GlobalAlias | IrFunction | undefined;
  /** All variables and aliases. Reads each, so prefer {@link Module.symbol}. */
  globals(): readonly (GlobalVariable | GlobalAlias)[];
  /** The node of type-based alias metadata with this name, if there is exactly one. */
  aliasType(name: string): AliasType | undefined;
  /** The other symbols whose definitions may mention this one. Much cheaper than reading them all. */
  mayMention(symbol: GlobalSymbol): Iterable<GlobalVariable | GlobalAlias | IrFunction>;
}
