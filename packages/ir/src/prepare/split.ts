import { plainLoad, plainStore } from "../builder";
import { addressSteps, intConstant } from "../create";
import { Flag } from "../model/attributes";
import type { Type } from "../model/types";
import type { Block, Instruction, Value } from "../model/values";
import { intrinsicName } from "../queries";
import type { Draft } from "./draft";
import { Member } from "./locals";
import { accessedType, isAggregate, leavesOf, type Piece, partition } from "./pieces";
import type { Slot, SlotAccess } from "./slots";

/** For each instruction that goes, those that take its place. */
type Rewrites = Map<Instruction, Instruction[]>;

/**
 * One step of scalar replacement of aggregates. Bulk copies and aggregate loads and stores become scalar ones;
 * once none is left, each scalar gets an alloca of its own. Returns whether anything changed.
 */
export function splitSlots(draft: Draft, slots: readonly Slot[]): boolean {
  const { layout } = draft.body.function.module;
  const plans = slots.flatMap((slot) => {
    const pieces =
      slot.alloca.allocated.kind === "array" && isDeclared(draft, slot) ? undefined : partition(slot, layout);
    return pieces ? [{ slot, pieces }] : [];
  });
  const rewrites: Rewrites = new Map();
  for (const { slot, pieces } of plans) {
    for (const access of slot.accesses) {
      const type = accessedType(access.instruction);
      if ((type && !isAggregate(type)) || rewrites.has(access.instruction)) continue;
      const expansion = new Expansion(draft, access.instruction);
      if (type) expansion.aggregateAccess(type);
      else expansion.bulkAccess(access, pieces);
      rewrites.set(access.instruction, expansion.made);
    }
  }
  if (rewrites.size === 0) for (const { slot, pieces } of plans) separate(draft, slot, pieces, rewrites);
  for (const block of new Set<Block>([...rewrites.keys()].map((instruction) => instruction.block))) {
    block.instructions = block.instructions.flatMap(
      (instruction) => rewrites.get(instruction) ?? instruction,
    );
  }
  draft.applyReplacements();
  return rewrites.size > 0;
}

/** The user's own arrays stay arrays, so that reports can speak of their elements. */
function isDeclared(draft: Draft, { alloca }: Slot): boolean {
  const local = draft.locals[alloca.id]!;
  return !local.artificial && !local.inlined;
}

/** The scalar instructions that do the work of one wide access. */
class Expansion {
  readonly made: Instruction[] = [];

  constructor(
    private readonly draft: Draft,
    private readonly model: Instruction,
  ) {}

  aggregateAccess(type: Type): void {
    const pointer = this.model.operands[0]!;
    const stored = this.model.operands[1];
    let loaded: Value = { kind: "undef", type };
    for (const { offset, type: leaf, path } of leavesOf(type, 0)!) {
      const address = this.offsetBy(pointer, offset);
      if (stored) {
        this.store(address, this.add({ op: "extractvalue", operands: [stored], path }, leaf));
      } else {
        loaded = this.add({ op: "insertvalue", operands: [loaded, this.load(leaf, address)], path }, type);
      }
    }
    if (!stored) this.draft.replace(this.model, loaded);
  }

  /** All loads come before all stores, as `memmove` needs. */
  bulkAccess({ offset, bytes }: SlotAccess, pieces: readonly Piece[]): void {
    const [, destination, source] = this.model.operands as [Value, Value, Value];
    const covered = pieces.filter((piece) => piece.offset >= offset && piece.offset < offset + bytes);
    const values = covered.map((piece) =>
      source.kind === "int" && intrinsicName(this.model) === "memset"
        ? this.repeatByte(BigInt.asUintN(8, source.value), piece)
        : this.load(piece.type, this.offsetBy(source, piece.offset - offset)),
    );
    covered.forEach((piece, k) => {
      this.store(this.offsetBy(destination, piece.offset - offset), values[k]!);
    });
  }

  private repeatByte(byte: bigint, { type, bytes }: Piece): Value {
    if (byte === 0n && type.kind === "pointer") return { kind: "null", type };
    if (byte === 0n && type.kind === "float" && type.bits <= 64) return { kind: "float", type, value: 0 };
    const bits = intConstant(
      this.draft.body.function.module.layout.int(8 * bytes),
      (byte * (256n ** BigInt(bytes) - 1n)) / 255n,
    );
    if (type.kind === "int") return bits;
    return this.add({ op: type.kind === "pointer" ? "inttoptr" : "bitcast", operands: [bits] }, type);
  }

  private add(operation: Parameters<Draft["derive"]>[1], type: Type, flags = 0): Instruction {
    const instruction = this.draft.derive(this.model, operation, type, this.model.name, flags);
    this.made.push(instruction);
    return instruction;
  }

  private offsetBy(pointer: Value, offset: number): Value {
    if (offset === 0) return pointer;
    const { layout } = this.draft.body.function.module;
    const index = intConstant(layout.int(layout.pointer().indexBits), offset);
    const steps = addressSteps(layout.int(8), [index])!;
    return this.add(
      { op: "getelementptr", operands: [pointer, index], steps },
      pointer.type,
      Flag.inbounds | Flag.nusw,
    );
  }

  private load(type: Type, pointer: Value): Value {
    return this.add(plainLoad(type, pointer, 1), type);
  }

  private store(pointer: Value, value: Value): void {
    this.add(plainStore(pointer, value, 1), this.draft.body.function.module.layout.void);
  }
}

/** Gives each piece its own alloca and markers, and points the loads and stores at them. */
function separate(draft: Draft, slot: Slot, pieces: readonly Piece[], rewrites: Rewrites): void {
  const { alloca } = slot;
  const whole = draft.locals[alloca.id]!;
  whole.inMemory = false;
  const allocas = pieces.map(({ offset, bytes, type }) => {
    const isWhole = !isAggregate(alloca.allocated) && BigInt(bytes) === alloca.allocated.storeSize;
    const name = isWhole ? alloca.name : `${alloca.name}.at${offset}`;
    const part = draft.derive(
      alloca,
      { op: "alloca", operands: [alloca.operands[0]], allocated: type, align: type.align },
      alloca.type,
      name,
    );
    draft.locals[part.id] = isWhole ? whole : new Member(whole, offset, bytes);
    return part;
  });
  rewrites.set(alloca, allocas);
  for (const address of slot.addresses) rewrites.set(address, []);
  for (const marker of slot.markers) {
    const copies = allocas.map((part) => {
      const copy = draft.copy(marker, marker.block, draft.origins[marker.id], draft.marks[marker.id]!);
      copy.operands[copy.operands.length - 1] = part;
      return copy;
    });
    rewrites.set(marker, copies);
  }
  for (const { instruction, offset } of slot.accesses) {
    const index = pieces.findIndex((piece) => piece.offset === offset);
    const { type } = pieces[index]!;
    const part = allocas[index]!;
    instruction.operands[0] = part;
    if (accessedType(instruction) === type) continue;
    if (instruction.op === "store") {
      const cast = draft.derive(instruction, { op: "bitcast", operands: [instruction.operands[1]] }, type);
      instruction.operands[1] = cast;
      rewrites.set(instruction, [cast, instruction]);
    } else {
      const load = draft.derive(instruction, plainLoad(type, part, type.align), type);
      const cast = draft.derive(instruction, { op: "bitcast", operands: [load] }, instruction.type);
      draft.replace(instruction, cast);
      rewrites.set(instruction, [load, cast]);
    }
  }
}
