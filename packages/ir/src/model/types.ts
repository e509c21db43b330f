/** How a type sits in memory under the target's data layout. */
export interface Layout {
  /** Bytes between array elements, padding included. 0 unless `sized`. */
  readonly size: bigint;
  /** Bytes that a load or a store touches. */
  readonly storeSize: bigint;
  readonly align: number;
  /** False for `void`, functions, opaque structs, and anything that holds a scalable vector. */
  readonly sized: boolean;
  /** LLVM's spelling, with every pointer written `ptr`. Types of one module are equal iff this is. */
  readonly text: string;
}

/** An integer without a sign: operations give it one. */
export interface IntType extends Layout {
  readonly kind: "int";
  readonly bits: number;
}

/** A floating-point type; `text` tells `half` from `bfloat`. */
export interface FloatType extends Layout {
  readonly kind: "float";
  readonly bits: number;
}

/** A pointer. Typed pointers lose their pointee, which has no meaning. */
export interface PointerType extends Layout {
  readonly kind: "pointer";
  readonly bits: number;
  /** The width in which `getelementptr` computes offsets. */
  readonly indexBits: number;
  readonly addressSpace: number;
}

/** An array or a vector. A scalable vector is not `sized`. */
export interface SequenceType extends Layout {
  readonly kind: "array" | "vector";
  readonly element: Type;
  readonly length: bigint;
}

/** A struct, named or literal. */
export interface StructType extends Layout {
  readonly kind: "struct";
  readonly name: string | undefined;
  readonly fields: readonly Type[];
  /** The byte offset of each field. */
  readonly offsets: readonly bigint[];
}

/** The type of a function. */
export interface FunctionType extends Layout {
  readonly kind: "function";
  readonly result: Type;
  readonly parameters: readonly Type[];
  readonly variadic: boolean;
}

/** `void`, or (as `other`) a label, token, metadata or target type. */
export interface EmptyType extends Layout {
  readonly kind: "void" | "other";
}

/** The type of a value. */
export type Type = IntType | FloatType | PointerType | SequenceType | StructType | FunctionType | EmptyType;

/** The machine that a module was compiled for. */
export interface Target {
  /** Empty when the module names none. */
  readonly triple: string;
  readonly dataLayout: string;
  readonly pointerBits: number;
  readonly littleEndian: boolean;
}
