import { max, min, Polynomial } from "@x/base";
import type { IrAccess } from "@x/dependence/ir";
import { type Formula, isAtom, Valuation } from "@x/domain";
import type { Loop } from "@x/ir";
import { printPath } from "../names/path";
import type { NamedNest } from "./nest";
import type { NestInput, Touch } from "./types";

/** The values of the loops' counters, by name. */
export type Counters = ReadonlyMap<string, bigint>;

/** `maybe`: data decides. */
export type Truth = boolean | "maybe";

/** The bytes from `start` up to `end` of an object. */
export interface Extent {
  readonly object: string;
  readonly start: bigint;
  readonly end: bigint;
}

/** Evaluates a nest's formulas and addresses on one input, and says where the input isn't enough. */
export class Sample {
  readonly #parameters = new Map<string, bigint>();
  readonly #isData = new Map<Polynomial, boolean>();
  readonly #paths = new Map<IrAccess, ReturnType<NamedNest["describer"]["inBody"]["path"]>>();

  constructor(
    readonly nest: NamedNest,
    readonly input: NestInput,
  ) {
    const given = new Map(Object.entries(input.values));
    for (const [{ name, range }, parameter] of nest.parameters) {
      const value = given.get(parameter.name) ?? 0n;
      this.#parameters.set(name, min(max(value, range.min ?? value), range.max ?? value));
    }
  }

  at(counters: Counters): Valuation {
    return new Valuation(this.nest.region.terms, new Map([...this.#parameters, ...counters]));
  }

  /** Undefined if data decides. */
  value(form: Polynomial, values: Valuation): bigint | undefined {
    const isData = this.#isData.get(form) ?? this.nest.dependsOnData(form);
    this.#isData.set(form, isData);
    return isData ? undefined : values.of(form);
  }

  truth(formula: Formula, values: Valuation): Truth {
    if (isAtom(formula))
      return this.value(formula.form, values) === undefined ? "maybe" : values.satisfies(formula);
    const decisive = formula.kind === "any";
    let result: Truth = !decisive;
    for (const part of formula.parts) {
      const truth = this.truth(part, values);
      if (truth === decisive) return decisive;
      if (truth === "maybe") result = truth;
    }
    return result;
  }

  element(access: IrAccess, values: Valuation): Pick<Touch, "element" | "subscripts"> {
    const { describer } = this.nest;
    const { base, offset, bytes } = access;
    const subscript = (index: Polynomial): string => `${this.value(index, values) ?? "?"}`;
    const isRow = this.nest.region.terms.variesIn(base, this.nest.region.loop!);
    if (isRow || !this.#paths.has(access))
      this.#paths.set(
        access,
        describer.inBody.path(base, offset, { bytes: bytes?.constant }, isRow ? subscript : undefined),
      );
    const path = this.#paths.get(access);
    if (path === undefined) return { element: `${describer.accesses.array(access)}[?]`, subscripts: null };
    const indices = path.steps.flatMap((step) =>
      typeof step === "string" ? [] : [this.value(step, values)],
    );
    const isKnown = !isRow && !indices.includes(undefined);
    return { element: printPath(path, subscript)!, subscripts: isKnown ? (indices as bigint[]) : null };
  }

  /** Undefined if data decides. */
  extent(access: IrAccess, values: Valuation): Extent | undefined {
    const object = this.#identity(access.base, values);
    const start = this.value(access.offset, values);
    const bytes = access.bytes && this.value(access.bytes, values);
    if (object === undefined || start === undefined || bytes === undefined || access.isUncertain)
      return undefined;
    const place = this.#place(access, object, values);
    return {
      object: place.object + this.#generation(access, values),
      start: start + place.bytes,
      end: start + place.bytes + bytes,
    };
  }

  /** A name for a pointer's value. One that is loaded, as `rows[i]` is, goes by where it is loaded from. */
  #identity(pointer: Polynomial, values: Valuation): string | undefined {
    const { terms, loop } = this.nest.region;
    if (!terms.variesIn(pointer, loop!)) return `${pointer}`;
    const { definition } = terms.get(pointer.variables()[0]!);
    if (definition.kind !== "apply" || definition.operands.length !== 2) return undefined;
    const base = this.#identity(definition.operands[0]!, values);
    const offset = this.value(definition.operands[1]!, values);
    return base === undefined || offset === undefined ? undefined : `${base}[${offset}]`;
  }

  /** Follows the input's placements, which know pointers by their names in the source. */
  #place({ base }: IrAccess, object: string, values: Valuation): { object: string; bytes: bigint } {
    const { pointers = [] } = this.input;
    const name =
      pointers.length === 0
        ? undefined
        : this.nest.describer.inBody.path(
            base,
            Polynomial.of(0n),
            { bytes: undefined },
            (index) => `${this.value(index, values)}`,
          )?.root;
    const placement = pointers.find(({ pointer }) => pointer === name);
    if (placement !== undefined) return { object: `&${placement.base}`, bytes: BigInt(placement.bytes) };
    return { object: pointers.some((other) => other.base === name) ? `&${name}` : object, bytes: 0n };
  }

  /** An object that is declared in a loop is another one in each iteration. */
  #generation({ origin, instruction }: IrAccess, values: Valuation): string {
    const { facts, domains } = this.nest.region;
    let generation = "";
    let loop: Loop | undefined = facts.prepared.loops.loopOf(instruction.block);
    for (; loop !== undefined && origin !== undefined; loop = loop.parent)
      if (facts.isFreshIn(origin, loop))
        generation += `@${values.value(domains.symbols.scopeOf(loop).counter)}`;
    return generation;
  }
}
