import { Polynomial } from "@x/base";
import { second } from "@x/dependence/internal";
import {
  all,
  any,
  atLeast,
  equal,
  type Formula,
  not,
  type Prover,
  rewriteDomain,
  type Scope,
} from "@x/domain";
import { type Piece, Relation } from "@x/presburger";
import { loopsAround, type Program, type Statement, variableOf } from "../program";
import { type Slot, sequential, type Timetable } from "./timetable";
import { misfit, originalOrder } from "./tree";

/** What a schedule in isl notation needs to know of the source. */
export interface Vocabulary {
  /** The value of a parameter, by its name in the source. */
  parameter?(name: string): Polynomial | undefined;
  /** How messages show a loop's name. */
  label?(name: string): string;
}

/** The statements that a schedule in isl notation names. Throws `InputError` if it is malformed. */
export function scheduledStatements(text: string): string[] {
  return Relation.parse(text, "schedule")
    .spaces()
    .map(([domain]) => domain!.name);
}

/** The order that a schedule in isl notation gives. */
export class ExplicitTimetable implements Timetable {
  readonly fusions: Timetable["fusions"] = [];
  readonly #slots = new Map<Statement, Slot>();
  readonly #schedule: Relation;
  readonly #length: number;

  /** Throws `InputError` unless the schedule gives each instance one time. */
  constructor(
    readonly program: Program,
    readonly prover: Prover,
    text: string,
    readonly vocabulary: Vocabulary,
  ) {
    this.#schedule = Relation.parse(text, "schedule");
    const spaces = this.#schedule.spaces();
    this.#length = Math.max(0, ...spaces.map(([, range]) => range!.dimensions.length));
    for (const [domain] of spaces) {
      if (!program.statements.some(({ name }) => name === domain!.name))
        this.#fail(`there is no statement ${domain!.name || "without a name"}`);
    }
    for (const [index, statement] of program.statements.entries())
      this.#slots.set(statement, this.#slot(statement, index));
  }

  slotOf(statement: Statement): Slot {
    return this.#slots.get(statement)!;
  }

  /** They do if some prefix of the time is equal within an iteration of the loop, and differs between iterations. */
  keepsTogether(statements: readonly Statement[], loop: Scope): boolean {
    const rename = second(this.program);
    const isSame = (value: Polynomial): Formula => equal(value, rename(value));
    const counters = loopsAround(this.program, loop).map(({ scope }) => Polynomial.variable(scope.counter));
    const oneIteration = all(...counters.map(isSame));
    const instances = (statement: Statement) => {
      const { condition, prefixes } = statement.domain;
      return { condition: all(condition, this.slotOf(statement).definition), prefixes };
    };
    const tells = (length: number, a: Statement, b: Statement): boolean => {
      const [ours, theirs] = [this.slotOf(a).time, this.slotOf(b).time];
      const agree = all(
        ...ours.slice(0, length).map(({ value }, level) => equal(value, rename(theirs[level]!.value))),
      );
      const differ = any(all(agree, not(oneIteration)), all(not(agree), oneIteration));
      return this.prover.excludes(instances(a), rewriteDomain(instances(b), rename), differ);
    };
    return Array.from({ length: this.#length }, (_, level) => level + 1).some((length) =>
      statements.every((a) => statements.every((b) => tells(length, a, b))),
    );
  }

  #fail(message: string): never {
    throw misfit(originalOrder(this.program), `schedule: ${message}`, this.vocabulary.label ?? String);
  }

  /** Instances with equal times may run in any order. Shorter times are padded with zeros. */
  #slot(statement: Statement, index: number): Slot {
    const { name, scope, domain } = statement;
    const loops = loopsAround(this.program, scope);
    const own = this.#schedule.filter((tuple) => tuple.name === name);
    if (own.isEmpty() || own.spaces().some(([tuple]) => tuple!.dimensions.length !== loops.length))
      this.#fail(`it needs a time for ${name}[${loops.map(({ variable }) => variable).join(", ")}]`);
    if (!own.isSingleValued()) this.#fail(`it gives an instance of ${name} more than one time`);
    const variables = loops.map(variableOf);
    const anywhere = own.domain().complement().pieces();
    if (anywhere.some((piece) => !this.prover.excludes(domain, this.#formula(piece, [variables], scope))))
      this.#fail(`it may give some instance of ${name} no time`);
    const time = Array.from({ length: this.#length }, () => this.program.terms.symbol("time", {}, scope));
    const cases = own.pieces().map((piece) => {
      const padding = time.slice(piece.tuples[1]!.dimensions.length).map((value) => equal(value, 0n));
      return all(this.#formula(piece, [variables, time], scope), ...padding);
    });
    const ties = [Polynomial.of(BigInt(index)), ...variables].map((value) => ({ value, isParallel: true }));
    return { time: [...time.map(sequential), ...ties], lanes: [], definition: any(...cases) };
  }

  #formula(
    { tuples, existentials, constraints }: Piece,
    values: readonly Polynomial[][],
    scope: Scope,
  ): Formula {
    const bound = new Map([
      ...tuples.flatMap(({ dimensions }, tuple) =>
        dimensions.map((name, index) => [name, values[tuple]![index]!] as const),
      ),
      ...existentials.map((name) => [name, this.program.terms.symbol("exists", {}, scope)] as const),
    ]);
    const lookup = (name: string): Polynomial =>
      bound.get(name) ??
      this.vocabulary.parameter?.(name) ??
      this.#fail(`the loops use no parameter ${name}`);
    return all(
      ...constraints.map(({ kind, form }) =>
        (kind === "zero" ? equal : atLeast)(form.substitute(lookup), 0n),
      ),
    );
  }
}
