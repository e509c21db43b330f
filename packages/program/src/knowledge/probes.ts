// Writes a callee's sections as instructions just before the call, so that they are analysed like any other address.
import { entryOf } from "@x/base";
import type { Access, Size } from "@x/effects";
import { plainAccess, UNBOUNDED } from "@x/effects/internal";
import {
  type AliasTag,
  addressSteps,
  type BodyEditor,
  type Call,
  Flag,
  type Instruction,
  type InstructionOf,
  type IntType,
  intConstant,
  type Module,
  type Operation,
  storedBefore,
  type Type,
  type Value,
} from "@x/ir";
import {
  type Atom,
  constantOf,
  keyOf,
  type Loaded,
  type Result,
  type Sum,
  type TagName,
  toPolynomial,
  toSum,
} from "../sums";
import { type Touch, typeClassOf } from "../touches";

/** Wide enough that a limit such as `SIZE_MAX` elements doesn't make a length negative. */
const LENGTH_BITS = 128;

/** One module's type tags, by their names. */
export class Tags {
  readonly #tags = new Map<string, AliasTag | null>();

  constructor(private readonly module: Module) {}

  /** As exact a tag as the module has the types for. */
  named(name: TagName | undefined): AliasTag | undefined {
    return name && (entryOf(this.#tags, keyOf(name), () => this.#find(name)) ?? undefined);
  }

  #find(name: TagName): AliasTag | null {
    const { module } = this;
    const exact = module.aliasType(name.access);
    const access = exact ?? (typeClassOf(name) === "pointer" ? module.aliasType("any pointer") : undefined);
    if (access === undefined) return null;
    const struct = exact && name.member && module.aliasType(name.member[0]);
    // In C, another file may have another struct of the same name.
    let [type, rest] = [struct, BigInt(name.member?.[1] ?? 0)];
    while (type !== undefined && type !== access) {
      const member = type.members.findLast(({ offset }) => offset <= rest);
      [type, rest] = [member?.type, rest - (member?.offset ?? 0n)];
    }
    const isMember = struct && type === access && rest === 0n;
    return {
      base: isMember ? struct : access,
      access,
      offset: isMember ? BigInt(name.member![1]) : 0n,
      immutable: false,
    };
  }
}

/** The instructions that are added before one call. */
export class Probes {
  /** The loads among them, by the keys of their atoms. */
  readonly loads: Map<string, Instruction> = new Map();
  readonly #index: IntType;

  constructor(
    private readonly editor: BodyEditor,
    private readonly call: InstructionOf<Call>,
    private readonly module: Module,
    private readonly tags: Tags,
  ) {
    this.#index = module.layout.int(module.layout.pointer().indexBits);
  }

  /** @param instruction The call, or what has taken its place. */
  accessOf({ kind, base, section, tag, isCertain }: Touch, instruction: Instruction): Access {
    // An address has no room for a start that such a limit moves down.
    const mayWrap = section?.start.some(
      ([coefficient, ...factors]) => coefficient < 0 && factors.some((each) => "isUnsigned" in each),
    );
    const length =
      section && !mayWrap ? toSum(toPolynomial(section.end).minus(toPolynomial(section.start))) : undefined;
    const bytes = length && constantOf(length);
    let size: Size = UNBOUNDED;
    if (bytes !== undefined) size = { kind: "constant", bytes: BigInt(Math.max(bytes, 1)) };
    else if (length)
      size = {
        kind: "value",
        bytes: this.#integer(length, this.module.layout.int(LENGTH_BITS)),
        isSigned: true,
      };
    const pointer = this.#address(base, length ? section!.start : []);
    return {
      ...plainAccess(
        instruction,
        kind,
        pointer,
        size,
        isCertain === true && length !== undefined && (bytes ?? 1) > 0,
      ),
      tag: this.tags.named(tag),
    };
  }

  /**
   * Makes the users of what a call returns use the same value, computed here. Before a loop, a variable that holds the
   * result is a better name for it than a formula, whose parts this file may have no names for.
   */
  replaceResult(call: Instruction, result: Result): void {
    const { base, value } = result;
    const isFormula = base ? value.length > 0 : value.length > 1 || (value[0]?.length ?? 0) > 2;
    if (!isFormula || this.editor.isInLoop(this.call)) this.editor.replaceUses(call, this.#resultOf(result));
  }

  #resultOf({ base, value }: Result): Value {
    if (base !== undefined) return this.#address(base, value);
    const type = this.call.type as IntType;
    const [[coefficient, atom, ...others] = [], ...rest] = value;
    if (coefficient === 1 && atom && others.length + rest.length === 0) return this.#resized(atom, type);
    if (constantOf(value) !== undefined || type.bits >= this.#index.bits) return this.#integer(value, type);
    // The sum fits the result's type, though its terms may not.
    return this.#emit({ op: "trunc", operands: [this.#integer(value, this.#index)] }, type, Flag.nsw);
  }

  /** A pointer about which the instructions say nothing. */
  unnamedPointer(): Instruction {
    return this.#emit(
      { op: "opaque", operands: [], opcode: "stray", pure: true },
      this.module.layout.pointer(),
    );
  }

  #emit(operation: Operation, type: Type, flags?: number): Instruction {
    return this.editor.insertBefore(this.call, operation, type, flags);
  }

  #valueOf(atom: Atom): Value {
    if (atom.kind === "argument") return this.call.operands[atom.index + 1]!;
    if (atom.kind === "global") return this.module.symbol(atom.name)!;
    if (atom.kind === "wrapped") return this.#integer(atom.sum, this.module.layout.int(atom.bits), 0);
    const actual = atom.from.kind === "argument" ? this.#valueOf(atom.from) : undefined;
    const stored =
      actual &&
      storedBefore(this.call, actual).find(({ offset }) => offset === constantOf(atom.offset))?.value;
    const fits =
      stored?.type.kind === (atom.isPointer ? "pointer" : "int") &&
      stored.type.storeSize === BigInt(atom.bytes);
    if (fits && stored.kind !== "undef") return stored;
    const { isUnsigned: _, ...place } = atom;
    return entryOf(this.loads, keyOf(place), () => this.#load(atom));
  }

  #load({ from, offset, bytes, isPointer, isOwned, tag }: Loaded): Instruction {
    const { layout } = this.module;
    const operands: [Value] = [this.#address(from, offset)];
    const load = {
      op: "load",
      operands,
      bytes,
      align: 1,
      volatile: false,
      atomic: false,
      range: undefined,
    } as const;
    return this.#emit(
      { ...load, tag: this.tags.named(tag), ...(isOwned && { pointee: { kind: "owned" } }) },
      isPointer ? layout.pointer() : layout.int(8 * bytes),
    );
  }

  #address(base: Atom, offset: Sum): Value {
    const pointer = this.#valueOf(base);
    if (offset.length === 0) return pointer;
    const index = this.#integer(offset, this.#index);
    const steps = addressSteps(this.module.layout.int(8), [index])!;
    return this.#emit(
      { op: "getelementptr", operands: [pointer, index], steps },
      pointer.type,
      Flag.inbounds | Flag.nusw,
    );
  }

  /** Nothing is computed from it at run time, so by default it is taken not to wrap. */
  #integer(sum: Sum, type: IntType, flags: number = Flag.nsw): Value {
    if (sum.length === 0) return intConstant(type, 0);
    const combine = (op: "add" | "mul") => (a: Value, b: Value) =>
      this.#emit({ op, operands: [a, b] }, type, flags);
    const terms = sum.map(([coefficient, ...factors]) =>
      [
        ...factors.map((factor) => this.#resized(factor, type)),
        ...(coefficient === 1 && factors.length > 0 ? [] : [intConstant(type, coefficient)]),
      ].reduce(combine("mul")),
    );
    return terms.reduce(combine("add"));
  }

  #resized(atom: Atom, type: IntType): Value {
    const value = this.#valueOf(atom);
    const { bits } = value.type as IntType;
    if (bits === type.bits) return value;
    const op = bits > type.bits ? "trunc" : "isUnsigned" in atom ? "zext" : "sext";
    return this.#emit({ op, operands: [value] }, type);
  }
}
