import { FALSE, INT_PREDICATES, TRUE } from "./arithmetic";
import { type Datum, POISON } from "./data";

/** Its arguments are not poison, and the first has `bits` bits. */
type IntegerBuiltin = (args: readonly bigint[], bits: number) => Datum;

const choosing =
  (prefers: (a: bigint, b: bigint) => boolean): IntegerBuiltin =>
  ([a = 0n, b = 0n]) =>
    prefers(a, b) ? a : b;
const digits = (x: bigint, bits: number) => BigInt.asUintN(bits, x).toString(2).padStart(bits, "0");
const counting =
  (count: (digits: string) => number): IntegerBuiltin =>
  ([x = 0n, zeroIsPoison], bits) =>
    x === 0n && zeroIsPoison === TRUE ? POISON : BigInt.asIntN(bits, BigInt(count(digits(x, bits))));
/** Joins two operands, and keeps the bits from `start` up. */
const funnel =
  (start: (shift: bigint, bits: bigint) => bigint): IntegerBuiltin =>
  ([high = 0n, low = 0n, shift = 0n], bits) => {
    const width = BigInt(bits);
    const joined = (high << width) | BigInt.asUintN(bits, low);
    return BigInt.asIntN(bits, joined >> start(BigInt.asUintN(bits, shift) % width, width));
  };
const magnitude: IntegerBuiltin = ([x = 0n, smallestIsPoison = TRUE], bits) =>
  x >= 0n ? x : BigInt.asIntN(bits, -x) !== x ? -x : smallestIsPoison === TRUE ? POISON : x;

const INTEGERS = new Map<string, IntegerBuiltin>(
  Object.entries({
    smin: choosing(INT_PREDICATES.slt),
    smax: choosing(INT_PREDICATES.sgt),
    umin: choosing(INT_PREDICATES.ult),
    umax: choosing(INT_PREDICATES.ugt),
    abs: magnitude,
    labs: magnitude,
    llabs: magnitude,
    expect: ([x = 0n]) => x,
    ctpop: counting((text) => text.replaceAll("0", "").length),
    ctlz: counting((text) => text.replace(/1.*/, "").length),
    cttz: counting((text) => text.replace(/.*1/, "").length),
    bitreverse: ([x = 0n], bits) =>
      BigInt.asIntN(bits, BigInt(`0b${[...digits(x, bits)].reverse().join("")}`)),
    fshl: funnel((shift, bits) => bits - shift),
    fshr: funnel((shift) => shift),
    bswap: ([x = 0n], bits) =>
      BigInt.asIntN(bits, BigInt(`0b${digits(x, bits).match(/.{8}/g)!.reverse().join("")}`)),
  } satisfies Record<string, IntegerBuiltin>),
);

/** `sadd.with.overflow`, `usub.sat` and their relatives. */
function checkedArithmetic(name: string): IntegerBuiltin | undefined {
  const [, sign, operation, style] = /^([su])(add|sub|mul)\.(with\.overflow|sat)$/.exec(name) ?? [];
  if (!sign) return undefined;
  return (args, bits) => {
    const [a = 0n, b = 0n] = sign === "s" ? args : args.map((x) => BigInt.asUintN(bits, x));
    const exact = operation === "add" ? a + b : operation === "sub" ? a - b : a * b;
    const low = sign === "s" ? -(1n << BigInt(bits - 1)) : 0n;
    const high = low + (1n << BigInt(bits)) - 1n;
    const clamped = exact < low ? low : exact > high ? high : exact;
    return style === "sat"
      ? BigInt.asIntN(bits, clamped)
      : [BigInt.asIntN(bits, exact), clamped === exact ? FALSE : TRUE];
  };
}

export function findIntegerBuiltin(name: string): IntegerBuiltin | undefined {
  return INTEGERS.get(name) ?? checkedArithmetic(name);
}
