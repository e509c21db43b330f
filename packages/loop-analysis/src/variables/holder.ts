import { Polynomial } from "@x/base";
import type { Valuation } from "@x/domain";
import type { DebugMember, DebugType, GlobalVariable, Instruction, Local, Prepared, Value } from "@x/ir";

/** A `struct`, `class` or `union`. */
export type RecordType = Extract<DebugType, { kind: "struct" }>;

/** The variable, member or element of the source that holds a value: an lvalue, as structure. */
export type Holder = {
  readonly type: DebugType | undefined;
  /** Whether the value is the holder's address, as for an array, rather than what it contains. */
  readonly isObject: boolean;
  /** Another holder is better: this one no longer has the value at the loop, or may be shadowed there. */
  readonly isStale?: boolean;
} & (
  | { readonly kind: "local"; readonly local: Local }
  /** `identifier` is how the function's scope finds it, with any namespaces. */
  | { readonly kind: "global"; readonly global: GlobalVariable; readonly identifier: string }
  /** In IR without debug information, a value is its own variable. */
  | { readonly kind: "value"; readonly value: Value & { readonly name: string } }
  | { readonly kind: "element"; readonly path: AccessPath; readonly address?: Polynomial }
  /** The size of a `std::vector`, whose storage takes `bytes` between these two of its members. */
  | { readonly kind: "size"; readonly start: Holder; readonly end: Holder; readonly bytes: Polynomial }
);

/** A step to a member. `way` has the base classes and anonymous unions that lead to it, and then the member. */
export interface MemberStep {
  readonly object: RecordType;
  readonly way: readonly DebugMember[];
}

/** The subscripts and members that lead from a base to an element. */
export interface AccessPath {
  readonly root: Holder;
  /** Whether a member that comes first is reached with `->`. */
  readonly isPointer: boolean;
  /** Given if no declared type fits the access: the only step counts elements of this kind and size. */
  readonly cast: { readonly kind: "int" | "float" | "pointer"; readonly bytes: bigint } | undefined;
  readonly steps: readonly (Polynomial | MemberStep)[];
  readonly type: DebugType | undefined;
}

/** Whether a step of a path is a subscript. */
export function isSubscript(step: Polynomial | MemberStep): step is Polynomial {
  return step instanceof Polynomial;
}

/** Whether a path leads to the word around some bit-fields, for which C has no name. */
export function endsInBitFields({ steps }: AccessPath): boolean {
  const last = steps.at(-1);
  return last !== undefined && !isSubscript(last) && last.way.at(-1)!.isBitField;
}

/** Whether a holder is such a word. */
export function isBitFields(holder: Holder): boolean {
  return holder.kind === "element" && endsInBitFields(holder.path);
}

/** A local as a holder. */
export function holderOfLocal(local: Local): Holder {
  return { kind: "local", local, type: local.type, isObject: local.inMemory };
}

/** Whether the holder is C++'s `this`. */
export function isThis(holder: Holder): boolean {
  return holder.kind === "local" && holder.local.name === "this";
}

/** In a lambda, `this` is the object that holds the captures. The source can refer to those, and not to it. */
export function isClosure(holder: Holder): boolean {
  return isThis(holder) && holder.type?.kind === "pointer" && holder.type.pointee.name === "";
}

/** Equal for holders that the source refers to by the same identifiers and subscripts. */
export function identityOf(holder: Holder): string {
  switch (holder.kind) {
    case "local":
      return holder.local.name;
    case "global":
      return holder.identifier;
    case "value":
      return holder.value.name;
    case "size":
      return `${identityOf(holder.end)} size`;
    case "element": {
      const { root, steps } = holder.path;
      const parts = steps.map((step) => (isSubscript(step) ? `[${step}]` : `.${step.way.at(-1)!.name}`));
      return identityOf(root) + parts.join("");
    }
  }
}

/** The same path with the subscripts that it has at a point. */
export function pathAt(path: AccessPath, point: Pick<Valuation, "of">): AccessPath {
  const steps = path.steps.map((step) => (isSubscript(step) ? Polynomial.of(point.of(step)) : step));
  return { ...path, root: holderAt(path.root, point), steps };
}

/** The same holder with the subscripts that it has at a point. */
export function holderAt(holder: Holder, point: Pick<Valuation, "of">): Holder {
  return holder.kind === "element" ? { ...holder, path: pathAt(holder.path, point) } : holder;
}

/** The variable of a phi. In IR that has neither debug information nor locals, the phi is its own. */
export function localOfPhi(prepared: Prepared, phi: Instruction): Local | undefined {
  const local = prepared.localOf(phi);
  if (local !== undefined || prepared.body.function.subprogram() !== undefined) return local;
  return {
    name: phi.name,
    variable: undefined,
    type: undefined,
    whole: undefined,
    offset: 0,
    inMemory: false,
    inlined: false,
    artificial: false,
    position: undefined,
  };
}
