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
  type Type,
  type Value,
} from "@x/ir";
import {
  type Atom,
  constantOf,
  keyOf,
  type Loaded,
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
    const { isUnsigned: _, ...place } = atom;
    return entryOf(this.loads, keyOf(place), () => this.#load(atom));
  }

  #load({ from, offset, bytes, isPointer, tag }: Loaded): Instruction {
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
      { ...load, tag: this.tags.named(tag) },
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

  /** Nothing is computed from it at run time, so it may be taken not to wrap. */
  #integer(sum: Sum, type: IntType): Value {
    const combine = (op: "add" | "mul") => (a: Value, b: Value) =>
      this.#emit({ op, operands: [a, b] }, type, Flag.nsw);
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
