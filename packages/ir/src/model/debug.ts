import type { Language } from "../language/language";

/** A source file. `name` is as the compiler was given it, so it may be relative to `directory`. */
export interface SourceFile {
  readonly name: string;
  readonly directory: string;
}

/** A function's outermost scope, or a block inside it. Compared by identity. */
export interface Scope {
  /** Undefined for a function's outermost scope. */
  readonly parent: Scope | undefined;
  readonly subprogram: Subprogram;
  readonly file: SourceFile;
  readonly line: number;
  readonly column: number;
}

/** A function as the source declares it. */
export interface Subprogram {
  readonly name: string;
  /** `name` after its namespaces and classes: `std::vector<int>::size`. */
  readonly qualifiedName: string;
  readonly linkageName: string | undefined;
  readonly file: SourceFile;
  readonly line: number;
  /** By default C. */
  readonly language?: Language;
  /** Made up by the compiler, such as an implicit constructor. */
  readonly artificial: boolean;
}

/** Where an instruction comes from. Line 0 means "no particular line". */
export interface SourcePosition {
  readonly file: SourceFile;
  readonly line: number;
  readonly column: number;
  readonly scope: Scope;
  /** The call through which this code was inlined. */
  readonly inlinedAt: SourcePosition | undefined;
}

/** A variable of the source: a local, a parameter or a global. Compared by identity. */
export interface DebugVariable {
  readonly name: string;
  /** Undefined for a global that is declared outside any function. */
  readonly scope: Scope | undefined;
  readonly line: number;
  /** For a parameter, its position counted from 1. */
  readonly parameter: number | undefined;
  /** Made up by the compiler: `this`, `__vla_expr0`, `__begin1`. */
  readonly artificial: boolean;
  /** The function that asked for it has no name for it. */
  readonly isOutOfScope?: boolean;
  readonly type: DebugType;
}

/** A data member, or a base class. */
export interface DebugMember {
  /** Empty for a base class and for an anonymous struct or union. */
  readonly name: string;
  readonly isBase: boolean;
  readonly isBitField: boolean;
  readonly access: "public" | "protected" | "private";
  readonly offsetBits: number;
  readonly sizeBits: number;
  readonly type: DebugType;
}

/** What every source type has. Typedefs and qualifiers are looked through. */
export interface DebugTypeBase {
  /** The outermost typedef's name, else the type's own, else empty. */
  readonly name: string;
  /** Undefined for `void`, and for incomplete and variable-length types. */
  readonly bytes: number | undefined;
}

/** A source type. Types may be cyclic through pointers; their parts are read on demand. */
export type DebugType = DebugTypeBase &
  (
    | {
        readonly kind: "integer";
        readonly signed: boolean;
        readonly boolean: boolean;
        readonly enumerated?: boolean;
      }
    | { readonly kind: "float" }
    | { readonly kind: "pointer"; readonly reference: boolean; readonly pointee: DebugType }
    | {
        /** One dimension: `a[2][3]` is an array of arrays. */
        readonly kind: "array";
        readonly element: DebugType;
        /** A constant; for a VLA, the variable that holds it, if known; otherwise undefined. */
        readonly length: number | DebugVariable | undefined;
        /** In Fortran, the first subscript, if that is a constant. There the last dimension is the outermost. */
        readonly lower?: bigint | undefined;
      }
    | {
        readonly kind: "struct";
        readonly union: boolean;
        readonly members: readonly DebugMember[];
        /** It describes a Fortran array: a dummy argument of assumed shape, or an allocatable or a pointer. */
        readonly descriptor?: "assumed" | "deferred";
      }
    | { readonly kind: "other" }
  );

/** A node in the graph of type-based alias metadata. Compared by identity. */
export interface AliasType {
  /** `int`, `omnipotent char`, `any pointer`, a struct's name, or the root's. */
  readonly name: string;
  /** A struct's members by offset. A scalar has one, its parent, at offset 0; the root has none. */
  readonly members: readonly { readonly type: AliasType; readonly offset: bigint }[];
  /** Storage that is accessed as this type never takes another. */
  readonly isPermanent?: boolean;
}

/** A `!tbaa` tag: an access of type `access`, `offset` bytes into a `base`. Compared by identity. */
export interface AliasTag {
  readonly base: AliasType;
  readonly access: AliasType;
  readonly offset: bigint;
  readonly immutable: boolean;
}

/** What `!llvm.loop` says. The back edges of one source loop share one object. */
export interface LoopMetadata {
  /** The `for`, `while` or `do`. */
  readonly start: SourcePosition | undefined;
  readonly end: SourcePosition | undefined;
  readonly mustProgress: boolean;
}
