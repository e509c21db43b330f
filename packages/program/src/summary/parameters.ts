import { once, type Polynomial } from "@x/base";
import type { MemoryObject } from "@x/effects";
import { type AliasTag, type Block, constantOffset, type InstructionOf, type Load, type Value } from "@x/ir";
import type { Expr, Signedness } from "@x/scev";
import {
  type Atom,
  type Bounds,
  constantSum,
  exactly,
  isExact,
  keyOf,
  partsOf,
  type TagName,
  toSum,
  variableOf,
} from "../sums";
import type { BodyContext } from "./context";
import { Extents, withoutWrapping } from "./extents";
import { nameOf } from "./symbols";

/** The most atoms that one is made of. */
export const MAX_PARTS = 8;

/** Where a pointer points. Memory of the function's own, and constant memory, are in neither list. */
export interface Location {
  readonly bases: readonly Atom[];
  /** Only if the one base is all that it can point into. */
  readonly offset?: Bounds;
  /** The pointers that have no name in terms of the parameters. */
  readonly strays: readonly Value[];
}

export function tagNameOf(tag: AliasTag | undefined, keepsMember: boolean): TagName | undefined {
  if (tag === undefined || tag.access.name === "omnipotent char") return undefined;
  const isMember = keepsMember && tag.base !== tag.access && tag.base.name !== "";
  return { access: tag.access.name, member: isMember ? [tag.base.name, Number(tag.offset)] : undefined };
}

/**
 * Says a function's values in terms of its parameters. A load is named as if it saw memory as it is on entry; whether
 * it does is decided when all the writes of the function and its callees are known.
 */
export class Parameters {
  readonly #atoms = new Map<Value, Atom | undefined>();
  #depth = 0;

  constructor(private readonly context: BodyContext) {}

  readonly extents: () => Extents = once(
    () =>
      new Extents(
        this.context.prepared,
        this.context.evolution(),
        (value, signedness) => this.#variableOf(value, signedness),
        wrapped,
      ),
  );

  locate(pointer: Value, at: Block): Location {
    const objects = this.context.effects.objectsOf(pointer);
    const bases: Atom[] = [];
    const strays: Value[] = [];
    for (const { value } of objects.filter(isShared)) {
      const atom = this.#atomOf(value);
      if (atom) bases.push(atom);
      else strays.push(value);
    }
    const offset = objects.length === 1 && bases[0] ? this.#offsetOf(pointer, bases[0], at) : undefined;
    return { bases, offset, strays };
  }

  /** Precondition: the value is an integer. */
  boundsOf(value: Value, signedness: Signedness, at: Block): Bounds | undefined {
    if (value.kind === "int") {
      const number = signedness === "signed" ? value.value : BigInt.asUintN(value.type.bits, value.value);
      return number > 2n ** 40n || number < -(2n ** 40n) ? undefined : exactly(constantSum(Number(number)));
    }
    const named = toSum(this.#variableOf(value, signedness));
    if (named) return exactly(named);
    if (value.kind !== "instruction" || value.op === "call" || value.op === "invoke") return undefined;
    const expr = this.context.evolution().integerOf(value, signedness, at);
    return expr && this.#boundsOf(expr, at);
  }

  #boundsOf(expr: Expr, at: Block): Bounds | undefined {
    const low = toSum(this.extents().bound(expr, "low", at));
    const high = low && toSum(this.extents().bound(expr, "high", at));
    return low && high && { low, high };
  }

  #offsetOf(pointer: Value, base: Atom, at: Block): Bounds | undefined {
    let [start, bytes] = [pointer, 0n];
    while ("op" in start && start.op === "getelementptr" && constantOffset(start) !== undefined) {
      bytes += constantOffset(start)!;
      start = start.operands[0];
    }
    if (this.#atoms.get(start) === base && bytes < 2n ** 40n && bytes > -(2n ** 40n))
      return exactly(constantSum(Number(bytes)));
    const evolution = this.context.evolution();
    const address = evolution.addressOf(pointer, at);
    const isFromBase = address.exact && keyOf(this.#atomOf(evolution.valueOf(address.base))) === keyOf(base);
    return isFromBase ? this.#boundsOf(withoutWrapping(address.offset), at) : undefined;
  }

  #variableOf(value: Value, signedness: Signedness): Polynomial | undefined {
    const atom = this.#atomOf(value);
    if (atom === undefined || atom.kind === "global") return undefined;
    return variableOf(signedness === "signed" ? atom : { ...atom, isUnsigned: true });
  }

  #atomOf(value: Value): Atom | undefined {
    if (this.#atoms.has(value)) return this.#atoms.get(value);
    let atom: Atom | undefined;
    this.#atoms.set(value, undefined);
    if (value.kind === "argument") atom = { kind: "argument", index: value.id };
    else if (value.kind === "global") atom = { kind: "global", name: nameOf(value) };
    else if (value.kind === "instruction" && value.op === "load" && this.#depth < MAX_PARTS) {
      this.#depth++;
      atom = this.#loadedBy(value);
      this.#depth--;
    }
    this.#atoms.set(value, atom);
    return atom;
  }

  #loadedBy({
    operands,
    block,
    type,
    bytes,
    tag,
    volatile,
    atomic,
    pointee,
  }: InstructionOf<Load>): Atom | undefined {
    const isPointer = type.kind === "pointer";
    if (volatile || atomic || !(isPointer || (type.kind === "int" && type.bits === 8 * bytes)))
      return undefined;
    const { bases, offset } = this.locate(operands[0], block);
    if (offset === undefined || !isExact(offset)) return undefined;
    const atom: Atom = {
      kind: "load",
      from: bases[0]!,
      offset: offset.low,
      bytes,
      isPointer,
      ...(pointee?.kind === "owned" && { isOwned: true }),
      tag: tagNameOf(tag, true),
    };
    return partsOf(atom).length > MAX_PARTS ? undefined : atom;
  }
}

function wrapped(polynomial: Polynomial, bits: number, signedness: Signedness): Polynomial | undefined {
  const sum = toSum(polynomial);
  const atom = sum && ({ kind: "wrapped", sum, bits } as const);
  if (atom === undefined || partsOf(atom).length > MAX_PARTS) return undefined;
  return variableOf(signedness === "signed" ? atom : { ...atom, isUnsigned: true });
}

/** Whether a caller could see an access to the object. A parameter's copy counts, because loads from it have names. */
function isShared({ kind, value, constant }: MemoryObject): boolean {
  if (value.kind === "argument") return true;
  if (kind === "global")
    return !constant || (value.kind === "global" && !/^(\.str|__const\.)/.test(value.name));
  return kind === "unknown";
}
