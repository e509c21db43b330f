import type { Notation, Spelling, Variable } from "@x/domain";
import type { DebugType } from "@x/ir";
import type { Holder, SourceValues } from "@x/loop-analysis";
import { GUESSED } from "@x/loop-analysis/internal";

/** Writes named things as integer operands, with the casts that the target's C needs. */
export class Speller {
  readonly wideTypes: Notation["wideTypes"];
  readonly #addressCast: string;

  constructor(readonly values: SourceValues) {
    const { target } = values.region.facts.prepared.body.function.module;
    this.wideTypes = values.language.checks.wideTypes(target);
    this.#addressCast =
      target.pointerBits === 64 ? `(${this.wideTypes[0]!.name})` : "(long long)(unsigned long)";
  }

  /** `text` is the holder's. */
  spell(variable: Variable, { type, isObject, kind }: Holder, text: string): Spelling | undefined {
    const { values } = this;
    const range = values.rangeOf(variable);
    if (range === undefined) return undefined;
    if (isObject || type?.kind === "pointer" || values.region.domains.symbols.isPointer(variable)) {
      const takesAddress = isObject ? type?.kind !== "array" : type?.kind === "pointer" && type.reference;
      const cast = values.viewpoint === "entry" ? this.#addressCast : "";
      return {
        text: `${cast}${takesAddress ? "&" : ""}${text}`,
        range,
        place: "first",
      };
    }
    if (kind === "size") return { text, range, cast: `(${this.wideTypes[0]!.name})` };
    const place =
      variable.scope !== undefined || values.isIntroduced(variable) ? ("early" as const) : undefined;
    const { checks } = values.language;
    if (!checks.syntax.hasModularArithmetic)
      return { text, code: checks.operand(text, type?.kind === "integer" && type.boolean), range, place };
    const isSigned = range.min! < 0n;
    if (
      type?.kind !== "integer" ||
      (type.signed === isSigned && type.name !== GUESSED) ||
      values.viewpoint === "body" ||
      type.boolean
    )
      return { text, range, place };
    const name = this.#integerType(type.bytes, isSigned);
    if (name === undefined) return undefined;
    const rereads = type.name === GUESSED ? undefined : 8 * type.bytes!;
    return { text, cast: `(${name})`, rereads, range };
  }

  /** Reads a member through its address, with its name in a comment. A reference is read as its target. */
  load(type: DebugType | undefined, text: string, address: string): string | undefined {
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
