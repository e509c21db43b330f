/** The imperative code that loop plans are lowered to, and that the three printers read. */

/** `index` counts and addresses entries and never overflows. `i32` and `i64` wrap. */
export type NumberType = "index" | "i32" | "i64" | "f32" | "f64";
export type Type = NumberType | "bool" | "array";

/** What an array holds. Positions and coordinates load as `index`, and a complex element is two f64. */
export type Element = "position" | "coordinate" | "i32" | "i64" | "f32" | "f64" | "complex";

interface Typed {
  readonly type: Type;
  /** As many values of `type` as the back end's vectors hold. */
  readonly vector?: boolean;
}

/** Identified by object identity. Printers make a unique, harmless name from the hint. */
export interface Variable extends Typed {
  readonly kind: "variable";
  readonly hint: string;
  readonly mutable: boolean;
  readonly element?: Element;
}

export interface Constant extends Typed {
  readonly kind: "constant";
  /** A `bigint` for i64, and 0 or 1 for bool. */
  readonly value: number | bigint;
}

/** `offset` counts scalars from the element at `index`: 1 is the imaginary part of a complex element. */
export interface Place {
  readonly array: Variable;
  readonly index: Expr;
  readonly offset: number;
}

export interface Load extends Typed, Place {
  readonly kind: "load";
}

/** Functions of f64 that come from the platform's mathematics library. */
export const libraryFunctions = [
  ...["exp", "expm1", "log", "log1p", "sin", "cos", "tan", "asin", "acos", "atan"],
  ...["sinh", "cosh", "tanh", "pow", "hypot", "atan2"],
] as const;
export type LibraryFunction = (typeof libraryFunctions)[number];

export type Comparison = "eq" | "ne" | "lt" | "le" | "gt" | "ge";

export const comparisonNames: readonly string[] = ["eq", "ne", "lt", "le", "gt", "ge"] satisfies Comparison[];

/**
 * `min` and `max` propagate NaN, and integer `div` truncates. `select`, and `and` on bools, evaluate only
 * what they need. A comparison of vectors gives 1 or 0 in each lane. `advance` moves an array's start. `gather` makes a vector of loads, `splat` one of copies, and
 * `total` adds up the lanes of one. `lanes` is how many values of its operand's type a vector holds, and
 * `first(v, n)` is `v` with zeros after its first n lanes.
 */
export type Primitive =
  | ("add" | "sub" | "mul" | "div" | "neg" | "abs" | "min" | "max" | "sqrt" | "floor" | "ceil")
  | ("and" | "or" | "xor" | "not" | "shl" | "shr" | "ctz")
  | ("select" | "convert" | "advance" | "splat" | "gather" | "total" | "lanes" | "first")
  | Comparison
  | LibraryFunction;

export interface Operation extends Typed {
  readonly kind: "operation";
  readonly name: Primitive;
  readonly operands: readonly Expr[];
}

export interface Call extends Typed {
  readonly kind: "call";
  readonly routine: Routine;
  readonly operands: readonly Expr[];
}

export type Expr = Variable | Constant | Load | Operation | Call;

/** What the loop plan proves about a counted loop. */
export type Freedom =
  /** No iteration touches what another writes. */
  | { readonly kind: "independent"; readonly isFibre?: boolean }
  /** Iterations share only these sums. */
  | {
      readonly kind: "sums";
      readonly sums: readonly Variable[];
      /** The iterations from the loop's end up to this one read only memory that exists. */
      readonly readable?: Expr | undefined;
    };

export interface For {
  readonly kind: "for";
  readonly counter: Variable;
  readonly from: Expr;
  /** Exclusive, and the same in every iteration. */
  readonly to: Expr;
  readonly body: Body;
  readonly freedom?: Freedom | undefined;
}

/**
 * Runs `body` once for each chunk, on any thread, and `finish` for each chunk in order. WebAssembly does that on the
 * first thread. C does it on the chunk's, which then runs `deliver` in no order.
 */
export interface Parallel {
  readonly kind: "parallel";
  readonly chunks: Expr;
  readonly threads: Expr;
  readonly chunk: Variable;
  readonly thread: Variable;
  readonly body: Body;
  readonly finish: Body;
  readonly deliver: Body;
}

/** What an array is for, in the words of a refusal. */
export interface Purpose {
  readonly description: string;
  /** Why it is as large as it is. */
  readonly cause?: string | undefined;
  /** How to make it smaller. */
  readonly advice?: string | undefined;
  /** The size is an upper bound, which counting exactly may lower. */
  readonly estimated?: boolean;
}

/** Why a kernel ends without a result. */
export type Stop =
  /** An input is wrong in a way that only its values show. */
  | { readonly kind: "refuse"; readonly message: string }
  /** A shortcut may have spoilt the result, so a plan without it must run. */
  | { readonly kind: "retry"; readonly without: "regroup" | "pad" };

export type Statement =
  | { readonly kind: "let" | "assign"; readonly variable: Variable; readonly value: Expr }
  /** Where `streams` holds, whole cache lines are stored that won't be read before the cache has lost them. */
  | ({ readonly kind: "store"; readonly value: Expr; readonly streams?: Expr } & Place)
  | { readonly kind: "if"; readonly condition: Expr; readonly body: Body; readonly otherwise: Body }
  | { readonly kind: "while"; readonly condition: Expr; readonly body: Body }
  | For
  | Parallel
  /** A loop nest, which WebAssembly gives a function, and so the registers, of its own. */
  | { readonly kind: "nest"; readonly body: Body }
  /** Where the condition holds, code with vectors of four lanes. A C compiler that has none always runs `otherwise`. */
  | { readonly kind: "quads"; readonly condition: Expr; readonly body: Body; readonly otherwise: Body }
  /** The element will be read soon. */
  | ({ readonly kind: "prefetch" } & Place)
  /** Declares the array, outside any loop. The count is an f64, so that absurd sizes are seen. */
  | { readonly kind: "allocate"; readonly array: Variable; readonly count: Expr; readonly purpose: Purpose }
  /** `clear` zeroes the first `count` elements, and `trim` gives back the others. */
  | { readonly kind: "clear" | "trim"; readonly array: Variable; readonly count: Expr }
  | { readonly kind: "free"; readonly array: Variable }
  | {
      /** Copies elements of `source`, which may be the same array. */
      readonly kind: "move";
      readonly array: Variable;
      readonly source: Variable;
      readonly to: Expr;
      readonly from: Expr;
      readonly count: Expr;
    }
  | { readonly kind: "perform"; readonly call: Call }
  /** Refuses shapes that don't fit together. */
  | { readonly kind: "require"; readonly condition: Expr }
  /** Frees every array and ends the kernel. To retry, exported code calls the program's fallback. */
  | { readonly kind: "stop"; readonly stop: Stop }
  | { readonly kind: "comment"; readonly text: string };

export type Body = readonly Statement[];

export interface Routine {
  readonly name: string;
  readonly summary: string;
  readonly parameters: readonly Variable[];
  readonly body: Body;
  readonly result?: Expr | undefined;
}

/** The type that loading from an array gives. */
export function scalarType({ element }: Variable): NumberType {
  if (element === "position" || element === "coordinate") return "index";
  return element === "complex" ? "f64" : element!;
}

/** Bytes for each element in WebAssembly memory. */
export function elementBytes({ element }: Variable): number {
  if (element === "complex") return 16;
  return element === "f64" || element === "i64" ? 8 : 4;
}
