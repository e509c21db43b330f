// flang keeps the address, bounds and strides of an array in a descriptor, as `CFI_cdesc_t` lays them out. It copies
// the whole of one for each use. Here each use gets just the fields that it needs, from where they really come.
import { entryOf } from "@x/base";
import type { FortranSymbol } from "@x/flang";
import {
  type AliasTag,
  type Instruction,
  type InstructionOf,
  intrinsicName,
  type Load,
  type Pointee,
  scalarsIn,
  type Type,
  terminator,
  type Value,
} from "@x/ir";
import { amend, type Editor } from "./editor";
import { locationOf, rankOf, slotAt } from "./pointers";
import type { Procedure } from "./procedure";
import { has } from "./program";

/** The byte offsets of a descriptor's fields. */
export const FIELD = { base: 0n, elementBytes: 8n, typeCode: 21n, attribute: 22n, dimensions: 24n } as const;
const BOUNDS = ["lower", "extent", "stride"] as const;
export type Bound = (typeof BOUNDS)[number];

export function offsetOf(bound: Bound, dimension: number): bigint {
  return FIELD.dimensions + BigInt(24 * dimension + 8 * BOUNDS.indexOf(bound));
}

/** No address space holds an array with more elements. */
const MAX_EXTENT = 1n << 48n;

function permanentTag(name: string): AliasTag {
  const type = { name, members: [{ type: ROOT, offset: 0n }], isPermanent: true };
  return { base: type, access: type, offset: 0n, immutable: false };
}

const ROOT = { name: "Fortran", members: [] };
/** No storage is ever both a descriptor and a number. */
export const DESCRIPTOR_TAG: AliasTag = /* @__PURE__ */ permanentTag("Fortran descriptor");
export const DATA_TAG: AliasTag = /* @__PURE__ */ permanentTag("Fortran data");

/** A load of one bound of a descriptor in memory. */
export interface BoundLoad {
  readonly bound: Bound;
  readonly dimension: number;
  readonly descriptor: Value;
}

/** Finds the values of descriptors' fields. */
export class Descriptors {
  /** The loads that were made here. */
  readonly bounds = new Map<Value, BoundLoad>();
  /** Those of addresses, with their descriptors. */
  readonly bases = new Map<Value, Value>();
  readonly #writers = new Map<Value, Instruction | undefined>();
  readonly #made = new Map<Instruction, Map<Value, Map<bigint, Value>>>();
  /** Loads from descriptors that never change go before this. */
  readonly #top: Instruction;

  constructor(
    readonly editor: Editor,
    readonly procedure: Procedure,
  ) {
    this.#top = editor.body.blocks[0]!.instructions[0]!;
  }

  /** The rank of the descriptor at a pointer. Undefined if it is not known to be one. */
  rankAt(pointer: Value): number | undefined {
    if (pointer.kind === "instruction" && pointer.op === "phi") return this.rankAt(pointer.operands[0]!);
    const type = pointer.kind === "argument" ? this.procedure.variableAt(pointer)?.type : undefined;
    if (type?.kind === "struct" && type.descriptor) return (type.members.length - 1) / 2;
    return rankOf(slotAt(pointer)?.type);
  }

  /** Whether a pointer is the descriptor of an assumed-shape dummy argument, which the call never changes. */
  isAssumedShape(pointer: Value): boolean {
    const type = pointer.kind === "argument" ? this.procedure.variableAt(pointer)?.type : undefined;
    return type?.kind === "struct" && type.descriptor === "assumed";
  }

  /** The variable or the component whose descriptor is at a pointer. */
  symbolAt(descriptor: Value): FortranSymbol | undefined {
    const { procedure } = this;
    const component = slotAt(descriptor)?.component;
    return component
      ? procedure.program.componentOf(component.owner, component.offset)
      : procedure.declarationAt(descriptor)?.symbol;
  }

  /** What a field holds just before `at`. */
  field(descriptor: Value, offset: bigint, type: Type, at: Instruction): Value {
    if (descriptor.kind === "instruction" && descriptor.op === "phi" && this.#isChoice(descriptor)) {
      return this.#once(descriptor, descriptor, offset, () => {
        const { operands, incoming } = descriptor;
        const values = operands.map((each, k) => this.field(each, offset, type, terminator(incoming[k]!)));
        return this.editor
          .before(descriptor)
          .emit({ op: "phi", operands: values, incoming: [...incoming] }, type);
      });
    }
    const writer = this.#onlyWriter(descriptor);
    const known =
      writer?.op === "store"
        ? this.#memberOf(writer.operands[1], offset, type)
        : writer && this.field(writer.operands[2]!, offset, type, writer);
    if (known !== undefined) return known;
    const isHoisted =
      this.isAssumedShape(descriptor) && !has(this.procedure.declarationAt(descriptor)?.symbol, "optional");
    const anchor = isHoisted && this.procedure.scope !== undefined ? this.#top : at;
    return this.#once(anchor, descriptor, offset, () => this.#load(descriptor, offset, type, anchor));
  }

  /** Replaces each load of a field, and removes the copies that are then no longer needed. */
  forward(): void {
    const { editor } = this;
    for (const load of editor.instructions()) {
      if (load.op !== "load" || load.volatile || this.bounds.has(load) || this.bases.has(load)) continue;
      const value = this.#valueOf(load);
      if (value !== load) editor.replace(load, value);
    }
    for (let hasRemoved = true; hasRemoved; ) {
      editor.sweep();
      hasRemoved = false;
      for (const [copy, writer] of this.#writers) {
        const users = editor.users(copy);
        if (writer === undefined || users.length !== 1 || users[0] !== writer) continue;
        editor.remove(writer);
        hasRemoved = true;
      }
    }
  }

  /** A value, or for a load of a field, what that field holds. */
  #valueOf(value: Value): Value {
    if (value.kind !== "instruction" || value.op !== "load" || value.volatile) return value;
    const [address] = value.operands;
    const step = "op" in address && address.op === "getelementptr" ? address.steps[1] : undefined;
    if (step?.kind !== "field" || rankOf(step.struct) === undefined || value.type.kind === "struct")
      return value;
    const descriptor = (address as Instruction).operands[0]!;
    const [own, start] = [locationOf(address), locationOf(descriptor)];
    return own.root === start.root
      ? this.field(descriptor, own.offset - start.offset, value.type, value)
      : value;
  }

  #once(anchor: Instruction, descriptor: Value, offset: bigint, make: () => Value): Value {
    const atAnchor = entryOf(this.#made, anchor, () => new Map<Value, Map<bigint, Value>>());
    return entryOf(
      entryOf(atAnchor, descriptor, () => new Map()),
      offset,
      make,
    );
  }

  /** Whether a phi chooses among copies, as it does where an argument may have to be made contiguous. */
  #isChoice({ operands }: Instruction): boolean {
    return operands.every((each) => this.#onlyWriter(each) !== undefined);
  }

  /** For a copy that the compiler has made, the one instruction that gives it its contents. */
  #onlyWriter(copy: Value): Instruction | undefined {
    if (copy.kind !== "instruction" || copy.op !== "alloca" || rankOf(copy.allocated) === undefined)
      return undefined;
    if (this.#writers.has(copy)) return this.#writers.get(copy);
    this.#writers.set(copy, undefined);
    const variable = this.procedure.variableAt(copy)?.type;
    if (variable !== undefined && !(variable.kind === "struct" && variable.descriptor === "assumed"))
      return undefined;
    const users = this.editor.users(copy);
    const isCopy = (user: Instruction): boolean => intrinsicName(user) === "memcpy";
    const [writer, other] = users.filter(
      (user) => user.operands[isCopy(user) ? 1 : 0] === copy && (isCopy(user) || user.op === "store"),
    );
    if (writer === undefined || other !== undefined) return undefined;
    const isRead = (user: Instruction): boolean =>
      user.op === "getelementptr"
        ? this.editor.users(user).every((each) => each.op === "load")
        : user.op === "load" || isCopy(user);
    // A callee may change only the descriptor of a pointer or an allocatable.
    if (!users.every((user) => user === writer || isRead(user)) && !this.#isPlain(writer)) return undefined;
    this.#writers.set(copy, writer);
    return writer;
  }

  /** Whether the descriptor that an instruction writes is that of neither a pointer nor an allocatable. */
  #isPlain(writer: Instruction): boolean {
    if (writer.op !== "store") {
      const earlier = this.#onlyWriter(writer.operands[2]!);
      return earlier ? this.#isPlain(earlier) : this.isAssumedShape(writer.operands[2]!);
    }
    const attribute = this.#memberOf(writer.operands[1], FIELD.attribute, this.editor.layout.int(8));
    return attribute?.kind === "int" && attribute.value === 0n;
  }

  /** The scalar at an offset in an aggregate value. */
  #memberOf(aggregate: Value, offset: bigint, type: Type): Value | undefined {
    const member = scalarsIn(aggregate).find((each) => each.offset === Number(offset))?.value;
    return member?.type === type ? this.#valueOf(member) : undefined;
  }

  #load(descriptor: Value, offset: bigint, type: Type, anchor: Instruction): Value {
    const emitter = this.editor.before(anchor);
    const load = emitter.load(type, emitter.offset(descriptor, offset)) as InstructionOf<Load>;
    amend(load, { tag: DESCRIPTOR_TAG });
    const index = Number(offset - FIELD.dimensions) / 8;
    if (offset === FIELD.base) {
      amend(load, { pointee: this.#pointeeOf(descriptor) });
      this.bases.set(load, descriptor);
    } else if (type === this.editor.i64 && index >= 0 && index < 3 * (this.rankAt(descriptor) ?? 0)) {
      const bound = BOUNDS[index % 3]!;
      amend(load, {
        range: [{ low: bound === "extent" ? 0n : -MAX_EXTENT, high: MAX_EXTENT }],
        isStride: bound === "stride",
      });
      this.bounds.set(load, { bound, dimension: Math.floor(index / 3), descriptor });
    }
    return load;
  }

  /** What the language says of the storage behind a descriptor. */
  #pointeeOf(descriptor: Value): Pointee | undefined {
    const { procedure } = this;
    if (this.isAssumedShape(descriptor))
      return procedure.isExclusiveAt(descriptor) ? { kind: "view" } : procedure.scope && { kind: "target" };
    const symbol = this.symbolAt(descriptor);
    if (has(symbol, "pointer")) return { kind: "target" };
    return has(symbol, "allocatable")
      ? { kind: "owned", name: slotAt(descriptor)?.component && symbol!.name }
      : undefined;
  }
}
