/** An expression of a clause. The marked program evaluates it just before the construct. */
export interface Operand {
  /** Its place among the directive's operands. */
  readonly index: number;
  /** `value`: an integer. `truth`: 0 or 1. `variable`: its address and size. `address`: its address alone. */
  readonly kind: "value" | "truth" | "variable" | "address";
  readonly text: string;
  /** For a `variable`, how many subscripts or sections the clause writes after its name. */
  readonly subscripts?: number;
}

/** A clause, in the spelling of OpenMP 5.2: `depend(sink: ...)` is `doacross`. */
export interface Clause {
  readonly name: string;
  /** Its keywords, such as the `+` of a reduction, the `static` of a schedule or the `in` of a dependence. */
  readonly modifiers: readonly string[];
  /** Its list. For `doacross`, each term of the vector and then the counter in that term. */
  readonly items: readonly Operand[];
  /** Its expression, such as a chunk size or a step. */
  readonly value?: Operand;
  /** The language's rules ask for it, and the user has not written it. */
  readonly isImplicit?: boolean;
}

/** Lines and byte columns count from 1. */
export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** One directive, whatever the language. */
export interface Directive extends Place {
  /** The number that its marker calls carry. */
  readonly id: number;
  /** With macros expanded. */
  readonly text: string;
  /** `parallel for simd` has three. Fortran's `do` is `for`. */
  readonly leaves: readonly string[];
  readonly clauses: readonly Clause[];
  readonly operands: readonly Operand[];
  /** What it applies to. A `declaration` has no marker. */
  readonly association: "block" | "loop" | "none" | "declaration";
  /** How many loops are shared out as one. */
  readonly collapse: number;
  /** The loop that follows a loop directive. */
  readonly loop?: Place;
  /** Its `end` directive, where `nowait` may stand. */
  readonly end?: Place;
  /** It stands for a `do concurrent` statement. */
  readonly isConcurrent?: boolean;
  /** A word of it whose meaning is not modelled. */
  readonly unmodelled?: string;
}

/**
 * The functions that a marked program calls. `id` is a directive's, and `index` an operand's.
 *
 * - `value(id, index, integer)` and `item(id, index, address, bytes)` come before their directive.
 * - `directive(id)`, for one that has a block or a loop, is the condition of an `if` whose `else` holds that.
 * - `part(id)` is used likewise around the body of its innermost collapsed loop, or around each of its sections.
 * - `original(id, index)` stands for an item's address outside the construct.
 * - `copy(id, index, address)` starts a construct whose code reaches a copy by another address than the item's.
 * - `allocated(id, index, address, bytes)` follows the allocation of a private allocatable.
 * - `edge(id)` does nothing. It keeps the compiler from merging a block with its neighbours.
 * - Functions whose names hold `setUp` run the constructors of private copies.
 */
export const MARKERS = {
  directive: "__loopscope_directive",
  part: "__loopscope_part",
  value: "__loopscope_value",
  item: "__loopscope_item",
  original: "__loopscope_original",
  copy: "__loopscope_copy",
  allocated: "__loopscope_allocated",
  edge: "__loopscope_edge",
  setUp: "__loopscope_set_up",
} as const;

/** A variable that a `threadprivate` directive names. */
export interface ThreadPrivate extends Place {
  readonly name: string;
  /** Whether the directive stands in a function, a class or a namespace. */
  readonly isNested: boolean;
}

/** What a front end found in one translation unit. */
export interface Directives {
  /** By their ids. */
  readonly directives: readonly Directive[];
  /** By name, or as the linker knows them. */
  readonly threadPrivate: readonly (ThreadPrivate | { readonly symbol: string })[];
  /** Whether making or copying an object can run the user's code. */
  readonly hasConstructors: boolean;
  /** Whether the implicit copies are among the clauses too. Otherwise they are found by the rules of C. */
  readonly listsAllCopies?: boolean;
}

/** The first clause of that name. */
export function clauseOf({ clauses }: Directive, name: string): Clause | undefined {
  return clauses.find((clause) => clause.name === name);
}

/** The condition of the `if` clause that applies to one leaf. */
export function conditionOf({ clauses }: Directive, leaf: string): Operand | undefined {
  return clauses.find(({ name, modifiers }) => name === "if" && (modifiers[0] ?? leaf) === leaf)?.value;
}
