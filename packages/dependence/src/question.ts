import { InputError, Polynomial } from "@x/base";
import {
  all,
  any,
  atLeast,
  type Domain,
  type Formula,
  intersect,
  iterationsOf,
  less,
  parseCondition,
  parseInteger,
  type Scope,
  Terms,
  TRUE,
  typeRange,
  where,
} from "@x/domain";
import type { Access, Nest } from "./nest";

/** A machine integer type. Where none is given, integers are unbounded. */
export interface IntegerType {
  readonly width: number;
  /** True by default. */
  readonly signed?: boolean;
}

/** C's integer expressions over loop variables and parameters, with `min` and `max`. Any other name is a parameter. */
export type Expression = string | number | bigint;

/** `for (name = from; name < to; name += step)`, with `>` for a negative step. */
export interface LoopRecord {
  readonly name: string;
  /** 0 by default. */
  readonly from?: Expression;
  readonly to: Expression;
  /** 1 by default. */
  readonly step?: Expression;
  /** The loop around it: by default the one before it in the list, and `null` for none. */
  readonly parent?: string | null;
  /** The variable wraps at this type. */
  readonly type?: IntegerType;
}

/** A read or write. Within one iteration, accesses run in the order of the list. */
export interface AccessRecord {
  readonly kind: "read" | "write";
  readonly array: string;
  /** Two accesses meet when all their subscripts do. */
  readonly subscripts: readonly Expression[];
  /** How many consecutive values of the last subscript it touches; 1 by default. With a byte offset, its width. */
  readonly length?: Expression;
  /** The innermost loop around it: by default the last in the list. */
  readonly loop?: string;
  /** A condition such as `i != j && j < m`. */
  readonly guard?: string;
  /** The subscripts wrap at this type. */
  readonly type?: IntegerType;
}

/** A loop nest as plain records. */
export interface Question {
  readonly loops: readonly LoopRecord[];
  readonly accesses: readonly AccessRecord[];
  /** Conditions on the parameters, such as `n >= 1`. */
  readonly facts?: readonly string[];
  /** The types of those parameters that have one. */
  readonly parameters?: Readonly<Record<string, IntegerType>>;
  /** Whether two differently named arrays may overlap. By default none do. */
  mayAlias?(a: string, b: string): boolean;
}

/** A loop of a question, translated. */
export interface AskedLoop {
  readonly record: LoopRecord;
  readonly parent: AskedLoop | undefined;
  readonly scope: Scope;
  readonly value: Polynomial;
  readonly body: Domain;
}

/** An access of a question, translated. */
export interface AskedAccess extends Access {
  readonly record: AccessRecord;
}

function fail(message: string): never {
  throw new InputError({ message });
}

function signednessOf({ signed }: IntegerType): "signed" | "unsigned" {
  return signed === false ? "unsigned" : "signed";
}

/** A question in terms of polynomials and domains. Throws `InputError` if it is malformed. */
export class AskedNests {
  readonly terms: Terms = new Terms();
  readonly loops: AskedLoop[] = [];
  readonly parameters = new Map<string, Polynomial>();
  readonly arrays = new Map<string, Polynomial>();
  readonly #accesses: { access: AskedAccess; loop: AskedLoop }[];
  readonly #facts: Formula;

  constructor(readonly question: Question) {
    for (const record of question.loops) this.loops.push(this.#loop(record));
    this.#accesses = question.accesses.map((record, order) => this.#access(record, order));
    this.#facts = all(...(question.facts ?? []).map((fact) => this.#condition(fact, undefined)));
  }

  nestOf(loop: AskedLoop): Nest<AskedAccess> {
    const accesses = this.#accesses.flatMap(({ access, loop: innermost }) => {
      const chain = this.around(innermost);
      const inside = chain.slice(chain.indexOf(loop)).map(({ body }) => body);
      return chain.includes(loop) ? [{ ...access, domain: intersect(...inside, access.domain) }] : [];
    });
    return {
      terms: this.terms,
      loop: loop.scope,
      entry: intersect(this.#facts, ...this.around(loop.parent).map(({ body }) => body)),
      body: loop.body,
      accesses,
      mayAlias: (a, b) =>
        a.record.array === b.record.array ||
        (this.question.mayAlias?.(a.record.array, b.record.array) ?? false),
    };
  }

  /** The loop and those around it, outermost first. */
  around(loop: AskedLoop | undefined): AskedLoop[] {
    return loop === undefined ? [] : [...this.around(loop.parent), loop];
  }

  #named(name: string | null | undefined): AskedLoop | undefined {
    if (name === undefined || name === null) return name === null ? undefined : this.loops.at(-1);
    return (
      this.loops.findLast(({ record }) => record.name === name) ?? fail(`no earlier loop is named ${name}`)
    );
  }

  #lookup(name: string, within: AskedLoop | undefined): Polynomial {
    const loop = this.around(within).findLast(({ record }) => record.name === name);
    if (loop !== undefined) return loop.value;
    if (this.question.loops.some((record) => record.name === name)) fail(`${name} is used outside its loop`);
    const type = Object.hasOwn(this.question.parameters ?? {}, name)
      ? this.question.parameters?.[name]
      : undefined;
    const parameter =
      this.parameters.get(name) ?? this.terms.symbol(name, type && typeRange(type.width, signednessOf(type)));
    this.parameters.set(name, parameter);
    return parameter;
  }

  #integer(expression: Expression, within: AskedLoop | undefined): Polynomial {
    return parseInteger(this.terms, `${expression}`, (name) => this.#lookup(name, within));
  }

  #condition(text: string, within: AskedLoop | undefined): Formula {
    return parseCondition(this.terms, text, (name) => this.#lookup(name, within));
  }

  #wrapped(value: Polynomial, type: IntegerType | undefined): Polynomial {
    return type === undefined ? value : this.terms.wrap(value, type.width, signednessOf(type));
  }

  #loop(record: LoopRecord): AskedLoop {
    const parent = this.#named(record.parent);
    const [from, to, step] = [record.from ?? 0, record.to, record.step ?? 1].map((part) =>
      this.#integer(part, parent),
    ) as [Polynomial, Polynomial, Polynomial];
    const scope = this.terms.loop(`${record.name}.iteration`, parent?.scope);
    const value = this.#wrapped(from.plus(step.times(Polynomial.variable(scope.counter))), record.type);
    const continues = any(all(atLeast(step, 0n), less(value, to)), all(less(step, 0n), less(to, value)));
    // Without wrap-around the variable moves towards its bound, so a test that holds has held before.
    const iterations = record.type === undefined ? TRUE : iterationsOf(this.terms, scope, continues);
    return { record, parent, scope, value, body: intersect(continues, iterations) };
  }

  #access(record: AccessRecord, order: number): { access: AskedAccess; loop: AskedLoop } {
    const loop = this.#named(record.loop) ?? fail("an access needs a loop around it");
    const first = this.question.accesses.find(({ array }) => array === record.array)!;
    if (first.subscripts.length !== record.subscripts.length)
      fail(`${record.array} is used with different numbers of subscripts`);
    const subscripts = record.subscripts.map((subscript) =>
      this.#wrapped(this.#integer(subscript, loop), record.type),
    );
    const base = this.arrays.get(record.array) ?? this.terms.symbol(record.array);
    this.arrays.set(record.array, base);
    const access: AskedAccess = {
      record,
      kind: record.kind,
      base,
      rows: subscripts.slice(0, -1),
      offset: subscripts.at(-1) ?? Polynomial.of(0n),
      bytes: this.#integer(record.length ?? 1, loop),
      scope: loop.scope,
      domain: where(record.guard === undefined ? TRUE : this.#condition(record.guard, loop)),
      order,
    };
    return { access, loop };
  }
}
