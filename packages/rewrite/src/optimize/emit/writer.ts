// The pieces of generated C: statements, loop headers and index arithmetic.

import { abs, entryOf, Polynomial } from "@x/base";
import {
  affine,
  type Bound,
  type Condition,
  floorOf,
  printBound,
  printCondition,
  printValue,
} from "@x/schedule";
import { decline } from "../../refusal";
import { MAX_STACK_BYTES } from "../../survey/threads";
import { block, indented, roomAt, type Style, wrapped } from "../../text/lines";
import type { Counter, ElementType } from "../nest";
import type { Setting } from "../plan/setting";
import { coefficientOf } from "../polyhedra";
import { Ranges } from "./ranges";

/** A list of statements, each as its lines. */
export type Code = readonly (readonly string[])[];

export const SIMD: string = "#pragma omp simd";
const HELPERS = "loopscope_";

export function lines(...statements: readonly string[]): Code {
  return statements.map((statement) => [statement]);
}

export class Writer {
  /** More that the code needs of the parameters. */
  readonly conditions: Polynomial[] = [];
  readonly #ranges = new Ranges();
  #stackBytes = 0;
  readonly #names = new Map<string, string>();
  readonly #private: ReadonlySet<string>;

  constructor(
    readonly setting: Setting,
    readonly style: Style,
    private readonly freshName: (wanted: string) => string,
  ) {
    this.#private = new Set(
      setting.nest.parameters.flatMap(({ name, text }) => (text === undefined ? [name] : [])),
    );
  }

  /** The same new name for the same wish and level, so that neighbouring nests read alike. */
  name(wanted: string, level?: number): string {
    return entryOf(this.#names, `${wanted} ${level}`, () => this.freshName(wanted));
  }

  /** The declaration of an array on the stack. Those of one nest must fit on a thread's together. */
  array({ text, bytes }: ElementType, name: string, lengths: readonly number[], isZeroed = false): string {
    this.#stackBytes += lengths.reduce((product, length) => product * length, bytes);
    if (this.#stackBytes > MAX_STACK_BYTES) decline("its buffers would take too much of a thread's stack");
    const zeros = isZeroed ? ` = ${"{".repeat(lengths.length)}0${"}".repeat(lengths.length)}` : "";
    return `${text} ${name}${lengths.map((length) => `[${length}]`).join("")}${zeros};`;
  }

  /** Writes a nest whose arrays are gone before the next one starts. */
  separately(write: () => Code): Code {
    this.#stackBytes = 0;
    return write();
  }

  /** A statement that governs others. Its head may follow pragmas. */
  under(head: string | readonly string[], body: Code): string[] {
    const heads = typeof head === "string" ? [head] : head;
    const [only, other] = body;
    const isLoop = heads.at(-1)!.startsWith("for ");
    const isPlain =
      only !== undefined &&
      other === undefined &&
      !/^(if\b|\/|{)/.test(only[0]!) &&
      (isLoop || only.length === 1);
    if (!isPlain) return block(heads, body.flat(), this.style);
    const joined = `${heads.at(-1)} ${only[0]}`;
    return only.length === 1 && joined.length <= roomAt(this.style, 7) && !only[0]!.startsWith("for ")
      ? [...heads.slice(0, -1), joined]
      : [...heads, ...indented(only, this.style)];
  }

  /**
   * The directive above a loop that threads share. A compiler takes the address of a variable that they share too, and
   * then reloads it in the original loops, so the nest's constants are copied.
   */
  parallel(clauses: readonly string[], loop: Code): string[] {
    const words = new Set(loop.flat().join(" ").split(/\W+/));
    const copied = this.setting.nest.constants.filter((name) => words.has(name));
    const directive = [
      "#pragma omp parallel for",
      ...clauses,
      ...(copied.length > 0 ? [`firstprivate(${copied.join(", ")})`] : []),
    ].join(" ");
    return [...wrapped(directive, roomAt(this.style, 4), " \\"), ...loop.flat()];
  }

  /** The statements under a test of `form ≥ 0` for each form. */
  provided(forms: readonly Polynomial[], body: Code): Code {
    return forms.length === 0
      ? body
      : [this.under(`if (${forms.map((form) => this.holds(form)).join(" && ")})`, body)];
  }

  /** The ends of a variable's range under some constraints. Both are included. */
  ends(name: string, bounds: readonly Polynomial[]): { readonly lower: Bound; readonly upper: Bound } {
    const side = (kind: "max" | "min"): Bound => ({
      kind,
      operands: bounds.flatMap((form): Bound[] => {
        const slope = coefficientOf(form, name);
        const rest = form.linearIn(name)!.rest;
        if (slope === 0n || slope > 0n !== (kind === "max")) return [];
        return [
          {
            kind: "value",
            value: floorOf(affine(slope > 0n ? rest.negated().plus(slope - 1n) : rest), abs(slope)),
          },
        ];
      }),
    });
    return { lower: side("max"), upper: side("min") };
  }

  /** The header of a loop over a counter. */
  over(
    { name, isDescending }: Pick<Counter, "name" | "isDescending">,
    bounds: readonly Polynomial[],
    step = 1n,
  ): string {
    const { lower, upper } = this.ends(name, bounds);
    return this.header(name, lower, upper, isDescending ? -step : step);
  }

  header(name: string, lower: Bound, upper: Bound, step: bigint): string {
    this.#ranges.declare(name, lower, upper, abs(step));
    if (step < 0n)
      return `for (int ${name} = ${this.bound(upper)}; ${name} >= ${this.bound(lower)}; ${step === -1n ? `${name}--` : `${name} -= ${-step}`})`;
    return `for (int ${name} = ${this.bound(lower)}; ${name} < ${this.bound(upper, 1n)}; ${step === 1n ? `${name}++` : `${name} += ${step}`})`;
  }

  /** `const int name = bound + added;` */
  constant(name: string, bound: Bound, added = 0n): string {
    this.#ranges.declare(name, bound, bound, abs(added));
    return `const int ${name} = ${this.bound(bound, added)};`;
  }

  bound(bound: Bound, added = 0n): string {
    this.#ranges.check(bound);
    return this.#checked(printBound(bound, added, HELPERS));
  }

  /** An affine form in `int`. */
  value(form: Polynomial): string {
    return this.bound(exactly(form));
  }

  condition(condition: Condition): string {
    this.#ranges.check({ kind: "value", value: condition.value });
    return this.#checked(printCondition(condition, HELPERS));
  }

  /** `form ≥ 0`. Products are computed in 64 bits. */
  holds(form: Polynomial): string {
    if (form.degree <= 1 && this.#ranges.fits(affine(form)))
      return this.condition({ kind: "nonnegative", value: affine(form) });
    return this.#compared(form, ">=");
  }

  /** `form ≠ 0`. */
  differs(form: Polynomial): string {
    return this.#compared(form, "!=");
  }

  /** A comparison with 0, with the negative terms on the right. */
  #compared(form: Polynomial, operator: ">=" | "!="): string {
    const positive = form.filter(({ coefficient }) => coefficient > 0n);
    return `${this.wide(positive)} ${operator} ${this.wide(positive.minus(form))}`;
  }

  /** A polynomial in 64 bits, unless it surely fits in `int`. */
  wide(form: Polynomial): string {
    if (form.degree <= 1 && this.#ranges.fits(affine(form))) return this.value(form);
    const terms = form.monomials.map(({ coefficient, factors }) => ({
      coefficient,
      factors:
        factors.length === 0
          ? []
          : [`${factors.length > 1 || abs(coefficient) > 1n ? "(long long)" : ""}${factors.join(" * ")}`],
    }));
    return this.#checked(printValue(affine(Polynomial.sum(terms))));
  }

  #checked(text: string): string {
    const hidden = text.split(/\W+/).find((name) => this.#private.has(name));
    return hidden === undefined
      ? text
      : decline(`the new code needs ${hidden}, a private member that no public method returns`);
  }
}

export function exactly(form: Polynomial): Bound {
  return { kind: "value", value: affine(form) };
}
