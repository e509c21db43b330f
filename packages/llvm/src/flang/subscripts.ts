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
    for (const address of editor.instructions()) {
      if (address.op !== "getelementptr" || address.flags & Flag.inbounds) continue;
      // In a conforming program no address leaves its object, and nothing on the way to one overflows.
      amend(address, { flags: INBOUNDS });
      for (const index of address.operands.slice(1)) markExact(index);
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
      const isWhole = offsets.length === 1;
      return this.#step(emitter, pointer, { index, stride: strides[dimension]! }, address, { rank, isWhole });
    }, base);
  }

  #contiguous(address: Address): Value | undefined {
    const sum = termsOf(address.operands[1]!);
    if (sum === undefined || sum.terms.length === 0) return undefined;
    const base = this.#editor.resolve(address.operands[0]);
    const { element, stride: bytes } = address.steps[0] as AddressStep & { kind: "index" };
    const descriptor = this.descriptors.bases.get(base);
    const isDescribed = descriptor !== undefined && this.descriptors.rankAt(descriptor) === sum.terms.length;
    const rank = isDescribed && sum.constant === 0n && bytes > 1n ? sum.terms.length : undefined;
    const lengths = this.#lengthsAt(base, element);
    const emitter = this.#editor.before(address);
    const last = sum.terms.reduce((pointer, term) => {
      const length = term.stride.kind === "int" ? lengths.get(term.stride.value * bytes) : undefined;
      return this.#step(emitter, pointer, term, address, { rank, isWhole: true, length });
    }, base);
    return emitter.offset(last, sum.constant * bytes);
  }

  #step(
    emitter: Emitter,
    pointer: Value,
    { index, stride }: Term,
    { steps, type }: Address,
    { rank, isWhole, length }: { rank: number | undefined; isWhole: boolean; length?: bigint | undefined },
  ): Value {
    const { element, stride: bytes } = steps[0] as AddressStep & { kind: "index" };
    const dimension: Dimension = {
      isScaled: stride.kind !== "int",
      hasLower: isWhole && operandsOf(index, "sub") !== undefined,
      rank,
    };
    const step = {
      kind: "index",
      stride: stride.kind === "int" ? stride.value * bytes : bytes,
      length,
      element,
      dimension,
    } as const;
    const operand = dimension.isScaled ? emitter.exact("mul", index, stride) : index;
    return emitter.emit({ op: "getelementptr", operands: [pointer, operand], steps: [step] }, type, INBOUNDS);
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

/** The array of numbers that starts at an offset in an object. */
function arrayAt(type: DebugType, offset: number): DebugType | undefined {
  if (type.kind === "array") return offset === 0 ? type : undefined;
  const members = type.kind === "struct" ? type.members : [];
  const member = members.findLast(({ offsetBits }) => offsetBits <= 8 * offset);
  return member && arrayAt(member.type, offset - member.offsetBits / 8);
}

/** Says that the compiler's own arithmetic on an offset or an extent doesn't overflow. The user's has its flags. */
export function markExact(value: Value, seen = new Set<Value>()): void {
  if (value.kind !== "instruction" || seen.has(value)) return;
  seen.add(value);
  if (value.op === "add" || value.op === "sub" || value.op === "mul")
    amend(value, { flags: value.flags | Flag.nsw });
  else if (value.op !== "select" && value.op !== "sdiv" && value.op !== "icmp") return;
  for (const operand of value.operands) markExact(operand, seen);
}
