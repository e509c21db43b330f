import { entryOf, gcd } from "@x/base";
import { pointerSources } from "@x/effects/internal";
import {
  type AliasTag,
  type GlobalVariable,
  type IrFunction,
  intrinsicName,
  type Type,
  type Value,
} from "@x/ir";
import type { Constraint, Node, Place, Reference } from "./flow";
import { isSealed, isSealedMember } from "./sealed";
import { holdsPointers, nameOf } from "./symbols";

/** Larger offsets are taken for unknown ones, which keeps all sums exact as numbers. */
const MAX_OFFSET = 2n ** 40n;

function referenceTo(node: Node, offset: bigint, stride: bigint): Reference {
  const isHuge = offset > MAX_OFFSET || offset < -MAX_OFFSET || stride > MAX_OFFSET;
  return isHuge ? [node, 0, 1] : [node, Number(offset), Number(stride)];
}

/** A reference moved further. */
export function moved([node, offset, stride]: Reference, by: number, step = 0): Reference {
  return [node, offset + by, step === 0 ? stride : Number(gcd(BigInt(stride), BigInt(step)))];
}

/** Any byte of the objects. */
export function anywhere(reference: Reference): Place {
  return { at: moved(reference, 0, 1), bytes: 1, isPointer: false, isTagged: false };
}

/** The place of a scalar. */
export function placeOf(at: Reference, type: Type, tag?: AliasTag): Place {
  const isTagged = tag !== undefined && tag.access.name !== "omnipotent char";
  return { at, bytes: Number(type.storeSize), isPointer: type.kind === "pointer", isTagged };
}

/** The places of the scalars in a value of any type. The elements of an array share theirs. */
export function placesOf(at: Reference, type: Type, tag?: AliasTag): Place[] {
  if (!type.sized) return [anywhere(at)];
  if (type.kind === "pointer" || !holdsPointers(type)) return [placeOf(at, type, tag)];
  if (type.kind === "struct")
    return type.fields.flatMap((field, k) => placesOf(moved(at, Number(type.offsets[k])), field));
  const { element } = type as Type & { kind: "array" };
  return placesOf(moved(at, 0, Number(element.size)), element);
}

/** Numbers the pointers of a function, and collects the constraints on them. */
export class References {
  readonly constraints: Constraint[] = [];
  /** The symbols that were mentioned. */
  readonly symbols = new Set<GlobalVariable | IrFunction>();
  readonly #nodes = new Map<Value, Node>();
  readonly #known = new Set<string>();
  readonly #confined = new Map<string, Node>();

  constructor(public nodeCount: number) {}

  newNode(): Node {
    return this.nodeCount++;
  }

  /** The node of a value that starts a pointer's history. */
  nodeOf(value: Value): Node {
    return entryOf(this.#nodes, value, () => this.#define(value));
  }

  bind(value: Value, node: Node): void {
    this.#nodes.set(value, node);
  }

  /** Undefined for a value that holds no pointer, or only null. */
  of(value: Value): Reference | undefined {
    if (!holdsPointers(value.type)) return undefined;
    let [base, offset, stride] = [value, 0n, 0n];
    /** The outermost of the library's objects on the way, and the rest of the way from its start. */
    let inner: { bytes: bigint; offset: bigint; stride: bigint } | undefined;
    const enter = ({ size }: Type): void => {
      inner = {
        bytes: size,
        offset: offset + (inner?.offset ?? 0n),
        stride: gcd(stride, inner?.stride ?? 0n),
      };
      [offset, stride] = [0n, 0n];
    };
    for (let source = soleSource(base); source !== undefined; source = soleSource(base)) {
      if ("op" in base && base.op === "getelementptr") {
        const { steps, operands } = base;
        // With typed pointers, a constant cast of a struct's address is folded into a way to its first member.
        const isWritten = base.kind === "instruction";
        for (let k = steps.length - 1; k >= 0; k--) {
          const [step, index] = [steps[k]!, operands[k + 1]!];
          if (step.kind === "field") {
            const member = step.struct.fields[step.field]!;
            if (isWritten && isSealedMember(member)) enter(member);
            offset += step.offset;
            if (isWritten && isSealed(step.struct)) enter(step.struct);
          } else if (index.kind === "int") offset += index.value * step.stride;
          else stride = gcd(stride, step.stride * factorOf(index));
        }
      } else if (base.kind === "instruction" && intrinsicName(base) === "ptrmask") stride = 1n;
      base = source;
    }
    const isEmpty = ["null", "undef", "poison", "zero"].includes(base.kind);
    // `(char *)0 + n` is a way to write a conversion from an integer.
    if (isEmpty && offset === 0n && stride === 0n && inner === undefined) return undefined;
    const from = referenceTo(this.nodeOf(base), offset, stride);
    if (inner === undefined) return from;
    const bytes = Number(inner.bytes);
    const node = entryOf(this.#confined, `${from} ${bytes}`, () => this.newNode());
    this.add({ op: "confine", node, from, bytes });
    return referenceTo(node, inner.offset, inner.stride);
  }

  /** Adds a constraint, unless it is there already. */
  add(constraint: Constraint): void {
    const key = JSON.stringify(constraint);
    if (this.#known.has(key)) return;
    this.#known.add(key);
    this.constraints.push(constraint);
  }

  copy(node: Node, value: Value): void {
    const from = this.of(value);
    if (from) this.add({ op: "copy", node, from });
  }

  escape(value: Value): void {
    const reference = this.of(value);
    if (reference) this.add({ op: "escape", node: reference[0] });
  }

  /** Lets the pointers escape that a constant turns into integers. */
  exposeIn(value: Value): void {
    if (value.kind === "aggregate") for (const element of value.elements) this.exposeIn(element);
    if (value.kind !== "expression") return;
    for (const operand of value.operands) {
      if (value.op === "ptrtoint" || value.op === "opaque") this.escape(operand);
      this.exposeIn(operand);
    }
  }

  #define(value: Value): Node {
    const node = this.newNode();
    // A call of a pure virtual function ends the process.
    if (value.kind === "instruction" || (value.kind === "function" && value.name === "__cxa_pure_virtual"))
      return node;
    if (value.kind === "global" || value.kind === "function") {
      this.symbols.add(value);
      this.add({ op: "symbol", node, name: nameOf(value) });
    } else if (value.kind === "aggregate") {
      for (const element of value.elements) this.copy(node, element);
    } else {
      this.add({ op: "unknown", node });
      if (value.kind === "alias") this.escape(value.aliasee());
      if (value.kind === "expression") for (const operand of value.operands) this.escape(operand);
    }
    return node;
  }
}

/** The one pointer that a pointer is computed from. */
export function soleSource(value: Value): Value | undefined {
  const isChoice = "op" in value && (value.op === "phi" || value.op === "select");
  return isChoice ? undefined : pointerSources(value)?.[0];
}

/** The value that starts a pointer's history, or a choice among several. */
export function rootOf(pointer: Value): Value {
  let root = pointer;
  for (let source = soleSource(root); source !== undefined; source = soleSource(root)) root = source;
  return root;
}

/** A power of two that divides an index such as `2 * i`, whether or not it wraps. */
function factorOf(index: Value): bigint {
  if (index.kind !== "instruction") return 1n;
  if (index.op === "sext" || index.op === "zext") return factorOf(index.operands[0]);
  const constant = index.op === "mul" ? index.operands.find((each) => each.kind === "int") : undefined;
  return constant?.kind === "int" && constant.value > 0n ? constant.value & -constant.value : 1n;
}
