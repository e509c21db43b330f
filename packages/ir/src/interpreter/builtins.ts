import type { Call } from "../model/operations";
import type { IntType } from "../model/types";
import type { InstructionOf } from "../model/values";
import { FALSE, rounded, TRUE } from "./arithmetic";
import { type Datum, POISON, type Pointer, undefinedBehaviour } from "./data";
import { findFloatBuiltin } from "./float-builtins";
import { findIntegerBuiltin } from "./integer-builtins";
import type { Machine } from "./machine";
import { BYTE } from "./memory";
import { zeroOf } from "./operations";

const INT: IntType = { ...BYTE, bits: 32, size: 4n, storeSize: 4n, align: 4, text: "i32" };

/** An intrinsic or library function. One that returns nothing gives poison. */
export type Builtin = (args: readonly Datum[], call: InstructionOf<Call>, machine: Machine) => Datum;

/** By the intrinsic's name without `llvm.` and types, or the library function's. */
export function findBuiltin(name: string): Builtin | undefined {
  const maths = findFloatBuiltin(name);
  if (maths)
    return (args, call) => (args.includes(POISON) ? POISON : rounded(maths(...args.map(Number)), call.type));
  const integer = findIntegerBuiltin(name);
  if (!integer) return OTHERS.get(name);
  return (args, call) =>
    args.includes(POISON) ? POISON : integer(args as bigint[], (call.operands[1]!.type as IntType).bits);
}

/** A size argument. Each byte costs a step, which bounds the work of a huge one. */
function length(args: readonly Datum[], call: InstructionOf<Call>, index: number, machine?: Machine): bigint {
  const datum = args[index];
  if (typeof datum !== "bigint") undefinedBehaviour("the size is poison");
  const bytes = BigInt.asUintN((call.operands[index + 1]!.type as IntType).bits, datum);
  machine?.spend(Number(bytes));
  return bytes;
}

const copying =
  (mayOverlap: boolean): Builtin =>
  (args, call, machine) => {
    const bytes = length(args, call, 2, machine);
    if (bytes === 0n) return args[0]!;
    const from = machine.access("read", args[1]!, bytes);
    const to = machine.access("write", args[0]!, bytes);
    const distance = to.offset - from.offset;
    if (
      !mayOverlap &&
      to.object === from.object &&
      distance !== 0n &&
      -bytes < distance &&
      distance < bytes
    ) {
      undefinedBehaviour("the operands of memcpy overlap");
    }
    machine.memory.copy(to, from, bytes);
    return to;
  };

const fill: Builtin = (args, call, machine) => {
  const bytes = length(args, call, 2, machine);
  if (bytes === 0n) return args[0]!;
  const { object, offset } = machine.access("write", args[0]!, bytes);
  const byte = typeof args[1] === "bigint" ? BigInt.asIntN(8, args[1]) : POISON;
  for (let k = 0n; k < bytes; k++) machine.memory.store({ object, offset: offset + k }, BYTE, byte);
  return args[0]!;
};

function byteAt(datum: Datum, index: bigint, machine: Machine): bigint {
  const start = datum as Pointer | typeof POISON;
  const at = machine.access(
    "read",
    start === POISON ? POISON : { ...start, offset: start.offset + index },
    1n,
  );
  const byte = machine.memory.load(at, BYTE);
  machine.spend(1);
  return typeof byte === "bigint" ? byte & 0xffn : undefinedBehaviour("the byte is poison");
}

const compareBytes: Builtin = (args, call, machine) => {
  for (let k = 0n, bytes = length(args, call, 2); k < bytes; k++) {
    const difference = byteAt(args[0]!, k, machine) - byteAt(args[1]!, k, machine);
    if (difference !== 0n) return difference;
  }
  return 0n;
};

const splitExponent: Builtin = ([x, pointer], _, machine) => {
  if (typeof x !== "number") return POISON;
  let [fraction, exponent] = [x, 0n];
  for (; Number.isFinite(fraction) && Math.abs(fraction) >= 1; exponent++) fraction /= 2;
  for (; fraction !== 0 && Math.abs(fraction) < 0.5; exponent--) fraction *= 2;
  machine.memory.store(machine.access("write", pointer!, 4n, 4), INT, exponent);
  return fraction;
};

const allocate: Builtin = (args, call, { memory }) =>
  memory.allocate("heap", call.name, call, length(args, call, 0));

const release: Builtin = ([datum]) => {
  const pointer = datum as Pointer | typeof POISON;
  if (
    pointer === POISON ||
    !pointer.object.alive ||
    pointer.offset !== 0n ||
    /stack|global/.test(pointer.object.kind)
  ) {
    undefinedBehaviour("this pointer cannot be freed");
  }
  if (pointer.object.kind !== "null") pointer.object.alive = false;
  return POISON;
};

const lifetime =
  (starts: boolean): Builtin =>
  (args, _, { memory }) => {
    const pointer = args.at(-1) as Pointer | typeof POISON;
    if (pointer === POISON || pointer.object.kind !== "stack") return POISON;
    if (starts) memory.renew(pointer.object);
    else pointer.object.alive = false;
    return POISON;
  };

const OTHERS = new Map<string, Builtin>(
  Object.entries({
    memcpy: copying(false),
    "memcpy.inline": copying(false),
    memmove: copying(true),
    memset: fill,
    memcmp: compareBytes,
    bcmp: compareBytes,
    strlen: ([text], _, machine) => {
      let count = 0n;
      while (byteAt(text!, count, machine) !== 0n) count++;
      return count;
    },
    frexp: splitExponent,
    frexpf: splitExponent,
    malloc: allocate,
    _Znwm: allocate,
    _Znam: allocate,
    calloc: (args, call, { memory }) =>
      memory.allocate("heap", call.name, call, length(args, call, 0) * length(args, call, 1), (_, type) =>
        zeroOf(type, memory),
      ),
    free: release,
    _ZdlPv: release,
    _ZdlPvm: release,
    _ZdaPv: release,
    "lifetime.start": lifetime(true),
    "lifetime.end": lifetime(false),
    assume: ([holds]) => (holds === TRUE ? POISON : undefinedBehaviour("an assumption is false")),
    "threadlocal.address": ([pointer]) => pointer!,
    "is.constant": () => FALSE,
    stacksave: (_, __, { memory }) => memory.null,
    stackrestore: () => POISON,
    prefetch: () => POISON,
    "experimental.noalias.scope.decl": () => POISON,
  } satisfies Record<string, Builtin>),
);
