import type { IrRegion } from "@x/dependence/ir";
import { type Notation, type Spelling, typeRange, type Variable } from "@x/domain";
import { GUESSED } from "./globals";
import { isClosure, type Root } from "./path";

/**
 * `entry`: names that mean the right thing just before the loop, as a check needs.
 * `body`: the best name for a reader, with the loop's own variables too.
 */
export type Viewpoint = "entry" | "body";

/** Addresses are taken to fit in this many bits of a signed integer. */
const ADDRESS_BITS = 58;

/** Writes named things as integer operands, with the casts that the target's C needs. */
export class Speller {
  readonly wideTypes: Notation["wideTypes"];
  readonly #addressCast: string;

  constructor(
    readonly region: IrRegion,
    readonly viewpoint: Viewpoint,
  ) {
    const { pointerBits, triple } = region.facts.prepared.body.function.module.target;
    const long = { name: pointerBits === 64 && !/windows/.test(triple) ? "long" : "long long", bits: 64 };
    this.wideTypes = pointerBits === 64 ? [long, { name: "__int128", bits: 128 }] : [long];
    this.#addressCast = pointerBits === 64 ? `(${long.name})` : "(long long)(unsigned long)";
  }

  /** @param isLocal The variable is a symbol for one of the source's. */
  spell(variable: Variable, root: Root, isLocal: boolean): Spelling | undefined {
    const { type, text, isObject } = root;
    if (isClosure(root)) return undefined;
    const origin = this.region.domains.symbols.originOf(variable);
    const irType = origin !== undefined && "value" in origin ? origin.value.type.kind : undefined;
    if (isObject || type?.kind === "pointer" || irType === "pointer") {
      const takesAddress = isObject ? type?.kind !== "array" : type?.kind === "pointer" && type.reference;
      const cast = this.viewpoint === "entry" ? this.#addressCast : "";
      return {
        text: `${cast}${takesAddress ? "&" : ""}${text}`,
        range: typeRange(ADDRESS_BITS, "signed"),
        place: "first",
      };
    }
    if (irType === "float" || (type !== undefined && type.kind !== "integer")) return undefined;
    const { range } = variable;
    if (root.isSize) return { text, range, cast: `(${this.wideTypes[0]!.name})` };
    const place = variable.scope !== undefined || isLocal ? ("early" as const) : undefined;
    const isSigned = range.min! < 0n;
    if (
      type === undefined ||
      (type.signed === isSigned && type.name !== GUESSED) ||
      this.viewpoint === "body" ||
      type.boolean
    )
      return { text, range, place };
    const name = this.#integerType(type.bytes, isSigned);
    if (name === undefined) return undefined;
    const rereads = type.name === GUESSED ? undefined : 8 * type.bytes!;
    return { text, cast: `(${name})`, rereads, range };
  }

  /** Reads a member through its address, with its name in a comment. A reference is read as its target. */
  load({ type, text }: Root, address: string): string | undefined {
    const place = `(${address} /* ${text} */)`;
    if (type?.kind === "pointer") return type.reference ? `**(char **)${place}` : `*(void **)${place}`;
    const name = type?.kind === "integer" ? this.#integerType(type.bytes, type.signed) : undefined;
    return name && `*(${name} *)${place}`;
  }

  #integerType(bytes: number | undefined, isSigned: boolean): string | undefined {
    const name = { 1: "char", 2: "short", 4: "int", 8: this.wideTypes[0]!.name }[bytes ?? 0];
    return name && `${isSigned ? (name === "char" ? "signed " : "") : "unsigned "}${name}`;
  }
}
