import { type Argument, type Block, createBlock, type Instruction, type Type, type Value } from "@x/ir";
import { isDigit } from "./scanner";
import type { Source } from "./source";

export type Mutable<Record> = { -readonly [Key in keyof Record]: Record[Key] };

/** The names of one function's values and blocks, which may be used before they are defined. */
export class LocalNames {
  private readonly values = new Map<string, Argument | Instruction>();
  private readonly blocks = new Map<string, Mutable<Block>>();
  /** Stand-ins for the values, and the blocks, that were used before their definition. */
  private readonly earlyValues = new Map<Value, { name: string; offset: number }>();
  private readonly earlyBlocks = new Map<Block, number>();
  private nextNumber = 0;

  /** `untyped` is the type of an instruction that we don't model, until a use tells its real one. */
  constructor(
    private readonly source: Source,
    readonly untyped: Type,
  ) {}

  get earlyCount(): number {
    return this.earlyValues.size;
  }

  /** The name as written or, for none, the next number. */
  claim(name: string | undefined): string {
    if (name === undefined) return String(this.nextNumber++);
    if (isDigit(name.charCodeAt(0)) && Number.isInteger(Number(name))) this.nextNumber = Number(name) + 1;
    return name;
  }

  define(value: Argument | Instruction, offset: number): void {
    const count = this.values.size;
    if (this.values.set(value.name, value).size === count)
      this.source.fail(offset, `%${value.name} is defined twice`);
  }

  find(name: string): Value | undefined {
    return this.values.get(name);
  }

  use(name: string, type: Type, offset: number): Value {
    const value = this.values.get(name);
    if (value) return value.type === type ? value : this.retype(value, type, offset);
    const standIn: Value = { kind: "unknown", type };
    this.earlyValues.set(standIn, { name, offset });
    return standIn;
  }

  isEarly(value: Value): boolean {
    return this.earlyValues.has(value);
  }

  /** The definition of a stand-in, once the whole body is read. Any other value is returned as it is. */
  resolve(value: Value): Value {
    const early = value.kind === "unknown" ? this.earlyValues.get(value) : undefined;
    if (!early) return value;
    const { name, offset } = early;
    const defined = this.values.get(name) ?? this.source.fail(offset, `%${name} is not defined`);
    return defined.type === value.type || value.type === this.untyped
      ? defined
      : this.retype(defined, value.type, offset);
  }

  private retype(value: Mutable<Argument | Instruction>, type: Type, offset: number): Value {
    if (value.type !== this.untyped) {
      this.source.fail(offset, `%${value.name} has type ${value.type.text}, but is used as ${type.text}`);
    }
    value.type = type;
    return value;
  }

  useBlock(name: string, offset: number): Block {
    let block = this.blocks.get(name);
    if (!block) {
      block = createBlock(name, 0);
      this.blocks.set(name, block);
      this.earlyBlocks.set(block, offset);
    }
    return block;
  }

  defineBlock(name: string, offset: number, irLine: number): Block {
    const block: Mutable<Block> = this.useBlock(name, offset);
    if (!this.earlyBlocks.delete(block)) this.source.fail(offset, `the label %${name} is defined twice`);
    block.irLine = irLine;
    return block;
  }

  checkBlocks(): void {
    for (const [block, offset] of this.earlyBlocks)
      this.source.fail(offset, `the label %${block.name} is not defined`);
  }
}
