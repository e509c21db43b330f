import type { AliasTag, Instruction, Value } from "@x/ir";

/** How many bytes an access covers. */
export type Size =
  | { readonly kind: "constant"; readonly bytes: bigint }
  /** An unsigned operand, as in `memcpy`, or a signed one that covers nothing unless it is positive. */
  | { readonly kind: "value"; readonly bytes: Value; readonly isSigned?: boolean }
  /** Anywhere in the object, before the pointer too. */
  | { readonly kind: "unbounded" };

/** A range of bytes that an instruction reads or writes. It starts at `pointer + offset`. */
export interface Access {
  readonly instruction: Instruction;
  readonly kind: "read" | "write";
  readonly pointer: Value;
  readonly offset: bigint;
  readonly size: Size;
  /** Whether every byte is touched each time. Otherwise the range is only a bound. */
  readonly certain: boolean;
  readonly tag: AliasTag | undefined;
  readonly volatile: boolean;
  readonly atomic: boolean;
}

/** Why an instruction cannot be reordered, in words for the user. */
export interface Obstacle {
  readonly kind: "call" | "volatile" | "instruction";
  readonly message: string;
}

/** Everything that an instruction does besides computing a value. */
export interface Effect {
  readonly accesses: readonly Access[];
  /** It may also read any memory that other functions can reach. */
  readonly readsAnything: boolean;
  /** It surely finishes, and does not unwind. */
  readonly returns: boolean;
  /** Where `returns` is false: all else that it can do is to end the process. */
  readonly returnsOrExits?: boolean;
  /** It may return new memory, and so another value each time. */
  readonly allocates?: boolean;
  /** This is all that it does in this program, and another caller could make it do more. */
  readonly restsOnCallers?: boolean;
  /** If there is one, the instruction may do anything, whatever the other fields say. */
  readonly obstacle: Obstacle | undefined;
}

export const FREE: Effect = { accesses: [], readsAnything: false, returns: true, obstacle: undefined };
export const UNBOUNDED: Size = { kind: "unbounded" };

/** Whether an instruction with this effect only computes a value. */
export function isFree(effect: Effect): boolean {
  const { accesses, readsAnything, returns, allocates, obstacle } = effect;
  return accesses.length === 0 && !readsAnything && returns && !allocates && !obstacle;
}

export function unknownEffect(kind: Obstacle["kind"], message: string): Effect {
  return { accesses: [], readsAnything: true, returns: false, obstacle: { kind, message } };
}

export function plainAccess(
  instruction: Instruction,
  kind: Access["kind"],
  pointer: Value,
  size: Size,
  certain: boolean,
): Access {
  return {
    instruction,
    kind,
    pointer,
    offset: 0n,
    size,
    certain,
    tag: undefined,
    volatile: false,
    atomic: false,
  };
}

export function sizeFrom(bytes: Value): Size {
  return bytes.kind === "int"
    ? { kind: "constant", bytes: BigInt.asUintN(bytes.type.bits, bytes.value) }
    : { kind: "value", bytes };
}
