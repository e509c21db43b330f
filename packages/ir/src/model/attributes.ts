/** What may be done to some memory. */
export type MemoryAccess = "none" | "read" | "write" | "readwrite";

/** What a call may touch: `memory(...)`, or `readnone`, `readonly`, `argmemonly` and their relatives. */
export interface MemoryEffects {
  /** Memory reached from pointer arguments. */
  readonly argument: MemoryAccess;
  /** Memory that the module cannot name, such as an allocator's state. */
  readonly inaccessible: MemoryAccess;
  readonly errno: MemoryAccess;
  readonly other: MemoryAccess;
}

/** The wrapping, half-open interval [low, high). Both ends are sign-extended. */
export interface WrappedRange {
  readonly low: bigint;
  readonly high: bigint;
}

/** Attributes of a parameter, an argument or a result. */
export interface ValueAttributes {
  readonly noalias?: boolean;
  /** The pointee is copied for the callee; this is its size in bytes. */
  readonly byval?: bigint;
  /** The result is returned through this pointer; this is its size in bytes. */
  readonly sret?: bigint;
  /** From `readnone`, `readonly` or `writeonly`. */
  readonly access?: MemoryAccess;
  /** `nocapture`, or `captures(none)`. */
  readonly nocapture?: boolean;
  readonly dereferenceable?: bigint;
  readonly align?: number;
  readonly noundef?: boolean;
  readonly nonnull?: boolean;
  /** It leads to the variables of an enclosing function. */
  readonly nest?: boolean;
  /** Nothing changes the object that it points to while the function runs, as for Fortran's `intent(in)`. */
  readonly isConstant?: boolean;
  /** It is null if the caller leaves out this optional argument. */
  readonly mayBeAbsent?: boolean;
  /** It points to descriptors or addresses that stand for Fortran's dummy arguments or host variables. */
  readonly describes?: boolean;
  readonly returned?: boolean;
  readonly signext?: boolean;
  readonly zeroext?: boolean;
  readonly range?: WrappedRange;
}

/** Attributes of a function or a call, the same for every version of LLVM. */
export interface FunctionAttributes {
  readonly memory: MemoryEffects;
  /**
   * The other attributes, by LLVM's names and without their arguments: `willreturn`, `nounwind`,
   * `mustprogress`, `noreturn`, `nobuiltin`, `builtin`, `returns_twice`, `no-builtins`, `no-builtin-sqrt`.
   */
  readonly flags: ReadonlySet<string>;
}

/** The bits of an operation's `flags`. */
export const Flag = {
  nsw: 1,
  nuw: 2,
  exact: 4,
  disjoint: 8,
  nneg: 16,
  samesign: 32,
  /** Always comes with `nusw`. */
  inbounds: 64,
  nusw: 128,
  reassoc: 256,
  nnan: 512,
  ninf: 1024,
  nsz: 2048,
  arcp: 4096,
  contract: 8192,
  afn: 16384,
} as const;

/** The attributes of a function about which nothing is known. */
export const unknownAttributes: FunctionAttributes = {
  memory: { argument: "readwrite", inaccessible: "readwrite", errno: "readwrite", other: "readwrite" },
  flags: new Set(),
};

function intersectAccess(a: MemoryAccess, b: MemoryAccess): MemoryAccess {
  if (a === b || b === "readwrite") return a;
  return a === "readwrite" ? b : "none";
}

/** The effects that both `a` and `b` allow. */
export function intersectEffects(a: MemoryEffects, b: MemoryEffects): MemoryEffects {
  return {
    argument: intersectAccess(a.argument, b.argument),
    inaccessible: intersectAccess(a.inaccessible, b.inaccessible),
    errno: intersectAccess(a.errno, b.errno),
    other: intersectAccess(a.other, b.other),
  };
}
