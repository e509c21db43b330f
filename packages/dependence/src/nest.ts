import { badField, checkChoice, Polynomial } from "@x/base";
import type { Domain, Formula, Scope, Terms, Variable } from "@x/domain";

/** An operation whose operands may be regrouped. Subtraction from the running value counts as `+`. */
export type ReductionOperator = "+" | "*" | "min" | "max" | "&" | "|" | "^";

/** How a running value is updated. */
export interface Update {
  readonly operator: ReductionOperator;
  /** Updates combine only if this is equal: it tells `float` from `int`, and a signed `max` from an unsigned one. */
  readonly type: string;
  /** The size of the running value. */
  readonly bytes: number;
  /** For `min` and `max` of integers, whether they are compared as unsigned. */
  readonly isUnsigned?: boolean;
  /** Whether regrouping changes the rounding. */
  readonly reorders: boolean;
}

/** An index into an array whose length is declared. Nothing says that it is in bounds. */
export interface DeclaredSubscript {
  readonly index: Polynomial;
  readonly length: bigint;
}

/** A place in an array in which different indices lead to different elements, whatever the strides. */
export interface Coordinates {
  /** Σ index · stride + inner. They count only while this is its access's `offset`. */
  readonly offset: Polynomial;
  readonly strides: readonly Polynomial[];
  readonly indices: readonly Polynomial[];
  /** The bytes that the indices leave: within an element, or within a column whose stride is a constant. */
  readonly inner: Polynomial;
  /** Each stride is the one before, times that dimension's extent. */
  readonly isContiguous?: boolean;
}

/** A range of bytes that some iterations read or write. */
export interface Access {
  readonly kind: "read" | "write";
  /** The variable for the address that `offset` is added to. */
  readonly base: Polynomial;
  readonly offset: Polynomial;
  /** Undefined if it may touch any part of the object. */
  readonly bytes: Polynomial | undefined;
  /** Further coordinates that must all be equal for two accesses to meet, as in a true array of rows. */
  readonly rows?: readonly Polynomial[];
  /** Two accesses of one base whose coordinates have the same strides meet only at equal indices. */
  readonly coordinates?: Coordinates | undefined;
  /** Which variable of a Fortran common block it stays in. Either all accesses of a base have one, or none has. */
  readonly part?: string;
  /** Its `rows` are the offsets of pointers in tables, starting at `base`. They say nothing about another base. */
  readonly isIndirect?: boolean;
  /**
   * It is proved that accesses with as many `rows` meet only if `base + rows[0]` is the same address, whatever their
   * bases: that is the slot, of this many bytes, through which they go.
   */
  readonly slotBytes?: bigint;
  /** The innermost loop around it. */
  readonly scope: Scope | undefined;
  /** Where it runs, given that the nest is entered. */
  readonly domain: Domain;
  /** Its place in one iteration. Accesses of one inner loop are consecutive. */
  readonly order: number;
  /** Accesses of one base with the same class get the same answers from the nest's callbacks. */
  readonly aliasClass?: string;
  /** It may touch fewer bytes than stated, so it can neither be a witness nor overwrite a value. */
  readonly isUncertain?: boolean;
  /** It may run in fewer iterations than `domain` says. */
  readonly hasLooseDomain?: boolean;
  /** It is part of the test that starts an iteration. The last such test belongs to the iteration before it. */
  readonly isInExitTest?: boolean;
  /** Other polynomials of the nest take it for granted that the loop never changes what it reads. */
  readonly isAssumedStable?: boolean;
  /** Nothing reads the object after the loop. */
  readonly isDeadAfter?: boolean;
  /** The size of the object, if `base` is its start. */
  readonly extent?: bigint;
  /** A divisor of its address. */
  readonly align?: bigint;
  /** Set on the read and the write of `x = x ⊕ y`, when that is the only use of the value read. */
  readonly update?: Update;
  /** Read on demand. */
  subscripts?(): readonly DeclaredSubscript[];
  /** The language forbids those subscripts to leave their lengths. Only privatisation relies on that. */
  readonly keepsItsBounds?: boolean;
  /** What holds whenever it runs in a defined execution, such as that its subscript did not overflow. */
  facts?(): readonly Formula[];
}

/** Accesses, and what is known around them. */
export interface Region<A extends Access = Access> {
  readonly terms: Terms;
  /** One run of this loop is examined; undefined for the whole function. */
  readonly loop: Scope | undefined;
  /** What holds when that run starts. */
  readonly entry: Domain;
  readonly accesses: readonly A[];
  /** Whether the two may reach the same object. It is also asked of accesses with one base. */
  mayAlias(a: A, b: A): boolean;
  /** Whether it would be undefined behaviour for `sink` to touch a byte after `source` did. */
  forbids?(source: A, sink: A): boolean;
  /** Whether a condition can be evaluated just before the loop. By default all can. */
  canState?(condition: Formula | Polynomial): boolean;
  /** Whether the variable is an address. */
  isPointer?(variable: Variable): boolean;
  /** Whether an input can give the variable any value in its range. By default each can. */
  isInput?(variable: Variable): boolean;
}

/** A loop to be judged, with all the accesses in it. */
export interface Nest<A extends Access = Access> extends Region<A> {
  readonly loop: Scope;
  /** The iterations that enter the body. */
  readonly body: Domain;
}

/** The coordinates of two accesses, if they are of one array. */
export function commonCoordinates(
  a: Pick<Access, "base" | "offset" | "coordinates">,
  b: Pick<Access, "base" | "offset" | "coordinates">,
): readonly [Coordinates, Coordinates] | undefined {
  const [ours, theirs] = [a.coordinates, b.coordinates];
  if (ours?.offset !== a.offset || theirs?.offset !== b.offset || !a.base.equals(b.base)) return undefined;
  const { strides } = theirs;
  return ours.strides.length === strides.length && ours.strides.every((each, k) => each.equals(strides[k]!))
    ? [ours, theirs]
    : undefined;
}

/** The loops from `outer` down to `inner`, both included. */
export function loopsBetween(outer: Scope | undefined, inner: Scope | undefined): Scope[] {
  const loops: Scope[] = [];
  for (let loop = inner; loop !== undefined && loop !== outer?.parent; loop = loop.parent)
    loops.unshift(loop);
  return loops;
}

/** The loops of the region that hold both accesses, outermost first. */
export function commonLoops({ loop }: Pick<Region, "loop">, a: Access, b: Access): Scope[] {
  const theirs = loopsBetween(loop, b.scope);
  return loopsBetween(loop, a.scope).filter((scope, depth) => scope === theirs[depth]);
}

/** What kind of dependence it is when `sink` touches a byte after `source`. */
export type DependenceKind = "flow" | "anti" | "output" | "input";

/** The kind of a dependence between two accesses, of which the source runs first. */
export function dependenceKind(source: Pick<Access, "kind">, sink: Pick<Access, "kind">): DependenceKind {
  if (source.kind === "write") return sink.kind === "write" ? "output" : "flow";
  return sink.kind === "write" ? "anti" : "input";
}

/** Throws `InputError`, which names the field, for a record that JavaScript or JSON has got wrong. */
export function checkAccess(name: string, access: Access): void {
  checkChoice(`${name}.kind`, access?.kind, ["read", "write"]);
  for (const field of ["base", "offset", "bytes"] as const) {
    if (!(access[field] instanceof Polynomial) && (field !== "bytes" || access.bytes !== undefined))
      throw badField(`${name}.${field}`, "a Polynomial", access[field]);
  }
  if (access.domain?.condition === undefined) throw badField(`${name}.domain`, "a Domain", access.domain);
}

/** Equal for the accesses to one array or variable. */
export function storageKey({ base, part }: Pick<Access, "base" | "part">): string {
  return part === undefined ? base.toString() : `${base} ${part}`;
}

/** Equal for accesses of one base that name the same element in the same iteration. */
export function elementKey({ rows, offset }: Access): string {
  return `${rows ?? ""}|${offset}`;
}

/** Whether an access with a fixed base goes to different elements in one run of the loop. */
export function moves({ terms, loop }: Nest, { rows = [], offset }: Access): boolean {
  return [...rows, offset].some((coordinate) => terms.variesIn(coordinate, loop));
}
