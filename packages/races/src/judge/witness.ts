// A race is claimed only with a witness: a schedule and two instances that are sure to meet. The solver's point is one
// only if what it rests on can be chosen. Counters and schedules can. Inputs can if nothing here decides them. Of any
// other value, the two addresses must not depend on it, and a branch on it must be one that is meant to be taken.

import { groupBy, max, once, Polynomial } from "@x/base";
import { inDeclaredBounds } from "@x/dependence/internal";
import type { IrAccess } from "@x/dependence/ir";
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
import { calledFunction, type InstructionOf, incomingValue, isCall, type Load, type Loop } from "@x/ir";
import { type Construct, chainOf, enclosing } from "../lower/constructs";
import type { Team } from "../model/team";
import type { HandMadeOrder } from "./by-hand";
import type { Instance } from "./instances";
import type { Question } from "./question";
import { type Assignment, assignment, freeAssignment, scheduleOf, sharesOf } from "./schedules";

/** Values at which two instances race. */
export interface Witness {
  /** Of any polynomial over the variables of the two. */
  valueOf(value: Polynomial): bigint;
  readonly point: Valuation;
  readonly inputs: readonly Variable[];
  readonly assumesBranches: boolean;
}

/** A bound whose value is not known is taken to allow this many iterations, and an input this many. */
const SHORT_RUN = 4n;
const LONG_RUN = 1n << 24n;
const STEPS_FOR_A_WITNESS = 12_000;

/** Finds witnesses for the questions about one team. */
export class WitnessFinder {
  /** @param isOpen Whether the function may be called with any arguments and any memory. */
  constructor(
    readonly model: Team,
    readonly byHand: HandMadeOrder,
    readonly isOpen: boolean,
  ) {}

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
    if (usesInputs && !this.#isEntryPlain()) return undefined;
    const bounded = usesInputs
      ? TRUE
      : all(inDeclaredBounds(accesses[0]), b.holds(inDeclaredBounds(accesses[1])));
    const required = question.of(
      all(overlap.must, bounded, this.#inFirstIterations(a), this.#inFirstIterations(b), ...question.facts),
    );
    const hasIndex = this.#leavesOf([question.meets]).some(
      (each) => this.#isData(each) && !this.#isFixed(each),
    );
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
          point && this.#audit(question, meets, domain.condition, point, usesInputs, mustRepeat());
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
      this.#isChosen(variable) || this.#isFixed(variable) || this.#isData(variable);
    return (
      point !== undefined && this.#leavesOf([formula]).every(isPlain) && this.#guessesIn(formula).length === 0
    );
  }

  #solve(domain: Domain, formula: Formula): Valuation | undefined {
    const prover: Prover = this.model.region.prover.limitedTo(STEPS_FOR_A_WITNESS);
    const found = formula === FALSE ? undefined : prover.find(domain, formula);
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
            this.#isChosen(each) || (each.definition.kind === "symbol" && each.original !== undefined),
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

  #audit(
    question: Question,
    meets: Formula,
    domain: Formula,
    point: Valuation,
    usesInputs: boolean,
    usesData: boolean,
  ): Pick<Witness, "inputs" | "assumesBranches"> | undefined {
    const { model } = this;
    const { terms } = model.region;
    const isSet = (variable: Variable) =>
      this.#isChosen(variable) ||
      (usesInputs && this.#isInput(variable)) ||
      (usesData && this.#isData(variable));
    const fixed = terms.rewriter((variable) => (isSet(variable) ? point.value(variable.name) : undefined));
    if (mapForms(meets, fixed) !== TRUE) return undefined;
    if (this.#leavesOf([meets, domain]).some((variable) => this.#isOtherShare(question, variable)))
      return undefined;
    // The solver may give any value to a function that it can't compute, such as a comparison of floats.
    const guesses = this.#guessesIn(domain);
    const isCounted = question.accesses.every(({ update }) => update !== undefined);
    if (
      guesses.some(
        ({ definition }) =>
          !isCounted ||
          (definition.kind === "apply" && !/^fcmp .(lt|le|gt|ge)/.test(definition.operator.name)),
      )
    )
      return undefined;
    let [limit, assumesBranches] = [usesInputs ? undefined : LONG_RUN, usesData || guesses.length > 0];
    for (const part of conjuncts(domain)) {
      for (const variable of this.#leavesOf([part])) {
        if (
          this.#isChosen(variable) ||
          (this.#isInput(variable) && (!this.#isFixed(variable) || this.#isEntryPlain()))
        )
          continue;
        if (usesInputs || !this.#mayBeAssumed(question, variable)) return undefined;
        const chunks = model.constructs.map((each) =>
          each.kind === "loop" ? (model.valueOf(each, "chunk")?.constant ?? 0n) : 0n,
        );
        if (this.#isFixed(variable)) limit = SHORT_RUN + 2n * chunks.reduce(max, 0n);
        else assumesBranches = true;
      }
    }
    const threads = new Set(
      model.constructs.flatMap((each) => (each.kind === "team" ? model.loopAround(each)! : [])),
    );
    const counters = [question.a, question.b].flatMap((instance) =>
      instance.site.loops
        .filter((loop) => !threads.has(loop))
        .map((loop) => question.unify(instance.counter(loop))),
    );
    const size = model.valueOf(enclosing(question.overlap.construct, "team")!, "bound")?.constant ?? 2n;
    if (
      limit !== undefined &&
      counters.some((counter) => point.of(counter) > limit + (size < 64n ? size : 0n))
    )
      return undefined;
    const inputs = this.#leavesOf([meets, domain]).filter(
      (variable) => this.#isInput(variable) && this.#isFixed(variable),
    );
    return { inputs, assumesBranches };
  }

  /** Whether a branch on a value that can't be chosen is taken to be one that two threads can take. */
  #mayBeAssumed(question: Question, variable: Variable): boolean {
    const { model } = this;
    const { a, b, accesses } = question;
    const origin = model.region.domains.symbols.originOf(variable);
    const value = origin !== undefined && "value" in origin ? origin.value : undefined;
    if (origin?.kind === "content" && this.#isTable(value as InstructionOf<Load>)) return false;
    if (this.#isFixed(variable) || question.settled.has(variable.name)) return true;
    // What counts or sums is meant to happen often. Any other access under a test of the program's own data may happen once.
    const isUpdate = accesses.every(({ update }) => update !== undefined);
    const isGuarded = ({ domain }: IrAccess) =>
      this.#leavesOf([domain.condition]).some(
        (each) => !this.#isFixed(each) && !this.#isChosen(each) && !this.#isLoopBound(question, each),
      );
    if (this.#isData(variable)) return isUpdate || origin?.kind !== "content" || !accesses.every(isGuarded);
    const isUnprotected = (site: Instance["site"]) =>
      !site.isAtomic &&
      site.possibleLocks.length === 0 &&
      enclosing(site.construct, "critical") === undefined;
    const load = model.sites.find(({ instruction }) => instruction === value);
    if (load !== undefined && isUnprotected(load) && origin?.kind === "value") {
      if (this.#isLoopBound(question, variable) || load.access?.base.equals(accesses[0].base)) return true;
    }
    // A test of the very variable that the two fight over can't keep them apart, if they hold different locks.
    const [mine, other] = variable.original === undefined ? [a, b] : [b, a];
    const isTested =
      load?.access?.base.equals(accesses[0].base) &&
      load.construct === mine.site.construct &&
      mine.site.construct !== other.site.construct;
    if (isTested && !other.site.writes) return true;
    const iteration = enclosing(a.site.construct, "iteration");
    const isQuiet = model.sites.every(
      (site) => site.order > Math.max(a.site.order, b.site.order) || isUnprotected(site),
    );
    const threads = chainOf(iteration).filter(({ kind }) => kind === "team");
    return (
      isUpdate &&
      isQuiet &&
      iteration !== undefined &&
      iteration === enclosing(b.site.construct, "iteration") &&
      !threads.some((team) => this.#usesThreadNumber(team))
    );
  }

  /** The outermost operations in a formula that can't be computed, and whose result the counters decide without any data. */
  #guessesIn(formula: Formula): Variable[] {
    const { terms, domains } = this.model.region;
    const isOpaque = (variable: Variable) =>
      variable.definition.kind === "apply" &&
      variable.definition.operator.compute === undefined &&
      domains.symbols.originOf(variable)?.kind === "operation";
    return terms
      .support([formula], (variable) => !isOpaque(variable))
      .filter((variable) => {
        const leaves = isOpaque(variable) ? this.#leavesOf([variable.self]) : [];
        return (
          leaves.some((leaf) => this.#isChosen(leaf)) &&
          leaves.every((leaf) => this.#isChosen(leaf) || this.#isFixed(leaf))
        );
      });
  }

  /** Whether a variable tells if the thread took a piece of work that the access is not in. Only one thread did. */
  #isOtherShare({ a, b }: Question, variable: Variable): boolean {
    const origin = this.model.region.domains.symbols.originOf(variable);
    const guard =
      origin?.kind === "value" && origin.value.kind === "instruction" && origin.value.type.text === "i1"
        ? origin.value
        : undefined;
    if (guard === undefined || !this.#isChosen(variable)) return false;
    const { dominators } = this.model.facts.prepared;
    const owners = variable.original === undefined ? [a, b] : [b];
    return !owners.some(({ site }) =>
      dominators.dominates(guard.block.successors[0]!, site.instruction.block),
    );
  }

  /** Whether the way to the team tests only what the model can see. A flag that it can't may stand for a test of the inputs. */
  #isEntryPlain(): boolean {
    const { terms, domains, entry } = this.model.region;
    return terms.support([entry.condition]).every((variable) => {
      const { definition } = variable;
      if (definition.kind === "apply" && definition.operator.compute !== undefined) return true;
      if (definition.kind !== "symbol" && definition.kind !== "apply") return true;
      return this.#isChosen(variable) || this.#isInput(variable) || domains.symbols.isPointer(variable);
    });
  }

  #isLoopBound({ a, b }: Question, { name, original = name }: Variable): boolean {
    const { terms, domains } = this.model.region;
    const tests = [...a.site.loops, ...b.site.loops].map((loop) => domains.continues(loop));
    return terms.support(tests).some((each) => each.name === original);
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
    const isAlways = this.#leavesOf([ours.domain.condition]).every(
      (each) => this.#isChosen(each) || (this.#isInput(each) && this.#isFixed(each)),
    );
    const isLate = atLeast(model.counterOf(model.sharedLoops(iteration)[0]!), ours.extent / width);
    return (
      isFree && isAlways && ours.domain === theirs.domain && this.#solve(ours.domain, isLate) !== undefined
    );
  }

  #usesThreadNumber(team: Construct): boolean {
    const { model } = this;
    const { header } = model.loopAround(team)!;
    return header.instructions.some(
      (phi) => phi.op === "phi" && phi.name === "thread" && model.facts.prepared.users(phi).length > 2,
    );
  }

  /** A table whose contents are fixed, and are not in the model. */
  #isTable(load: InstructionOf<Load>): boolean {
    const { effects } = this.model.facts;
    return effects
      .objectsOf(load.operands[0])
      .some(({ value }) => value.kind === "global" && effects.fixedContents(value) !== undefined);
  }

  #leavesOf(subjects: readonly (Formula | Polynomial)[]): Variable[] {
    const { terms, domains } = this.model.region;
    return terms.support(subjects).filter((variable) => {
      const { kind } = variable.definition;
      return (
        kind === "counter" || kind === "symbol" || domains.symbols.originOf(variable)?.kind === "content"
      );
    });
  }

  /** A counter, or something that the schedule decides. */
  #isChosen(variable: Variable): boolean {
    if (variable.definition.kind === "counter") return true;
    const origin = this.model.region.domains.symbols.originOf(variable);
    return origin?.kind === "value" && this.model.tree.markOf(origin.value)?.kind === "choice";
  }

  /** It is the same throughout the team. */
  #isFixed({ self }: Variable): boolean {
    return !this.model.region.terms.variesIn(self, this.model.region.loop!);
  }

  /** An element of an array that the team leaves alone, or the result of a library function. */
  #isData(variable: Variable): boolean {
    const origin = this.model.region.domains.symbols.originOf(variable);
    const mark = origin?.kind === "value" ? this.model.tree.markOf(origin.value) : undefined;
    return origin?.kind === "content" || (mark?.kind === "result" && !mark.callee.startsWith("omp_"));
  }

  #isInput(variable: Variable): boolean {
    const { region } = this.model;
    const origin = region.domains.symbols.originOf(variable);
    if (origin === undefined || origin.kind === "branch") return false;
    const { value } = origin;
    const isMain = region.facts.prepared.body.function.name === "main";
    if (origin.kind === "content")
      return this.isOpen && !isMain && region.assumptions.isInput(value as InstructionOf<Load>);
    if (value.kind === "argument") return this.isOpen && value.type.kind !== "pointer";
    return (
      isCall(value) &&
      this.#isFixed(variable) &&
      /^(ato[ilf]|atoll|strtou?ll?|rand|random)$/.test(calledFunction(value)?.name ?? "")
    );
  }
}
