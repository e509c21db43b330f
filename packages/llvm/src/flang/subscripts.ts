// flang computes an element's address as one sum. Here it becomes a step for each dimension, the last dimension first.
import {
  type AddressStep,
  type DebugType,
  type Dimension,
  Flag,
  type Instruction,
  intConstant,
  type Type,
  type Value,
} from "@x/ir";
import type { Descriptors } from "./descriptors";
import { amend, type Editor, type Emitter, INBOUNDS } from "./editor";
import { locationOf } from "./pointers";

type Address = Instruction & { op: "getelementptr" };

/** index · stride, in units of the address's type. */
interface Term {
  readonly index: Value;
  readonly stride: Value;
}

function operandsOf(value: Value, op: "add" | "sub" | "mul"): readonly [Value, Value] | undefined {
  return value.kind === "instruction" && value.op === op ? value.operands : undefined;
}

const isConstant = (value: Value, expected: bigint): boolean =>
  value.kind === "int" && value.value === expected;

/** The terms of `(… + ((s₂ − l₂) · 1) · stride₂) + ((s₁ − l₁) · 1) · stride₁ + constant`, the last dimension first. */
function termsOf(sum: Value): { terms: Term[]; constant: bigint } | undefined {
  const terms: Term[] = [];
  let constant = 0n;
  let rest = sum;
  while (rest.kind !== "int") {
    const [term, earlier] = operandsOf(rest, "add") ?? [];
    const [scaled, stride] = (term && operandsOf(term, "mul")) ?? [];
    if (term === undefined || !((rest as Instruction).flags & Flag.nsw)) return undefined;
    if (term.kind === "int") constant += term.value;
    else if (scaled === undefined) return undefined;
    else terms.push({ index: withoutUnitFactors(scaled), stride: withoutUnitFactors(stride!) });
    rest = earlier!;
  }
  return { terms, constant: constant + rest.value };
}

function withoutUnitFactors(value: Value): Value {
  const [left, right] = operandsOf(value, "mul") ?? [];
  if (left !== undefined && isConstant(right!, 1n)) return withoutUnitFactors(left);
  return left !== undefined && isConstant(left, 1n) ? withoutUnitFactors(right!) : value;
}

/** Rewrites the addresses of array elements. */
export class Subscripts {
  readonly #editor: Editor;

  constructor(readonly descriptors: Descriptors) {
    this.#editor = descriptors.editor;
  }

  rewrite(): void {
    const editor = this.#editor;
    const seen = new Set<Value>();
    for (const address of editor.instructions()) {
      if (address.op !== "getelementptr" || address.flags & Flag.inbounds) continue;
      // In a conforming program no address leaves its object, and nothing on the way to one overflows.
      amend(address, { flags: INBOUNDS });
      for (const index of address.operands.slice(1)) markExact(index, editor, seen);
      if (address.steps.length !== 1) continue;
      const steps = this.#strided(address) ?? this.#contiguous(address);
      if (steps !== undefined) editor.replace(address, steps);
    }
    editor.sweep();
  }

  /** For an array whose strides are in its descriptor, or a section of one: a step for each of those strides. */
  #strided(address: Address): Value | undefined {
    const { bases, bounds } = this.descriptors;
    const offsets: Value[] = [];
    let base: Value = address;
    for (; base.kind === "instruction" && base.op === "getelementptr"; base = base.operands[0]) {
      const [step, other] = base.steps;
      if (step?.kind !== "index" || step.stride !== 1n || other !== undefined) return undefined;
      offsets.push(base.operands[1]!);
    }
    const descriptor = bases.get(base);
    const rank = descriptor && this.descriptors.rankAt(descriptor);
    if (!rank) return undefined;
    const strides: Value[] = [];
    const factors: Value[][][] = Array.from({ length: rank }, () => []);
    const isStride = (value: Value) => bounds.get(value)?.bound === "stride";
    const hasStride = (value: Value): boolean =>
      isStride(value) || (operandsOf(value, "mul") ?? operandsOf(value, "add") ?? []).some(hasStride);
    const collect = (value: Value, scale: readonly Value[]): boolean => {
      if (isStride(value)) {
        const { dimension, descriptor: own } = bounds.get(value)!;
        strides[dimension] = value;
        return own === descriptor && factors[dimension]!.push([...scale]) > 0;
      }
      const [left, right] = operandsOf(value, "mul") ?? [];
      if (left === undefined)
        return operandsOf(value, "add")?.every((part) => collect(part, scale)) ?? isConstant(value, 0n);
      return hasStride(right!) ? collect(right!, [...scale, left]) : collect(left, [...scale, right!]);
    };
    if (!offsets.every((offset) => collect(offset, [])) || factors.some(({ length }) => length === 0))
      return undefined;
    const emitter = this.#editor.before(address);
    return factors.reduceRight((pointer: Value, products, dimension) => {
      const one: Value = intConstant(this.#editor.i64, 1);
      const times = (a: Value, b: Value) => withoutUnitFactors(emitter.exact("mul", a, b));
      const index = products
        .map((product) => product.reduce(times, one))
        .reduce((a, b) => emitter.exact("add", a, b));
      const hasLower = offsets.length === 1 && operandsOf(index, "sub") !== undefined;
      const scaled = emitter.exact("mul", index, strides[dimension]!);
      return step(emitter, pointer, scaled, address, { kind: "described", hasLower, following: dimension });
    }, base);
  }

  #contiguous(address: Address): Value | undefined {
    const sum = termsOf(address.operands[1]!);
    if (sum === undefined || sum.terms.length === 0) return undefined;
    const base = this.#editor.resolve(address.operands[0]);
    const { element, stride: bytes } = address.steps[0] as AddressStep & { kind: "index" };
    const lengths = this.#lengthsAt(base, element);
    const emitter = this.#editor.before(address);
    const count = sum.terms.length + Number(sum.constant !== 0n);
    const last = sum.terms.reduce((pointer, { index, stride }, k) => {
      const shared = { hasLower: operandsOf(index, "sub") !== undefined, following: count - 1 - k };
      if (stride.kind === "int")
        return step(
          emitter,
          pointer,
          index,
          address,
          { kind: "fixed", ...shared },
          stride.value,
          lengths.get(stride.value * bytes),
        );
      const scaled = emitter.exact("mul", index, ofPositiveExtents(stride, emitter));
      return step(emitter, pointer, scaled, address, { kind: "extents", ...shared });
    }, base);
    if (sum.constant === 0n) return last;
    const rest = intConstant(this.#editor.i64, sum.constant);
    return step(emitter, last, rest, address, { kind: "rest", hasLower: false, following: 0 });
  }

  /** The declared lengths of the array at a pointer, by their strides in bytes. */
  #lengthsAt(pointer: Value, element: Type): Map<bigint, bigint> {
    const lengths = new Map<bigint, bigint>();
    const last = "op" in pointer && pointer.op === "getelementptr" ? pointer.steps.at(-1) : undefined;
    let type = last?.kind === "field" ? last.struct.fields[last.field] : undefined;
    for (; type?.kind === "array" && type !== element; type = type.element)
      lengths.set(type.element.size, type.length);
    const { procedure } = this.descriptors;
    const { root, offset } = locationOf(pointer);
    const whole =
      root.kind === "global" ? root.variable(procedure.body.function) : procedure.variableAt(root);
    let declared = procedure.variableAt(pointer)?.type ?? (whole && arrayAt(whole.type, Number(offset)));
    for (; last?.kind !== "field" && declared?.kind === "array"; declared = declared.element) {
      if (typeof declared.length === "number" && declared.element.bytes)
        lengths.set(BigInt(declared.element.bytes), BigInt(declared.length));
    }
    return lengths;
  }
}

/** A step of `scale` elements of an address's type for each unit of its operand. */
function step(
  emitter: Emitter,
  pointer: Value,
  operand: Value,
  { steps, type }: Address,
  dimension: Dimension,
  scale = 1n,
  length?: bigint,
): Value {
  const { element, stride } = steps[0] as AddressStep & { kind: "index" };
  const own = { kind: "index", stride: stride * scale, length, element, dimension } as const;
  return emitter.emit({ op: "getelementptr", operands: [pointer, operand], steps: [own] }, type, INBOUNDS);
}

/** A product of extents, each `max(n, 0)`, with `n` for each: an array that has an element has no empty dimension. */
function ofPositiveExtents(stride: Value, emitter: Emitter): Value {
  const factors = operandsOf(stride, "mul")?.map((each) => ofPositiveExtents(each, emitter));
  if (factors !== undefined) return withoutUnitFactors(emitter.exact("mul", factors[0]!, factors[1]!));
  if (stride.kind !== "instruction" || stride.op !== "select") return stride;
  const [test, extent, otherwise] = stride.operands;
  const isClamp =
    test.kind === "instruction" &&
    test.op === "icmp" &&
    test.predicate === "sgt" &&
    test.operands[0] === extent &&
    isConstant(test.operands[1], 0n);
  return isClamp && isConstant(otherwise, 0n) ? ofPositiveExtents(extent, emitter) : stride;
}

/** The array of numbers that starts at an offset in an object. */
function arrayAt(type: DebugType, offset: number): DebugType | undefined {
  if (type.kind === "array") return offset === 0 ? type : undefined;
  const members = type.kind === "struct" ? type.members : [];
  const member = members.findLast(({ offsetBits }) => offsetBits <= 8 * offset);
  return member && arrayAt(member.type, offset - member.offsetBits / 8);
}

/**
 * Says that the sums and products which make a subscript, an extent or a count don't overflow (Fortran 2018, 10.1.5.2.4).
 * It follows local variables, and stops at any other operation: a hash or a random generator may count on wrapping around.
 */
export function markExact(value: Value, editor: Editor, seen = new Set<Value>()): void {
  if (value.kind !== "instruction" || seen.has(value)) return;
  seen.add(value);
  let sources: readonly Value[] = [];
  if (value.op === "add" || value.op === "sub" || value.op === "mul") {
    amend(value, { flags: value.flags | Flag.nsw });
    sources = value.operands;
  } else if (value.op === "select") sources = value.operands.slice(1);
  else if (value.op === "sext" || value.op === "load") sources = value.operands;
  else if (value.op === "sdiv" && value.type.text === "i64") sources = value.operands;
  else if (value.op === "alloca")
    sources = editor.users(value).flatMap((user) => (user.op === "store" ? user.operands[1] : []));
  for (const source of sources) markExact(source, editor, seen);
}
