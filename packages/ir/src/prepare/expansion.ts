import { plainLoad, plainStore } from "../builder";
import { addressSteps, intConstant } from "../create";
import { Flag } from "../model/attributes";
import type { Operation } from "../model/operations";
import type { Type } from "../model/types";
import type { Instruction, Value } from "../model/values";
import { intrinsicName } from "../queries";
import type { Draft } from "./draft";
import type { Piece } from "./pieces";

/** The scalar instructions that do the work of one wide access. */
export class Expansion {
  private readonly made: Instruction[] = [];

  constructor(
    private readonly draft: Draft,
    private readonly model: Instruction,
  ) {}

  ofAggregate(leaves: readonly Piece[]): Instruction[] {
    const { type } = this.model;
    const pointer = this.model.operands[0]!;
    const stored = this.model.operands[1];
    let loaded: Value = { kind: "undef", type };
    for (const { offset, type: leaf, path } of leaves) {
      const address = this.offsetBy(pointer, offset);
      if (stored) {
        this.store(address, this.add({ op: "extractvalue", operands: [stored], path }, leaf));
      } else {
        loaded = this.add({ op: "insertvalue", operands: [loaded, this.load(leaf, address)], path }, type);
      }
    }
    if (!stored) this.draft.replace(this.model, loaded);
    return this.made;
  }

  /** `offset` is where the copy starts among the pieces. All loads come before all stores, as `memmove` needs. */
  ofCopy(offset: number, covered: readonly Piece[]): Instruction[] {
    const [, destination, source] = this.model.operands as [Value, Value, Value];
    const values = covered.map((piece) =>
      source.kind === "int" && intrinsicName(this.model) === "memset"
        ? this.repeatByte(BigInt.asUintN(8, source.value), piece)
        : this.load(piece.type, this.offsetBy(source, piece.offset - offset)),
    );
    covered.forEach((piece, k) => {
      this.store(this.offsetBy(destination, piece.offset - offset), values[k]!);
    });
    return this.made;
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

  private add(operation: Operation, type: Type, flags = 0): Instruction {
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
