import { Flag } from "../model/attributes";
import type { Address, FloatOp, IntCompare, IntegerOp, PureOperation, Unary } from "../model/operations";
import type { IntType, PointerType, Type } from "../model/types";
import {
  compareFloats,
  FALSE,
  floatOperator,
  INT_PREDICATES,
  integerOperator,
  rounded,
  TRUE,
} from "./arithmetic";
import {
  addressOf,
  type Datum,
  fromBits,
  membersOf,
  POISON,
  type Pointer,
  toBits,
  unsupported,
} from "./data";
import type { Memory } from "./memory";

type Typed<Shape> = Shape & { readonly type: Type; readonly flags: number };

/** Computes a result from the registers that hold the operands. */
export type Computation = (registers: readonly Datum[], memory: Memory) => Datum;

/** The meaning of an instruction or constant expression whose operands are in these registers. */
export function computation(operation: Typed<PureOperation>, slots: readonly number[]): Computation {
  const [x = 0, y = 0, z = 0] = slots;
  const { type, flags } = operation;
  if (operation.op === "opaque") return () => unsupported(operation.opcode);
  if (type.kind === "vector" || operation.operands[0].type.kind === "vector") {
    return () => unsupported(`${operation.op} on vectors`);
  }
  switch (operation.op) {
    case "icmp": {
      const compare = comparison(operation);
      return (r) => compare(r[x]!, r[y]!);
    }
    case "fcmp":
      return (r) => {
        const [a, b] = [r[x], r[y]];
        if (typeof a !== "number" || typeof b !== "number") return POISON;
        return compareFloats(operation.predicate, a, b) ? TRUE : FALSE;
      };
    case "select":
      return (r) => (r[x] === POISON ? POISON : r[r[x] === FALSE ? z : y]!);
    case "getelementptr":
      return address(operation, slots);
    case "extractvalue":
      return (r) =>
        operation.path.reduce<Datum>(
          (datum, k) => (datum === POISON ? POISON : (datum as Datum[])[k]!),
          r[x]!,
        );
    case "insertvalue":
      return (r) => inserted(r[x]!, type, operation.path, r[y]!);
    case "freeze":
      return (r, memory) => (r[x] === POISON ? zeroOf(type, memory) : r[x]!);
  }
  if (operation.operands.length === 1) {
    const convert = conversion(operation as Typed<Unary>);
    return (r, memory) => (r[x] === POISON ? POISON : convert(r[x] as never, memory));
  }
  const operate =
    type.kind === "int"
      ? integerOperator(operation.op as IntegerOp, type.bits, flags)
      : floatOperator(operation.op as FloatOp, type, flags);
  return (r) => operate(r[x]!, r[y]!);
}

export function zeroOf(type: Type, memory: Memory): Datum {
  if (type.kind === "pointer") return memory.null;
  return membersOf(type)?.map((member) => zeroOf(member.type, memory)) ?? (type.kind === "float" ? 0 : 0n);
}

function inserted(aggregate: Datum, type: Type, [k, ...rest]: readonly number[], member: Datum): Datum {
  if (k === undefined) return member;
  const members = membersOf(type)!;
  const parts = aggregate === POISON ? members.map((): Datum => POISON) : (aggregate as readonly Datum[]);
  return parts.with(k, inserted(parts[k]!, members[k]!.type, rest, member));
}

function comparison({ predicate, flags }: Typed<IntCompare>): (a: Datum, b: Datum) => Datum {
  const holds = INT_PREDICATES[predicate];
  const integer = (datum: Datum) =>
    typeof datum === "bigint" ? datum : BigInt.asIntN(64, addressOf(datum as Pointer));
  return (left, right) => {
    if (left === POISON || right === POISON) return POISON;
    const a = integer(left);
    const b = integer(right);
    return flags & Flag.samesign && a < 0n !== b < 0n ? POISON : holds(a, b) ? TRUE : FALSE;
  };
}

function conversion({ op, type, flags, operands }: Typed<Unary>): (source: never, memory: Memory) => Datum {
  const from = operands[0].type;
  const { bits } = type as IntType;
  const unsigned = (x: bigint) => BigInt.asUintN((from as IntType).bits, x);
  switch (op) {
    case "trunc":
      return (x: bigint) => {
        const result = BigInt.asIntN(bits, x);
        const lost =
          (flags & Flag.nsw && result !== x) || (flags & Flag.nuw && unsigned(x) >> BigInt(bits) !== 0n);
        return lost ? POISON : result;
      };
    case "zext":
      return (x: bigint) => (x >= 0n ? x : flags & Flag.nneg ? POISON : unsigned(x));
    case "sitofp":
    case "fptrunc":
    case "fpext":
      return (x: bigint | number) => rounded(Number(x), type);
    case "uitofp":
      return (x: bigint) => (x < 0n && flags & Flag.nneg ? POISON : rounded(Number(unsigned(x)), type));
    case "fptosi":
    case "fptoui":
      return (x: number) => {
        if (!Number.isFinite(x)) return POISON;
        const whole = BigInt(Math.trunc(x));
        const fits = whole === (op === "fptosi" ? BigInt.asIntN(bits, whole) : BigInt.asUintN(bits, whole));
        return fits ? BigInt.asIntN(bits, whole) : POISON;
      };
    case "fneg":
      return (x: number) => -x;
    case "ptrtoint":
      return (x: Pointer) => BigInt.asIntN(bits, addressOf(x));
    case "inttoptr":
      return (x: bigint, memory) => memory.pointerTo(BigInt.asUintN(64, unsigned(x)));
    case "bitcast":
      return type.kind === "pointer" ? (x) => x : (x) => fromBits(toBits(x, from), type);
    case "sext":
    case "addrspacecast":
    case "freeze":
      return (x) => x;
  }
}

/** Each step of `getelementptr` must meet the flags on its own, not just their sum. */
function address({ steps, flags, type, operands }: Typed<Address>, slots: readonly number[]): Computation {
  const { indexBits } = type as PointerType;
  const fits = (x: bigint) => BigInt.asIntN(indexBits, x) === x;
  const isTruncated = operands.map((operand) => operand.type.kind === "int" && operand.type.bits > indexBits);
  return (r) => {
    const base = r[slots[0]!] as Pointer | typeof POISON;
    if (base === POISON) return POISON;
    const { object } = base;
    const outside = (at: bigint) => object.size !== undefined && (at < 0n || at > object.size);
    let { offset } = base;
    for (let k = 0; k < steps.length; k++) {
      const step = steps[k]!;
      const index = r[slots[k + 1]!] as bigint | typeof POISON;
      if (index === POISON || (isTruncated[k + 1] && flags & Flag.nusw && !fits(index))) return POISON;
      const distance = step.kind === "field" ? step.offset : index * step.stride;
      if (distance === 0n) continue;
      if (flags & Flag.inbounds && (outside(offset) || outside(offset + distance))) return POISON;
      offset += distance;
      if (flags & Flag.nuw && distance < 0n) return POISON;
      // Offsets count from the object's base, so one that no longer fits has wrapped around the address space.
      if (!fits(offset) || !fits(distance)) {
        if (flags & Flag.nusw) return POISON;
        offset = BigInt.asIntN(indexBits, offset);
      }
    }
    return { object, offset, basedOn: base.basedOn };
  };
}
