import type { FunctionAttributes, ValueAttributes, WrappedRange } from "./attributes";
import type { AliasTag, LoopMetadata } from "./debug";
import type { StructType, Type } from "./types";
import type { Block, Value } from "./values";

/** Integer arithmetic and bitwise operations. */
export type IntegerOp =
  "add" | "sub" | "mul" | "sdiv" | "udiv" | "srem" | "urem" | "shl" | "lshr" | "ashr" | "and" | "or" | "xor";

/** Floating-point arithmetic. */
export type FloatOp = "fadd" | "fsub" | "fmul" | "fdiv" | "frem";

/** Conversions. */
export type CastOp =
  | "trunc"
  | "zext"
  | "sext"
  | "fptrunc"
  | "fpext"
  | "fptoui"
  | "fptosi"
  | "uitofp"
  | "sitofp"
  | "ptrtoint"
  | "inttoptr"
  | "bitcast"
  | "addrspacecast";

/** The predicate of an `icmp`. */
export type IntPredicate = "eq" | "ne" | "slt" | "sle" | "sgt" | "sge" | "ult" | "ule" | "ugt" | "uge";

/** The predicate of an `fcmp`. */
export type FloatPredicate =
  | "false"
  | "oeq"
  | "ogt"
  | "oge"
  | "olt"
  | "ole"
  | "one"
  | "ord"
  | "ueq"
  | "ugt"
  | "uge"
  | "ult"
  | "ule"
  | "une"
  | "uno"
  | "true";

/** Arithmetic on two scalars or two vectors: check `type.kind`. */
export interface Binary {
  readonly op: IntegerOp | FloatOp;
  readonly operands: [left: Value, right: Value];
}

/** A conversion, a negation or a `freeze`. */
export interface Unary {
  readonly op: CastOp | "fneg" | "freeze";
  readonly operands: [source: Value];
}

/** A comparison of integers or pointers. */
export interface IntCompare {
  readonly op: "icmp";
  readonly operands: [left: Value, right: Value];
  readonly predicate: IntPredicate;
}

/** A comparison of floating-point numbers. */
export interface FloatCompare {
  readonly op: "fcmp";
  readonly operands: [left: Value, right: Value];
  readonly predicate: FloatPredicate;
}

/** A choice without a branch. */
export interface Select {
  readonly op: "select";
  readonly operands: [condition: Value, ifTrue: Value, ifFalse: Value];
}

/** What a step is of a Fortran array. The steps to one element come together, the last dimension first. */
export interface Dimension {
  /**
   * - `fixed`: the operand is the index, and the stride is a constant.
   * - `extents`: the operand is `index * stride`, and the stride is the product of the extents before it.
   * - `described`: the same, with a stride in bytes from a descriptor.
   * - `rest`: the operand stands for all the constant subscripts that have constant strides.
   */
  readonly kind: "fixed" | "extents" | "described" | "rest";
  /** The index is `subscript - lower bound`. */
  readonly hasLower: boolean;
  /** How many more steps lead to the element. */
  readonly following: number;
}

/** What Fortran says of the storage that a loaded address leads to. */
export interface Pointee {
  /**
   * - `owned`: it is an allocatable's.
   * - `view`: it is that of a dummy argument or a variable of the host, and that is no target.
   * - `target`: it is that of a pointer, or of a dummy argument that may be a target.
   */
  readonly kind: "owned" | "view" | "target";
  /** Of the component or the host's variable. */
  readonly name?: string | undefined;
  /** The address is stored or passed on, so a pointer may keep it after `move_alloc` has given the storage another owner. */
  readonly isKept?: boolean;
}

/** One term of an address. */
export type AddressStep =
  | {
      /** Adds index · stride, the index being sign-extended or truncated to the pointer's index width. */
      readonly kind: "index";
      readonly stride: bigint;
      /** The declared length of the array indexed. Undefined for the first step, which indexes the pointer. */
      readonly length: bigint | undefined;
      readonly element: Type;
      readonly dimension?: Dimension;
    }
  | { readonly kind: "field"; readonly offset: bigint; readonly struct: StructType; readonly field: number };

/** `getelementptr` on a scalar pointer. The index of `steps[k]` is `operands[k + 1]`. */
export interface Address {
  readonly op: "getelementptr";
  readonly operands: [base: Value, ...indices: Value[]];
  readonly steps: readonly AddressStep[];
}

/** Reads a member of a struct or array value. */
export interface ExtractValue {
  readonly op: "extractvalue";
  readonly operands: [aggregate: Value];
  readonly path: readonly number[];
}

/** Replaces a member of a struct or array value. */
export interface InsertValue {
  readonly op: "insertvalue";
  readonly operands: [aggregate: Value, member: Value];
  readonly path: readonly number[];
}

/** Takes `operands[k]` when control arrives from `incoming[k]`. Each predecessor occurs once. */
export interface Phi {
  readonly op: "phi";
  readonly operands: Value[];
  readonly incoming: Block[];
}

/** Reserves `count` objects on the stack. The count is unsigned. */
export interface Alloca {
  readonly op: "alloca";
  readonly operands: [count: Value];
  readonly allocated: Type;
  readonly align: number;
  /** For a Fortran variable, whether a pointer may lead to it. */
  readonly association?: "exclusive" | "target";
}

/** What loads and stores share. */
export interface MemoryOperation {
  readonly bytes: number;
  readonly align: number;
  readonly volatile: boolean;
  readonly atomic: boolean;
  readonly tag: AliasTag | undefined;
}

/** Reads memory. */
export interface Load extends MemoryOperation {
  readonly op: "load";
  readonly operands: [pointer: Value];
  /** From `!range`: the result is in one of these, or is poison. */
  readonly range: readonly WrappedRange[] | undefined;
  readonly pointee?: Pointee | undefined;
  /** It reads a stride from a Fortran descriptor, which no input chooses freely. */
  readonly isStride?: boolean;
}

/** Writes memory. As in a load, the pointer comes first. */
export interface Store extends MemoryOperation {
  readonly op: "store";
  readonly operands: [pointer: Value, value: Value];
}

/** A call, or a call of an intrinsic. `invoke` ends its block, whose successors are [normal, unwind]. */
export interface Call {
  readonly op: "call" | "invoke";
  readonly operands: [callee: Value, ...args: Value[]];
  /** The call's own attributes, joined with those of a direct callee. So are the next two. */
  readonly attributes: FunctionAttributes;
  readonly argumentAttributes: readonly ValueAttributes[];
  readonly resultAttributes: ValueAttributes;
}

/** A jump to the block's only successor or, with a condition, to its successors [if true, if false]. */
export interface Branch {
  readonly op: "br";
  readonly operands: [] | [condition: Value];
  readonly loop: LoopMetadata | undefined;
}

/** Goes to the block's `successors[k + 1]` on `cases[k]` (sign-extended), else to `successors[0]`. */
export interface Switch {
  readonly op: "switch";
  readonly operands: [selector: Value];
  readonly cases: readonly bigint[];
  readonly loop: LoopMetadata | undefined;
}

/** Leaves the function, or claims that this point is never reached. */
export interface Exit {
  readonly op: "ret" | "unreachable";
  readonly operands: [] | [result: Value];
}

/**
 * Anything else. Its result is unknown and its operands escape. At the end of a block it may go to any
 * successor, or leave the function.
 */
export interface Opaque {
  readonly op: "opaque";
  readonly operands: Value[];
  /** LLVM's opcode: `atomicrmw`, `landingpad`, `shufflevector`. */
  readonly opcode: string;
  /** True if it only computes a value from its operands. Otherwise it may do anything. */
  readonly pure: boolean;
}

/** An operation that may also form a constant expression. */
export type PureOperation =
  Binary | Unary | IntCompare | FloatCompare | Select | Address | ExtractValue | InsertValue | Opaque;

/** What an instruction does. */
export type Operation = PureOperation | Phi | Alloca | Load | Store | Call | Branch | Switch | Exit;
