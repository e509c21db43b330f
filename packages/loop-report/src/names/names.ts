import { entryOf, Polynomial } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import { type Notation, printExactInteger, printInteger, type Spelling, type Variable } from "@x/domain";
import type { AccessPath, Holder, SourceValues } from "@x/loop-analysis";
import { type Element, findPath, holderOfLocal } from "@x/loop-analysis/internal";
import { classOf } from "./members";
import { namePath, type Path, printHolder, type SubscriptWriter, type Surroundings } from "./path";
import { Speller } from "./speller";

/** Whether a text still has a member of the path that the function cannot name. A container's own are written otherwise. */
function hides(path: Path | undefined, text: string): boolean {
  const isLeft = (name: string) =>
    path!.root === "" || text.includes(`.${name}`) || text.includes(`->${name}`);
  return path?.hidden.some(isLeft) === true;
}

/** Writes a region's polynomials in the source's names. */
export class Names {
  readonly region: IrRegion;
  /** From the `entry` viewpoint, what it spells compiles. */
  readonly notation: Notation;
  readonly #speller: Speller;
  readonly #forReaders: Notation;
  readonly #around: Surroundings;
  readonly #texts = new Map<Holder, string | undefined>();

  constructor(readonly values: SourceValues) {
    this.region = values.region;
    this.#around = { language: values.language, self: classOf(this.region.facts.prepared) };
    this.#speller = new Speller(values);
    this.#forReaders = this.#notationOf((holder) => this.text(holder));
    this.notation =
      values.viewpoint === "body" ? this.#forReaders : this.#notationOf((holder) => this.code(holder));
  }

  /** A value for a person to read. Undefined also where one name would stand for two values, as its first and its current. */
  readonly print = (value: Polynomial): string | undefined => {
    if (value.degree === 0) return `${value.constantTerm}`;
    const named = this.values.rewrite(value);
    return this.values.isAmbiguous(named)
      ? undefined
      : printInteger(this.region.terms, named, this.#forReaders);
  };

  /** Inside the loop a subscript is only read, so it needs none of the casts that would keep code exact. */
  readonly #subscript = (index: Polynomial): string | undefined =>
    (this.values.viewpoint === "body" ? this.print(this.values.asWritten(index)) : undefined) ??
    this.print(index);

  /** A value as code that does not overflow. */
  printExact(value: Polynomial): string | undefined {
    return printExactInteger(this.region.terms, this.values.rewrite(value), this.notation);
  }

  /** A holder for a person to read. */
  text(holder: Holder): string | undefined {
    return entryOf(this.#texts, holder, () => printHolder(holder, this.#around, this.#subscript));
  }

  /** The text of a variable's holder. */
  nameOf(variable: Variable): string | undefined {
    const holder = this.values.holderOf(variable);
    return holder && this.text(holder);
  }

  /** A holder as code that compiles: a member that the function cannot name is read through its address. */
  code(holder: Holder): string | undefined {
    const text = this.text(holder);
    if (text === undefined || !this.#isHidden(holder)) return text;
    if (!this.values.language.checks.hasAddresses) return undefined;
    if (holder.kind === "size") {
      const bytes = printExactInteger(this.region.terms, holder.bytes, this.notation);
      return (
        bytes && `((${bytes}) / ${holder.end.type?.kind === "pointer" ? holder.end.type.pointee.bytes : 1})`
      );
    }
    const place =
      holder.kind === "local"
        ? `(char *)&${this.text(holderOfLocal(holder.local.whole!))} + ${holder.local.offset}`
        : holder.kind === "element" && this.printExact(holder.address!);
    return place ? this.#speller.load(holder.type, text, place) : undefined;
  }

  /** `subscript` writes those within the root, such as the `k` of `rows[k]`. */
  named(path: AccessPath, subscript: SubscriptWriter = this.#subscript): Path | undefined {
    return namePath(path, this.#around, subscript);
  }

  /** The way to `base + offset`, in words. */
  path(
    base: Polynomial,
    offset: Polynomial,
    element: Element,
    subscript?: SubscriptWriter,
  ): Path | undefined {
    const path = this.values.path(base, offset, element, subscript && (() => true));
    return path && this.named(path, subscript);
  }

  /** Whether {@link Names.print} would write a member that the function cannot name. */
  isHidden(value: Polynomial): boolean {
    return this.values.holdersIn(this.values.rewrite(value)).some((holder) => this.#isHidden(holder));
  }

  #isHidden(holder: Holder): boolean {
    const text = this.text(holder) ?? "";
    if (holder.kind === "size") return this.#isHidden(holder.start);
    if (holder.kind === "element")
      return (
        hides(this.named(holder.path), text) ||
        (holder.address !== undefined && this.isHidden(holder.address))
      );
    if (holder.kind !== "local" || holder.local.whole === undefined) return false;
    const whole = { ...holderOfLocal(holder.local.whole), isObject: true };
    const offset = Polynomial.of(BigInt(holder.local.offset));
    return hides(this.named(findPath(whole, offset, { bytes: BigInt(holder.type?.bytes ?? 1) }, [])), text);
  }

  #notationOf(textOf: (holder: Holder) => string | undefined): Notation {
    const spellings = new Map<Variable, Spelling>();
    const spell = (variable: Variable): Spelling | undefined => {
      let spelling = spellings.get(variable);
      const holder = spelling === undefined ? this.values.holderOf(variable) : undefined;
      const text = holder && textOf(holder);
      if (text === undefined) return spelling;
      spelling = this.#speller.spell(variable, holder!, text);
      if (spelling !== undefined) spellings.set(variable, spelling);
      return spelling;
    };
    return { wideTypes: this.#speller.wideTypes, syntax: this.values.syntax, spell };
  }
}
