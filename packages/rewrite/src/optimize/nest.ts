// A loop nest as the optimiser sees it: affine loops around the user's own statements.
//
// A list of polynomials stands for the conjunction `form ≥ 0`. Their variables are counters and parameters, each named
// as the generated code names it.

import { abs, type Polynomial } from "@x/base";
import type { StatementOrder } from "@x/loop-report";

/** The `int` that a loop counts with, by steps of one. */
export interface Counter {
  readonly kind: "counter";
  readonly name: string;
  /** The user's name for the loop's variable. */
  readonly label: string;
  readonly isDescending: boolean;
  /** The loop as written: where it starts in the file, and its variable's value, first value and step. */
  readonly written: {
    readonly offset: number;
    readonly value: Polynomial;
    readonly first: Polynomial;
    readonly step: bigint;
  };
  /** The user's variable, if that is not the counter itself. */
  variable?: Definition;
}

/** Source text, and what its parts stand for. */
export interface Fragment {
  readonly text: string;
  readonly references: readonly Reference[];
}

/** A part of a fragment's text. Inside a macro or a callee, the span is that of the whole use. */
export interface Reference {
  /** `inner` is a variable that the statement itself declares. */
  readonly target: Access | Definition | Counter | { readonly kind: "inner" };
  readonly start: number;
  readonly end: number;
  /** Whether the span is this and nothing else. */
  readonly isReplaceable: boolean;
  /** Whether `&` can be applied to it. */
  readonly hasAddress?: boolean;
}

/** A variable whose initialiser gives the same value anywhere in its scope, so that it is repeated where needed. */
export interface Definition {
  readonly kind: "definition";
  readonly declaration: Fragment;
}

/** A condition that no statement under it changes, so that each of them can test it again. */
export interface Guard {
  readonly condition: Fragment;
  /** The same condition, if it is a conjunction of comparisons that involve counters. */
  readonly forms?: readonly Polynomial[];
  /** Of the loops around it in the source. */
  readonly counters: readonly Counter[];
  /** Whether it may fail in most iterations: it reads an array or a scalar, or tests a remainder or some bits. */
  readonly isSelective: boolean;
}

/** A local variable that the nest assigns. */
export interface Scalar {
  readonly kind: "scalar";
  readonly name: string;
  readonly type: ElementType;
  /** It is new in each iteration of these loops. If there are none, it outlives the nest. */
  readonly home: readonly Counter[];
}

/** Elements in memory that differ only in their subscripts. Two arrays share no element that the nest writes. */
export interface MemoryArray {
  readonly kind: "memory";
  readonly name: string;
  readonly type: ElementType;
  /** Whether elements that differ by one in the last subscript are neighbours. */
  readonly isContiguous: boolean;
  /** The length of its last dimension, if that is a constant and it has several. */
  rowLength?: bigint | undefined;
}

/** An arithmetic type. */
export interface ElementType {
  /** As the user would write it in a declaration. */
  readonly text: string;
  readonly bytes: number;
  readonly isFloating: boolean;
}

/** A use of one element. A scalar is an array whose subscripts are the counters of its home. */
export interface Access {
  readonly kind: "access";
  readonly mode: "read" | "write" | "update";
  readonly array: Scalar | MemoryArray;
  /** Affine if the nest writes the array. */
  readonly subscripts: readonly Polynomial[];
  /** It happens in no other iterations. The forms need not be affine. */
  readonly domain: readonly Polynomial[];
  /** Nor does it happen where one of these affine forms is 0, as under `if (i != j)`. */
  readonly nonzero: readonly Polynomial[];
  /** It happens in all of its domain. */
  readonly isCertain: boolean;
  /** For a read: the cycles from its value to its statement's result. */
  readonly delay: number;
  /** For a read with clamped subscripts: where `subscripts` are right. */
  readonly regularIf?: readonly Polynomial[];
  /** Whether it moves with a counter as `subscripts` do wherever those of the conditions hold that have that counter. */
  keepsStep?(counter: Counter): boolean;
}

/** What running a statement once takes, apart from its accesses. */
export interface Work {
  /** Arithmetic, in units of one addition. */
  readonly operations: number;
  /** The cycles on its longest chain of operations. */
  readonly latency: number;
  /** The size of the widest floating type that it computes in, or 0. */
  readonly floatBytes: number;
  /** It must not be vectorised: it calls a function that has no vector instruction, or divides integers. */
  readonly hasCall: boolean;
  /** On values that the program never gives it, it could overflow, divide by zero or set `errno`. */
  readonly mayTrap: boolean;
}

/** The unit that is moved. It may be an `if` with all its branches. */
export interface Statement {
  readonly kind: "statement";
  readonly name: string;
  /** Of the loops around it in the source, outermost first. */
  readonly counters: readonly Counter[];
  /** The bounds of those loops. */
  readonly domain: readonly Polynomial[];
  /** Outermost first. */
  readonly guards: readonly Guard[];
  readonly code: Fragment;
  /** If the source declares a scalar here, `code` assigns it, and this is what stood before its name. */
  readonly declares?: { readonly scalar: Scalar; readonly specifiers: string };
  readonly comments: readonly string[];
  /** Its place in the source. */
  readonly span: Pick<StatementOrder, "from" | "to">;
  /** Its first and last in the source. */
  readonly lines: readonly [number, number];
  /** With those of its guards and of the definitions that it needs. */
  readonly accesses: readonly Access[];
  readonly work: Work;
}

/** A loop, in the source's order or in a new one. */
export interface Loop {
  readonly kind: "loop";
  readonly counter: Counter;
  /** Affine, in this counter and those around it. */
  readonly bounds: readonly Polynomial[];
  readonly body: readonly Tree[];
  /** Its iterations are shared among threads. Such loops directly inside one another are collapsed. */
  readonly isThreaded?: boolean;
  readonly jam?: Jam;
}

/**
 * Unroll-and-jam: the loop steps over blocks of iterations, and each run of statements inside it gets a loop over the
 * block's lanes. A statement is under at most one loop of each role, and the `vector` lanes are innermost.
 */
export interface Jam {
  readonly role: "vector" | "row";
  readonly block: number;
  /** How many lanes keep their accumulators in registers across the innermost loops. It divides `block`. */
  readonly tile?: number;
}

export type Tree = Loop | Statement;

/** An integer that the nest doesn't change. The generated code requires 0 ≤ value < {@link SIZE_LIMIT}. */
export interface Parameter {
  readonly name: string;
  /** C that gives it just before the nest. If that is not `name`, it is copied into an `int`. Missing if it is private. */
  readonly text: string | undefined;
  /** Conditions on earlier parameters under which the nest itself evaluates it. */
  readonly evaluatedIf: readonly Polynomial[];
}

/** Sizes from here on take the original path, so that the generated loops can count in `int`. */
export const SIZE_LIMIT: bigint = 1n << 26n;

/** Bytes that the nest may touch: the elements from `first` to `last` of a pointer. */
export interface Extent {
  readonly name: string;
  readonly pointer: string;
  readonly first: Polynomial;
  readonly last: Polynomial;
  /** If `pointer` is a table of pointers: those that the elements are counted from. Rows must be apart from each other too. */
  readonly rows?: { readonly low: Polynomial; readonly high: Polynomial };
}

/** Vectors in a vector, each of which must have as many elements as a parameter says. */
export interface EqualRows {
  /** C for the outer vector. */
  readonly table: string;
  readonly low: Polynomial;
  readonly high: Polynomial;
  readonly size: Polynomial;
}

/** What is known of a nest once its conditions hold and its pairs of extents are apart. */
export interface Nest {
  /** Around neighbouring loops, it is one that runs once and is not among the statements' counters. */
  readonly root: Loop;
  /** In the order in which they can be evaluated. */
  readonly parameters: readonly Parameter[];
  /** Over the parameters: every loop runs, no subscript leaves its dimension, and nothing wraps around. */
  readonly conditions: readonly Polynomial[];
  /** Over the parameters too: none of these is 0. */
  readonly nonzero: readonly Polynomial[];
  /** What follows for the parameters, as far as it is affine. */
  readonly context: readonly Polynomial[];
  readonly apart: readonly (readonly [Extent, Extent])[];
  readonly equalRows: readonly EqualRows[];
  /** The local variables from outside that it only reads. */
  readonly constants: readonly string[];
  /** Statements that follow the new loops, and move those of them that the source steps. */
  readonly finalSteps: readonly string[];
}

/** The statements of some trees, in order. */
export function statementsOf(...trees: readonly Tree[]): Statement[] {
  return trees.flatMap((tree) => (tree.kind === "loop" ? statementsOf(...tree.body) : [tree]));
}

/** The loops of some trees, each before those inside it. */
export function loopsOf(...trees: readonly Tree[]): Loop[] {
  return trees.flatMap((tree) => (tree.kind === "loop" ? [tree, ...loopsOf(...tree.body)] : []));
}

/** The accesses of some trees, each once. */
export function accessesOf(...trees: readonly Tree[]): Access[] {
  return [...new Set(statementsOf(...trees).flatMap(({ accesses }) => accesses))];
}

/** The loops around each statement, outermost first. */
export function pathsOf(
  trees: readonly Tree[],
  outer: readonly Loop[] = [],
): Map<Statement, readonly Loop[]> {
  return new Map(
    trees.flatMap((tree) =>
      tree.kind === "loop" ? [...pathsOf(tree.body, [...outer, tree])] : [[tree, outer]],
    ),
  );
}

/** A loop and those that it holds with nothing else, outermost first. */
export function perfectNest(loop: Loop): Loop[] {
  const [only, other] = loop.body;
  return only?.kind === "loop" && other === undefined ? [loop, ...perfectNest(only)] : [loop];
}

/** A body as loops and maximal runs of statements. */
export function runsOf(body: readonly Tree[]): (Loop | Statement[])[] {
  const parts: (Loop | Statement[])[] = [];
  for (const tree of body) {
    const last = parts.at(-1);
    if (tree.kind === "loop") parts.push(tree);
    else if (Array.isArray(last)) last.push(tree);
    else parts.push([tree]);
  }
  return parts;
}

export function isWrite({ mode }: Access): boolean {
  return mode !== "read";
}

/** Whether an access is a write that depends on data. */
export function isConditionalWrite(access: Access): boolean {
  return isWrite(access) && !access.isCertain;
}

export function mentions(form: Polynomial, { name }: Counter): boolean {
  return form.mentions((each) => each === name);
}

export function variesWith({ subscripts }: Access, counter: Counter): boolean {
  return subscripts.some((subscript) => mentions(subscript, counter));
}

/** Whether a guard can be tested once, inside some loops. */
export function isTestableIn({ counters }: Guard, loops: readonly Loop[]): boolean {
  return counters.every((counter) =>
    loops.some((loop) => loop.counter === counter && loop.jam === undefined),
  );
}

/** Whether two accesses touch the same element whenever their counters agree. */
export function isSameElement(a: Access, b: Access): boolean {
  if (a.regularIf || b.regularIf) return a === b;
  return (
    a.array === b.array && a.subscripts.every((subscript, index) => subscript.equals(b.subscripts[index]!))
  );
}

/** One access for each different element. */
export function distinctElements(accesses: readonly Access[]): Access[] {
  return accesses.filter(
    (access, index) => accesses.findIndex((other) => isSameElement(access, other)) === index,
  );
}

/** Compilers load elements that are up to this far apart as whole vectors, and then shuffle them. */
const SMALL_STRIDE = 4n;

/** How far an access to memory moves when a counter steps. */
export function strideOf(access: Access, counter: Counter): "none" | "unit" | "small" | "other" {
  if (!variesWith(access, counter)) return "none";
  const { array, subscripts } = access;
  if (array.kind === "scalar" || !array.isContiguous) return "other";
  const [last, before, ...others] = subscripts
    .map((form) => form.linearIn(counter.name)?.slope.constant)
    .toReversed();
  if (last === undefined || others.some((slope) => slope !== 0n)) return "other";
  if (subscripts.length === 1 || before === 0n)
    return abs(last) === 1n ? "unit" : abs(last) <= SMALL_STRIDE ? "small" : "other";
  return last === 0n && before === 1n && (array.rowLength ?? SIZE_LIMIT) <= SMALL_STRIDE ? "small" : "other";
}

/** Whether a loop writes every second, third or fourth element, which no vector store does. */
export function leavesGaps(access: Access, run: readonly Statement[], counter: Counter): boolean {
  const { counters } = run.find(({ accesses }) => accesses.includes(access))!;
  const stores = distinctElements(
    accessesOf(...run).filter((other) => isWrite(other) && other.array === access.array),
  );
  return (
    isWrite(access) &&
    strideOf(access, counter) === "small" &&
    stores.length === 1 &&
    !counters.slice(counters.indexOf(counter) + 1).some((inner) => variesWith(access, inner))
  );
}

/** Whether each step of a counter takes an access to another row, and not just to the next struct. */
export function crossesRows(access: Access, counter: Counter): boolean {
  if (access.array.kind === "scalar" || strideOf(access, counter) !== "other") return false;
  const moving = access.subscripts.filter((form) => mentions(form, counter));
  const slope = access.subscripts.at(-1)!.linearIn(counter.name)?.slope.constant;
  return access.array.isContiguous || moving.length > 1 || slope === undefined || abs(slope) !== 1n;
}

/** A fragment, and those of the definitions that it needs. */
export function withDefinitions(fragments: readonly Fragment[]): Fragment[] {
  const found = new Set(fragments);
  for (const { references } of found)
    for (const { target } of references) if (target.kind === "definition") found.add(target.declaration);
  return [...found];
}

export function fragmentsOf({ guards, code }: Statement): Fragment[] {
  return withDefinitions([...guards.map(({ condition }) => condition), code]);
}

/** The part of a fragment that one of its references spans. */
export function excerpt({ text, references }: Fragment, outer: Reference): Fragment {
  const { start, end } = outer;
  const inside = references.filter((each) => each !== outer && start <= each.start && each.end <= end);
  return {
    text: text.slice(start, end),
    references: inside.map((each) => ({ ...each, start: each.start - start, end: each.end - start })),
  };
}

export function namesOf(loops: readonly Loop[]): Set<string> {
  return new Set(loops.map(({ counter }) => counter.name));
}

export function boundsOf(loops: readonly Loop[]): Polynomial[] {
  return loops.flatMap(({ bounds }) => bounds);
}
