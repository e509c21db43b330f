// How pointers and integers move through one function, as constraints that ignore the order of its statements.

/** A variable that holds pointers. A function's first nodes are its parameters. */
export type Node = number;

/** The pointers of a node, moved by `offset` bytes and by any multiple of `stride`. */
export type Reference = readonly [node: Node, offset: number, stride: number];

/** What kind of bytes an access covers. */
export interface Shape {
  readonly bytes: number;
  readonly isPointer: boolean;
  /** It has a type tag other than `char`. Between two such accesses, a pointer never turns into a number, or back. */
  readonly isTagged: boolean;
}

/** The bytes that an access covers. */
export interface Place extends Shape {
  readonly at: Reference;
}

/**
 * A point in a function's control flow: the interval of its block in the dominator tree, its place in the block, and the
 * block's rank in an order that control follows, where the blocks of an outermost loop count as one.
 */
export type Moment = readonly [enter: number, leave: number, index: number, rank: number];

/** What a store does to a table, where that is more than to store something. */
export type Role =
  /** It is the only store of what an allocation, or the call of this index, has just returned. */
  | { readonly kind: "owner"; readonly call?: number }
  /** With another, it exchanges two elements. */
  | { readonly kind: "swap" }
  /** It puts one value into many elements. */
  | { readonly kind: "repeat" }
  /** It belongs to the fill of this index. */
  | { readonly kind: "fill"; readonly fill: number; readonly base: Reference };

export interface Store {
  readonly op: "store";
  readonly place: Place;
  /** For a pointer other than null. */
  readonly pointer?: Reference;
  /** For an integer that is understood, its index among the flow's integers. */
  readonly integer?: number;
  /** All its bytes are 0. */
  readonly isZero?: true;
  readonly role?: Role;
  /** For a store outside all loops and for an exchange: when it runs, and whether before every return. */
  readonly moment?: Moment;
  readonly isCertain?: boolean;
  /** For any store of an integer in a function that sums a table in place: when it runs, perhaps again and again. */
  readonly during?: Moment;
}

export interface Allocation {
  readonly op: "object";
  readonly node: Node;
  readonly storage: "stack" | "heap";
  readonly isZeroed?: true;
  /** It lies on no cycle of its function. */
  readonly isOnce: boolean;
}

export type Constraint =
  | Allocation
  | Store
  | { readonly op: "symbol"; readonly node: Node; readonly name: string }
  | { readonly op: "copy"; readonly node: Node; readonly from: Reference }
  /** A copy from which only the next `bytes` are ever reached: it points to one of the C++ library's objects. */
  | { readonly op: "confine"; readonly node: Node; readonly from: Reference; readonly bytes: number }
  /** Without a node it loads a number, which exposes any pointer that is stored there. */
  | { readonly op: "load"; readonly node?: Node; readonly place: Place }
  /** As `memcpy`. Without `bytes`, any number of them. */
  | { readonly op: "move"; readonly to: Reference; readonly from: Reference; readonly bytes?: number }
  /** Code that isn't seen gets hold of the pointers. */
  | { readonly op: "escape"; readonly node: Node }
  /** The node may hold any pointer that has escaped, or (`anything`) any pointer at all. */
  | { readonly op: "unknown" | "anything"; readonly node: Node };

/** An integer, read as signed. Operands are indices among the flow's integers. */
export type Integer = { readonly bits: number } & (
  | { readonly op: "range"; readonly min: number; readonly max: number }
  | { readonly op: "argument"; readonly index: number }
  | { readonly op: "result"; readonly call: number; readonly isOnce: boolean }
  | { readonly op: "load"; readonly place: Place; readonly moment?: Moment; readonly isOnce: boolean }
  | { readonly op: "any"; readonly isOnce: boolean }
  | {
      readonly op: "add" | "sub" | "mul" | "sdiv" | "sext" | "zext" | "trunc" | "choice";
      readonly operands: readonly number[];
      /** Overflow is undefined behaviour. */
      readonly noWrap: boolean;
      readonly isOnce: boolean;
    }
);

export interface CallSite {
  /** A symbol, or the node of a pointer to a function. */
  readonly callee: string | Node;
  /** The types of its result and of its arguments. */
  readonly signature: readonly string[];
  readonly pointers: readonly (Reference | null)[];
  readonly integers: readonly (number | null)[];
  readonly result?: Node;
  /** Other constraints say what the library's function of this name does. The call counts only if the program defines it. */
  readonly isLibrary?: true;
  /** For each argument, the first that is written the same. Left out if they all differ. */
  readonly twins?: readonly number[];
  readonly isOnce: boolean;
  /** It has returned before every return of its caller. */
  readonly isCertain: boolean;
  readonly start: Moment;
  /** Where control is once it has returned, unless other ways lead there too. */
  readonly end?: Moment;
}

/** A loop that stores a sequence of a known kind, with the stores just before and after it that extend the sequence. */
export interface Fill {
  /** `rows` are pointers that lie a constant distance apart. */
  readonly kind: "unique" | "increasing" | "rows";
  /** The integers that must not be negative for it to be of that kind. */
  readonly increments: readonly number[];
  /** Set if each element is computed from an earlier one: the moment just before the loop. */
  readonly chainStart?: Moment;
  /** For `rows`, that distance in bytes. */
  readonly pitch?: IntegerSum;
  /** If it surely runs before every return and stores all bytes from the base up to some end: that end, and what follows it. */
  readonly cover?: { readonly bytes: IntegerSum; readonly end: Moment; readonly isCertain: boolean };
}

/** A polynomial in the flow's integers: each term is a coefficient and its factors. */
export type IntegerSum = readonly (readonly [coefficient: number, ...factors: number[]])[];

/** A test that an integer in memory must pass for the program to go on. It lies on no cycle. */
export interface Guard {
  readonly place: Place;
  readonly min?: number;
  readonly max?: number;
  readonly loaded: Moment;
  readonly passed: Moment;
  /** It is passed before every return. */
  readonly isCertain: boolean;
}

export interface Flow {
  readonly nodeCount: number;
  readonly constraints: readonly Constraint[];
  readonly calls: readonly CallSite[];
  readonly integers: readonly Integer[];
  readonly fills: readonly Fill[];
  readonly guards: readonly Guard[];
  /** The bytes of the allocations that lie on no cycle. */
  readonly sizes: readonly (readonly [allocation: Node, bytes: IntegerSum])[];
  /** The node that holds what it returns. */
  readonly result: Node;
  /** The integers that it returns. */
  readonly integerResults: readonly number[];
}
