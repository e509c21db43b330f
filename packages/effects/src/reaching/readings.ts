import type { Polynomial } from "@x/base";
import type { AliasTag, Block, InstructionOf, Load, Type, Value } from "@x/ir";
import type { FunctionEffects } from "../function-effects";

/** Where a load reads. */
export interface Address {
  readonly base: Polynomial;
  readonly offset: Polynomial;
}

/** Pointers as polynomials, in the caller's terms. */
export interface Addresses {
  /** The places that a pointer can point to, as a use in a block sees it. */
  targets(pointer: Value, at: Block): readonly Address[];
  anyValue(pointer: Value, at: Block): Polynomial;
}

/** How many loaded pointers deep two addresses are compared. */
const MAX_INDIRECTIONS = 4;

/** Bytes that are read as a load reads them. Most searches need little of this, so it is worked out on demand. */
export class Reading {
  readonly pointer: Value;
  readonly type: Type;
  readonly tag: AliasTag | undefined;
  #address: Address | null | undefined;
  #isExposed: boolean | undefined;

  /**
   * @param isExact False if the bytes are only known to be of the load's type, somewhere in what the pointer points to.
   * @param address By default the load's own; null if it is not known.
   */
  constructor(
    readonly scope: { readonly effects: FunctionEffects; readonly addresses: Addresses },
    readonly load: InstructionOf<Load>,
    readonly isExact: boolean,
    address?: Address | null,
    pointer: Value = load.operands[0],
  ) {
    this.pointer = pointer;
    this.type = load.type;
    this.tag = isExact ? load.tag : undefined;
    this.#address = address;
  }

  /** Undefined if the pointer has several targets. */
  address(): Address | undefined {
    if (this.#address === undefined) {
      const targets = this.scope.addresses.targets(this.pointer, this.load.block);
      this.#address = targets.length === 1 ? targets[0]! : null;
    }
    return this.#address ?? undefined;
  }

  /** As {@link memberOf} gives it. */
  member(): bigint | undefined {
    return this.isExact ? memberOf(this.pointer) : undefined;
  }

  /** Whether a call can reach the bytes without being given a pointer to them. */
  isExposed(): boolean {
    this.#isExposed ??= this.scope.effects.aliasAnyRead(this.pointer).kind === "may";
    return this.#isExposed;
  }

  /** Any element of the same type in what another pointer points to. */
  through(pointer: Value): Reading {
    return new Reading(this.scope, this.load, false, null, pointer);
  }
}

/** The sum of the members' offsets in an address, whatever its subscripts. Undefined for a pointer that moves. */
export function memberOf(pointer: Value): bigint | undefined {
  let offset = 0n;
  let value = pointer;
  for (; "op" in value && (value.op === "getelementptr" || value.op === "bitcast"); value = value.operands[0])
    if (value.op === "getelementptr")
      for (const step of value.steps) if (step.kind === "field") offset += step.offset;
  return "op" in value && (value.op === "phi" || value.op === "select") ? undefined : offset;
}

/** Whether a subscript takes part in an address. */
export function moves(pointer: Value): boolean {
  if (!("op" in pointer)) return false;
  if (pointer.op !== "getelementptr" && pointer.op !== "bitcast") return pointer.op === "phi";
  const { operands } = pointer;
  for (let k = 1; k < operands.length; k++) if (operands[k]!.kind !== "int") return true;
  return moves(operands[0]);
}

/** Whether two results of {@link memberOf} may be about one member. */
export function mayBeOneMember(a: bigint | undefined, b: bigint | undefined): boolean {
  return a === b || a === undefined || b === undefined;
}

/** Whether the source spells two pointers from one object, or from one pointer in memory, as in `s->rows[i]`. */
export function haveOneRoot(effects: FunctionEffects, p: Value, q: Value, depth = 0): boolean {
  const theirs = effects.objectsOf(q);
  for (const { value: a } of effects.objectsOf(p)) {
    for (const { value: b } of theirs) {
      if (a === b) return true;
      const areLoaded =
        a.kind === "instruction" && a.op === "load" && b.kind === "instruction" && b.op === "load";
      if (
        areLoaded &&
        depth < MAX_INDIRECTIONS &&
        areOnePlace(effects, a.operands[0], b.operands[0], depth + 1)
      )
        return true;
    }
  }
  return false;
}

/** Whether two addresses are spelled alike but for their subscripts. */
export function areOnePlace(effects: FunctionEffects, p: Value, q: Value, depth = 0): boolean {
  return mayBeOneMember(memberOf(p), memberOf(q)) && haveOneRoot(effects, p, q, depth);
}
