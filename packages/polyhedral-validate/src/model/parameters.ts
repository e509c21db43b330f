import { Polynomial } from "@x/base";
import { type Notation, printInteger, type Variable } from "@x/domain";
import type { Constraint } from "@x/presburger";
import { loopsAround, type Program, type Statement } from "../program";
import type { Parameter } from "./model";

/** What only the caller knows about a program's variables. */
export interface Naming {
  /** The source's name for a symbol, a load, or the counter of a loop around the program. */
  nameOf(variable: Variable): string | undefined;
}

/** isl reads these as keywords, whatever their case. `o0`, `o1`, … are an element's subscripts. */
const RESERVED =
  /^(and|or|not|implies|exists|mod|min|max|floor|ceil|floord|ceild|true|false|rat|infty|infinity|nan|o\d+)$/i;

/** Gives out identifiers that differ from each other. */
class Identifiers {
  readonly #taken: Set<string>;

  constructor(taken: Iterable<string> = []) {
    this.#taken = new Set(taken);
  }

  fresh(wanted: string): string {
    const word = wanted.replace(/\W+/g, "_").replace(/^_(?=[A-Za-z])|(?<=.)_$/g, "");
    const base = /^[A-Za-z_]/.test(word) && !RESERVED.test(word) ? word : `_${word}`;
    let name = base;
    for (let count = 2; this.#taken.has(name); count++) name = `${base}_${count}`;
    this.#taken.add(name);
    return name;
  }
}

/** The names of a statement's dimensions. No parameter gets one of them. */
export function dimensionsOf(program: Program, { scope }: Statement): string[] {
  const identifiers = new Identifiers();
  return loopsAround(program, scope).map(({ variable }) => identifiers.fresh(variable));
}

/** Turns what is fixed but not linear into parameters: symbols, loads, products and divisions of those. */
export class Parameters {
  readonly identifiers: Identifiers;
  readonly #found = new Map<string, Parameter>();
  readonly #notation: Notation;

  constructor(
    readonly program: Program,
    readonly naming: Naming,
  ) {
    const dimensions = program.statements.flatMap((statement) => dimensionsOf(program, statement));
    this.identifiers = new Identifiers([...program.statements.map(({ name }) => name), ...dimensions]);
    const spell = (variable: Variable) => {
      const isLeaf = ["symbol", "counter", "apply"].includes(variable.definition.kind);
      return isLeaf ? { text: naming.nameOf(variable) ?? variable.name } : undefined;
    };
    this.#notation = { spell, wideTypes: [] };
  }

  get list(): Parameter[] {
    return [...this.#found.values()];
  }

  /** The bounds that their types give the parameters found so far. */
  get ranges(): Constraint[] {
    return this.list.flatMap(({ name, value }) => {
      const { min, max } = this.program.terms.rangeOf(value);
      const parameter = Polynomial.variable(name);
      const forms = [
        min === undefined ? [] : parameter.minus(min),
        max === undefined ? [] : parameter.negated().plus(max),
      ];
      return forms.flat().map((form) => ({ kind: "nonnegative" as const, form }));
    });
  }

  /** Whether nothing in it changes while the program runs. */
  isFixed(value: Polynomial): boolean {
    return !this.program.terms.variesIn(value, this.program.loop);
  }

  /** Precondition: the value is fixed. */
  nameOf(value: Polynomial): string {
    const key = `${value}`;
    if (!this.#found.has(key)) {
      const meaning = printInteger(this.program.terms, value, this.#notation);
      const isShort =
        meaning !== undefined && /^[\w.%>*\s-]{1,24}$/.test(meaning) && !meaning.includes(" - ");
      const name = this.identifiers.fresh(isShort ? meaning : "p");
      this.#found.set(key, { name, value, ...(meaning !== undefined && meaning !== name && { meaning }) });
    }
    return this.#found.get(key)!.name;
  }
}
