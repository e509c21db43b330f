/**
 * The report, as plain JSON data. Names are the source's. Integers that can pass 2⁵³ are strings.
 * Expressions are C.
 */
export interface Report {
  readonly version: 1;
  readonly functions: readonly FunctionReport[];
}

/** A function that has at least one loop. */
export interface FunctionReport {
  readonly name: string;
  /** The symbol's name, where it differs, as in C++. */
  readonly linkageName?: string;
  /** The target triple that "defined" refers to. */
  readonly target: string | null;
  /** In source order, each before those nested in it. */
  readonly loops: readonly LoopReport[];
}

/** A line and column, from 1. The column is 0 when it is not known. */
export interface Position {
  /** Only where it is not the loop's own file. */
  readonly file?: string;
  readonly line: number;
  readonly column: number;
}

/** The first of these that applies. */
export type Verdict = "parallel" | "conditional" | "carried" | "unknown";

/** One loop of the source. */
export interface LoopReport {
  /** `function#n`, counting the function's loops from 1. */
  readonly id: string;
  readonly parent: string | null;
  readonly depth: number;
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** Where the loop statement ends. */
  readonly end?: Position;
  /** Entries into the body, or `null` when unknown. Its arithmetic is exact: only a written cast wraps. */
  readonly tripCount: string | null;
  /** The branches that leave it, those to a `throw` in an inlined callee included. */
  readonly exits: number;
  /** Present if an iteration may end the process with an error, as by `assert`. That counts as no exit. */
  readonly mayFail?: true;
  /** Present if the verdict uses what the rest of the program passes and stores, so that a new caller could change it. */
  readonly restsOnCallers?: true;
  readonly verdict: Verdict;
  /** Locals declared outside the loop that each iteration writes before it reads, and that are dead afterwards. */
  readonly private: readonly string[];
  /** Variables that advance in closed form. The one that the exit tests comes first. */
  readonly inductions: readonly Induction[];
  /** Empty unless the verdict is `conditional`. */
  readonly requires: readonly Requirement[];
  /** What could not be decided. A `carried` loop may have some too. */
  readonly reasons: readonly Reason[];
  /** Those that this loop was shown to carry. */
  readonly dependences: readonly Dependence[];
  /** Changes that were checked to free the loop. */
  readonly suggestions: readonly Suggestion[];
  /** Memory accesses in one run of the loop, nested loops included, if every trip count has a constant bound. */
  readonly work: string | null;
}

/** A variable whose value follows from the iteration number. */
export interface Induction {
  readonly variable: string;
  /** What one iteration adds, as C and in elements for a pointer; `null` if that is not the same in each. It is 0 for a variable that each iteration changes and puts back. */
  readonly step: string | null;
  /** Whether code after the loop reads it. */
  readonly liveAfter: boolean;
  /** Present if it is a sum that has no other use in the loop, and so a reduction too. */
  readonly accumulates?: "+";
  /** Present if the program defines its type. */
  readonly userType?: "enum" | "class";
  /**
   * For the variable that the exit tests: why (bound − first) / step, in its own type, might not be the loop's count.
   * It is `narrow`er than `int`, it or its bound is `converted` for the test, or it or that difference `wraps` around.
   */
  readonly miscount?: "narrow" | "converted" | "wraps";
}

/** A condition, valid just before the loop. */
export interface Check {
  readonly kind: "check";
  readonly expression: string;
  /** If it keeps two arrays from overlapping, their names. The first is written. */
  readonly apart?: readonly [string, string];
}

/** An accumulation whose running value has no other use in the loop. */
export interface Reduction {
  readonly kind: "reduction";
  /** Subtraction from the running value is `+`. `argmax` is for `if (a[i] > a[best]) best = i`. */
  readonly operator: "+" | "*" | "min" | "max" | "&" | "|" | "^" | "argmin" | "argmax";
  /** A scalar, an element such as `x[i]`, or an array section such as `C[i][0:nj]`. */
  readonly variable: string;
  /** Whether floating-point operations would be reordered. */
  readonly reorders: boolean;
  /** Present if the program defines its type. */
  readonly userType?: "enum" | "class";
  readonly memory?: Storage;
  /** Present if `variable` is an array whose updated elements are not known, so that each update must be atomic. */
  readonly atomic?: true;
  /** For `min` and `max`: the variables that are assigned with each new extreme, and must be combined with it. */
  readonly places?: readonly string[];
  /** With `places`, and for `argmin` and `argmax`: which iteration wins among equals. */
  readonly keeps?: "first" | "last";
  /** Present if threads would read memory that `ok = ok && a[i]` skips once `ok` is decided, and that may not be there. */
  readonly speculates?: true;
}

/** Storage that each iteration writes before it reads. */
export interface PrivateCopy {
  readonly kind: "private";
  /** A whole variable, or a section such as `sum[0:np]` of what a pointer points to. */
  readonly variable: string;
  /** Whether the last iteration's value is needed afterwards. */
  readonly last: boolean;
  readonly memory?: Storage;
}

/** Says that a variable is in memory, not a scalar local. */
export interface Storage {
  /** Its size, if that is constant. */
  readonly bytes: string | null;
}

/** Something about the contents of memory that could not be proved. */
export interface Fact {
  readonly kind: "fact";
  /** Such as `unique(ids)` or `distinct(y, x, m->value)`. */
  readonly fact: string;
  /** The first array that it names. */
  readonly variable: string;
  /** Whether the user has granted it. */
  readonly granted: boolean;
  /** The comment that grants it, above the loop or its function. */
  readonly comment: string;
  /** The same in words. */
  readonly meaning: string;
}

/** What a `conditional` loop needs. */
export type Requirement = Check | Reduction | PrivateCopy | Fact;

/** An obstacle to a proof, and its place. */
export interface Reason extends Position {
  readonly kind:
    | "call"
    | "volatile"
    | "instruction"
    | "subscript"
    | "alias"
    | "exit"
    | "scalar"
    | "dependence"
    | "irreducible"
    | "skipped"
    | "budget";
  readonly message: string;
  /** The array or scalar concerned, if there is just one. */
  readonly variable?: string;
}

/** One end of a dependence. */
export interface Site extends Position {
  /** The access in C, such as `a[i - 1]`. It is rebuilt from the IR, so its spelling may differ from the source. */
  readonly text?: string;
}

/** Two iterations, of which the source runs first and the sink depends on it. */
export interface Dependence {
  readonly kind: "flow" | "anti" | "output" | "scalar" | "control";
  /** The source's array, or the scalar. `null` for `control`. */
  readonly array: string | null;
  /** The sink's array, where it is another one that may overlap. */
  readonly overlaps?: string;
  readonly source: Site;
  readonly sink: Site;
  /** One entry for each common loop, outermost first: a distance, or one of `<`, `=`, `>`, `*`. */
  readonly vectors: readonly (readonly string[])[];
  /** `null` only beside a `remedy`, for a conflict that could be neither shown nor excluded. */
  readonly witness: Witness | null;
  /** What removes this dependence, even if others remain. */
  readonly remedy?: Requirement;
}

/** An input on which the dependence occurs. */
export interface Witness {
  /** Integer inputs that matter: parameters, globals and members such as `p->n`. */
  readonly values: Readonly<Record<string, string>>;
  /** Iteration numbers of the loops around the source, from 0, outermost first. */
  readonly source: readonly string[];
  readonly sink: readonly string[];
  /** The same iterations by their induction variables, such as `i = 1, j = 0`. */
  readonly sourceIteration: string;
  readonly sinkIteration: string;
  /** The element or scalar that both touch. `null` for `control`. */
  readonly element: string | null;
  /** Pointers that must overlap. All others point to separate buffers. */
  readonly pointers: readonly Placement[];
  /** What memory must hold when the function is called. */
  readonly memory: readonly Content[];
  /** Branches on data, and results of calls, that the witness needs but has not shown to be possible. */
  readonly assumes: readonly Assumption[];
}

/** `pointer` is `bytes` past `base`. Each is a parameter, a global's address, or a loaded pointer such as `rows[1]`. */
export interface Placement {
  /** Such as `dst = src + 1`. */
  readonly text: string;
  readonly pointer: string;
  readonly base: string;
  readonly bytes: string;
}

/** `element` lies `offset` bytes past the pointer `base`, and is `bytes` wide. */
export interface Content {
  /** Such as `index[1]`. */
  readonly element: string;
  readonly base: string;
  readonly offset: string;
  readonly bytes: number;
  /** An integer; absent for a pointer, which points to a buffer of its own unless `pointers` places it. */
  readonly value?: string;
}

/** Something that a witness takes for granted. */
export interface Assumption extends Position {
  readonly text: string;
}

/** A rewrite after which the loop is parallel or needs no check, or a sign that another order would be better. */
export interface Suggestion {
  readonly kind:
    | "peel-first"
    | "peel-last"
    | "split"
    | "restrict"
    | "distribute"
    | "interchange"
    | "skew"
    | "memory-order";
  readonly message: string;
}
