import { once, type Polynomial } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import type { Variable } from "@x/domain";
import type { FunctionEffects } from "@x/effects";
import type { AliasTag, InstructionOf, Load, Value } from "@x/ir";

/** A load, and where it reads. */
export interface Reading {
  readonly load: InstructionOf<Load>;
  /** Both are undefined if the load is only known to be one with the same base and type. */
  readonly tag: AliasTag | undefined;
  readonly member: bigint | undefined;
  /** Undefined if the pointer has several targets. It is dear, and most searches end without it. */
  address(): { readonly base: Polynomial; readonly offset: Polynomial } | undefined;
}

/** How many loaded pointers deep two addresses are compared. */
const MAX_INDIRECTIONS = 4;

/** What a load reads where it stands. */
export function readingOfLoad({ domains }: IrRegion, load: InstructionOf<Load>): Reading {
  const address = once(() => {
    const targets = domains.values.targets(load.operands[0], load.block);
    return targets.length === 1 ? targets[0] : undefined;
  });
  return { load, tag: load.tag, member: memberOf(load.operands[0]), address };
}

/** What a variable for the contents of memory reads. `source` is the variable that it is a renamed copy of, or itself. */
export function readingOfContent({ domains }: IrRegion, variable: Variable, source: Variable): Reading {
  const { value: load } = domains.symbols.originOf(source) as { value: InstructionOf<Load> };
  const { operands } = variable.definition as { operands: readonly Polynomial[] };
  const address = { base: operands[0]!, offset: operands[1]! };
  const isOwn = domains.symbols.isFirstApplication(source);
  return {
    load,
    tag: isOwn ? load.tag : undefined,
    member: isOwn ? memberOf(load.operands[0]) : undefined,
    address: () => address,
  };
}

/** Any element of the same type as a reading's, in what a pointer points to. */
export function readingThrough(pointer: Value, { load }: Reading): Reading {
  return {
    load: { ...load, operands: [pointer] },
    tag: undefined,
    member: undefined,
    address: () => undefined,
  };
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
  return pointer.operands.some((operand, k) => (k === 0 ? moves(operand) : operand.kind !== "int"));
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
