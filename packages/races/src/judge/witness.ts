// A race is claimed only with a witness: a schedule and two instances that are sure to meet. This searches for a point,
// the most ordinary first, that passes the audit.

import { groupBy, once, Polynomial } from "@x/base";
import { inDeclaredBounds } from "@x/dependence/internal";
import {
  all,
  atLeast,
  atomsOf,
  conjuncts,
  type Domain,
  equal,
  FALSE,
  type Formula,
  keyOf,
  mapForms,
  type Prover,
  type Rewrite,
  rewriteDomain,
  TRUE,
  type Valuation,
  type Variable,
} from "@x/domain";
import { incomingValue, type Loop } from "@x/ir";
import { type Construct, chainOf, enclosing } from "../lower/constructs";
import type { Team } from "../model/team";
import { Audit, type Grounds } from "./audit";
import type { HandMadeOrder } from "./by-hand";
import { EntryGuard } from "./entry";
import type { Instance } from "./instances";
import type { Question } from "./question";
import { type Assignment, assignment, freeAssignment, scheduleOf, sharesOf } from "./schedules";
import { Variables } from "./variables";

/** Values at which two instances race. */
export interface Witness extends Grounds {
  /** Of any polynomial over the variables of the two. */
  valueOf(value: Polynomial): bigint;
  readonly point: Valuation;
}

const STEPS_FOR_A_WITNESS = 12_000;

/** Finds witnesses for the questions about one team. */
export class WitnessFinder {
  readonly variables: Variables;
  readonly entry: EntryGuard;
  readonly #audit: Audit;

  /** @param isOpen Whether the function may be called with any arguments and any memory. */
  constructor(
    readonly model: Team,
    readonly byHand: HandMadeOrder,
    isOpen: boolean,
  ) {
    this.variables = new Variables(model, isOpen);
    this.entry = new EntryGuard(this.variables);
    this.#audit = new Audit(model, this.variables, this.entry);
  }

  /** @param usesInputs Lets the addresses depend on inputs, and subscripts leave their declared bounds. */
  find(question: Question, usesInputs: boolean): Witness | undefined {
    const { a, b, overlap, accesses } = question;
    if (
      overlap.must === FALSE ||
      accesses.some(
        ({ isUncertain, bytes }, at) =>
          isUncertain || (bytes === undefined && [a, b][at]!.site.instruction.op !== "call"),
      )
    )
      return undefined;
    if ((usesInputs && !this.entry.isPlain) || this.entry.mayTestOverlap(accesses[0])) return undefined;
    const bounded = usesInputs
      ? TRUE
      : all(inDeclaredBounds(accesses[0]), b.holds(inDeclaredBounds(accesses[1])));
    const required = question.of(
      all(overlap.must, bounded, this.#inFirstIterations(a), this.#inFirstIterations(b), ...question.facts),
    );
    const hasIndex = this.variables
      .leavesOf([question.meets])
      .some((each) => this.variables.isData(each) && !this.variables.isFixed(each));
    const mustRepeat = once(() => hasIndex && this.#mustRepeat(question));
    for (const schedule of this.#schedules(question)) {
      const { rewrite, holds } = this.#explainPhis(question, schedule);
      const meets = mapForms(question.meets, rewrite);
      const domain = rewriteDomain(question.domain, rewrite);
      const rest = mapForms(all(required, question.of(schedule.holds), holds), rewrite);
      const alike = usesInputs || mustRepeat() ? TRUE : this.#forAllParameters(meets);
      for (const preference of new Set([all(alike, this.#sameElements(meets)), alike])) {
        const point = this.#solve(domain, all(meets, rest, preference));
        const verdict =
          point && this.#audit.check(question, meets, domain.condition, point, usesInputs, mustRepeat());
        if (verdict)
          return { ...verdict, point, valueOf: (value) => point.of(rewrite(question.unify(value))) };
      }
    }
    return undefined;
  }

  /** Whether code runs on some input, where the formula is about one instance. */
  canHappen(formula: Formula, domain: Domain): boolean {
    const point = this.#solve(domain, formula);
    const isPlain = (variable: Variable) =>
      this.variables.isChosen(variable) ||
      this.variables.isFixed(variable) ||
      this.variables.isData(variable);
    return (
      point !== undefined &&
      this.entry.agreesWith(point) &&
      this.variables.leavesOf([formula]).every(isPlain) &&
      this.variables.guessesIn(formula).length === 0
    );
  }

  #solve(domain: Domain, formula: Formula): Valuation | undefined {
    const prover: Prover = this.model.region.prover.limitedTo(STEPS_FOR_A_WITNESS);
    const scale = formula === FALSE ? undefined : this.entry.scale();
    const found = scale && prover.find(domain, all(formula, scale));
    return found?.kind === "solution" ? found.values : undefined;
  }

  /** Only the first iteration of a loop with an exit on data is sure to be reached, or to come before any waiting. */
  #inFirstIterations(instance: Instance): Formula {
    const { model } = this;
    const counted = chainOf(instance.site.construct).flatMap((each) =>
      each.kind === "iteration" ? model.sharedLoops(each) : [],
    );
    const isLoose = (loop: Loop) =>
      !counted.includes(loop) && model.region.domains.iterations(loop).ignored.length > 0;
    const loops = [...instance.site.loops.filter(isLoose), ...this.byHand.loopsAround(instance.site)];
    // A loop with a barrier is one that iterates until it converges, and so has a second iteration.
    const hasBarrier = (loop: Loop) =>
      model.markers.some(({ mark, call }) => mark.kind === "barrier" && loop.contains(call.block));
    const last = (loop: Loop) =>
      hasBarrier(loop) && !this.byHand.loopsAround(instance.site).includes(loop) ? 1n : 0n;
    return all(...loops.map((loop) => atLeast(last(loop), instance.counter(loop))));
  }

  /** Ways to give the iterations to threads, the most ordinary first. */
  *#schedules(question: Question): Generator<Assignment> {
    const { model } = this;
    const { a, b, overlap } = question;
    const teams = [
      ...new Set(
        [a, b].flatMap(({ site }) =>
          chainOf(site.construct).filter(({ kind, level }) => kind === "team" && level !== "serial"),
        ),
      ),
    ];
    const isAsked = (team: Construct) => this.#mentionsThread(question, team);
    const relevant = teams.filter(
      (team) => (overlap.kind === "threads" && team === overlap.construct) || isAsked(team),
    );
    const join = (parts: readonly Assignment[]): Assignment => ({
      holds: all(...parts.map(({ holds }) => holds)),
      isFirst: (instance, share) =>
        all(
          ...parts
            .filter((_, at) => share.teams!.includes(relevant[at]!))
            .map((part) => part.isFirst(instance, share)),
        ),
    });
    const inside = (team: Construct) => [a, b].filter(({ site }) => chainOf(site.construct).includes(team));
    const boundOf = (team: Construct) => model.valueOf(team, "bound")?.constant;
    yield join(relevant.map((team) => assignment(inside(team), team, boundOf(team) ?? 2n)));
    if (relevant.some((team) => boundOf(team) === undefined))
      yield join(relevant.map((team) => assignment(inside(team), team, boundOf(team))));
    const free = relevant.map((team) => (isAsked(team) ? undefined : freeAssignment(a, b, team)));
    if (free.every((each) => each !== undefined)) yield join(free);
  }

  /** Whether the addresses, or the branches that lead to them, depend on the thread number. */
  #mentionsThread({ meets, accesses, a, b }: Question, team: Construct): boolean {
    const { model } = this;
    const loop = model.loopAround(team)!;
    const entry = model.region.domains.domainOf(model.enterOf(team).instruction.block, model.loop);
    const given = new Set(conjuncts(entry.condition).map(keyOf));
    const own = accesses.flatMap(({ domain }) =>
      conjuncts(domain.condition).filter((part) => !given.has(keyOf(part))),
    );
    const { counter } = model.scopeOf(loop);
    const isShared = [a, b].some((instance) =>
      sharesOf(instance, team).some(({ kind }) => kind === "iteration"),
    );
    return (
      isShared &&
      model.region.terms.support([meets, ...own]).some(({ name, original }) => (original ?? name) === counter)
    );
  }

  /** A variable that a loop carries has its first value in the first iteration that the thread runs. */
  #explainPhis(question: Question, schedule: Assignment): { rewrite: Rewrite; holds: Formula } {
    const { model } = this;
    const { terms, domains, facts } = model.region;
    const values = new Map<string, Polynomial>();
    const conditions: Formula[] = [];
    const pending: (Polynomial | Formula)[] = [question.meets, question.domain.condition];
    for (const subject of pending) {
      for (const variable of terms.support([subject])) {
        const origin = domains.symbols.originOf(variable);
        const phi =
          origin?.kind === "value" && origin.value.kind === "instruction" && origin.value.op === "phi"
            ? origin.value
            : undefined;
        const loop = phi && facts.prepared.loops.loopOf(phi.block);
        if (
          phi === undefined ||
          loop?.header !== phi.block ||
          loop.preheader === undefined ||
          values.has(variable.name)
        )
          continue;
        const instance = variable.original === undefined ? question.a : question.b;
        const share = chainOf(instance.site.construct).find(
          (each) =>
            each.kind === "iteration" && each.teams!.length > 0 && model.sharedLoops(each).includes(loop),
        );
        const first = question.unify(
          instance.of(model.integer(incomingValue(phi, loop.preheader), loop.preheader)),
        );
        conditions.push(
          question.of(
            share === undefined ? equal(instance.counter(loop), 0n) : schedule.isFirst(instance, share),
          ),
        );
        values.set(variable.name, first);
        pending.push(first);
      }
    }
    return {
      rewrite: terms.rewriter(({ name }, rewrite) =>
        values.has(name) ? rewrite(values.get(name)!) : undefined,
      ),
      holds: all(...conditions),
    };
  }

  /** That the parameters cancel out: in each atom, the terms with the same parameters add up to zero. */
  #forAllParameters(meets: Formula): Formula {
    const { terms } = this.model.region;
    const isParameter = (name: string) =>
      !terms
        .support([terms.get(name).self])
        .some(
          (each) =>
            this.variables.isChosen(each) ||
            (each.definition.kind === "symbol" && each.original !== undefined),
        );
    const sums = atomsOf(meets).flatMap(({ form }) =>
      groupBy(
        form.monomials.filter(({ factors }) => factors.some(isParameter)),
        ({ factors }) => factors.filter(isParameter).join(),
      ).map((alike) =>
        Polynomial.sum(
          alike.map(({ coefficient, factors }) => ({
            coefficient,
            factors: factors.filter((name) => !isParameter(name)),
          })),
        ),
      ),
    );
    return all(...sums.map((sum) => equal(sum, 0n)));
  }

  /** That two reads of one array in the addresses are of the same element. */
  #sameElements(meets: Formula): Formula {
    const applied = this.model.region.terms
      .support([meets])
      .flatMap(({ definition }) => (definition.kind === "apply" ? [definition] : []));
    const pairs = groupBy(applied, ({ operator }) => operator.name).filter(({ length }) => length === 2);
    return all(
      ...pairs.flatMap(([x, y]) => x!.operands.map((operand, at) => equal(operand, y!.operands[at]!))),
    );
  }

  /**
   * Whether a loop updates a declared array through one subscript more often than the array has elements. Then two of
   * its iterations meet, whatever the data, and there may be a thread for each.
   */
  #mustRepeat({ a, b, accesses: [ours, theirs], overlap, haveOneBase }: Question): boolean {
    const { model } = this;
    const iteration = enclosing(a.site.construct, "iteration");
    const width = ours.bytes?.constant;
    if (
      !haveOneBase ||
      !ours.offset.equals(theirs.offset) ||
      ours.extent === undefined ||
      !width ||
      iteration === undefined
    )
      return false;
    const isFree =
      overlap.kind === "threads" &&
      freeAssignment(a, b, overlap.construct) !== undefined &&
      scheduleOf(iteration, overlap.construct) !== "static";
    const isAlways = this.variables
      .leavesOf([ours.domain.condition])
      .every(
        (each) =>
          this.variables.isChosen(each) || (this.variables.isInput(each) && this.variables.isFixed(each)),
      );
    const isLate = atLeast(model.counterOf(model.sharedLoops(iteration)[0]!), ours.extent / width);
    return (
      isFree && isAlways && ours.domain === theirs.domain && this.#solve(ours.domain, isLate) !== undefined
    );
  }
}
