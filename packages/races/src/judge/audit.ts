// The solver's point is a witness only if what it rests on can be chosen. Of any other value, the two addresses must not
// depend on it, and a branch on it must be one that is meant to be taken.

import { max } from "@x/base";
import type { IrAccess } from "@x/dependence/ir";
import { conjuncts, type Formula, mapForms, TRUE, type Valuation, type Variable } from "@x/domain";
import type { InstructionOf, Load } from "@x/ir";
import { type Construct, chainOf, enclosing } from "../lower/constructs";
import type { Team } from "../model/team";
import type { EntryGuard } from "./entry";
import type { Instance } from "./instances";
import type { Question } from "./question";
import type { Variables } from "./variables";

/** What a witness rests on. */
export interface Grounds {
  readonly inputs: readonly Variable[];
  readonly assumesBranches: boolean;
}

/** A bound whose value is not known is taken to allow this many iterations, and an input this many. */
const SHORT_RUN = 4n;
const LONG_RUN = 1n << 24n;

/** Decides whether a solution of a question can occur. */
export class Audit {
  constructor(
    readonly model: Team,
    readonly variables: Variables,
    readonly entry: EntryGuard,
  ) {}

  /**
   * What a point takes for granted, or undefined if that is too much.
   * @param usesData Lets the addresses depend on data, since they meet whatever the data.
   */
  check(
    question: Question,
    meets: Formula,
    domain: Formula,
    point: Valuation,
    usesInputs: boolean,
    usesData: boolean,
  ): Grounds | undefined {
    const { model } = this;
    const { terms } = model.region;
    const isSet = (variable: Variable) =>
      this.variables.isChosen(variable) ||
      (usesInputs && this.variables.isInput(variable)) ||
      (usesData && this.variables.isData(variable));
    const fixed = terms.rewriter((variable) => (isSet(variable) ? point.value(variable.name) : undefined));
    if (mapForms(meets, fixed) !== TRUE || !this.entry.agreesWith(point)) return undefined;
    if (this.variables.leavesOf([meets, domain]).some((variable) => this.#isOtherShare(question, variable)))
      return undefined;
    // The solver may give any value to a function that it can't compute, such as a comparison of floats.
    const guesses = this.variables.guessesIn(domain);
    const isCounted = question.accesses.every(({ update }) => update !== undefined);
    if (
      guesses.some(
        ({ definition }) =>
          !isCounted ||
          (definition.kind === "apply" && !/^fcmp .(lt|le|gt|ge)/.test(definition.operator.name)),
      )
    )
      return undefined;
    let [limit, assumesBranches] = [
      usesInputs ? undefined : LONG_RUN,
      usesData || guesses.length > 0 || !this.entry.isPlain,
    ];
    for (const part of conjuncts(domain)) {
      for (const variable of this.variables.leavesOf([part])) {
        if (
          this.variables.isChosen(variable) ||
          (this.variables.isInput(variable) && (!this.variables.isFixed(variable) || this.entry.isPlain))
        )
          continue;
        if (usesInputs || !this.#mayBeAssumed(question, variable)) return undefined;
        const chunks = model.constructs.map((each) =>
          each.kind === "loop" ? (model.valueOf(each, "chunk")?.constant ?? 0n) : 0n,
        );
        if (this.variables.isFixed(variable)) limit = SHORT_RUN + 2n * chunks.reduce(max, 0n);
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
    const inputs = this.variables
      .leavesOf([meets, domain])
      .filter(
        (variable) =>
          this.variables.isInput(variable) && this.variables.isFixed(variable) && !this.entry.hides(variable),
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
    if (this.variables.isFixed(variable) || question.settled.has(variable.name)) return true;
    // What counts or sums is meant to happen often. Any other access under a test of the program's own data may happen once.
    const isUpdate = accesses.every(({ update }) => update !== undefined);
    const isGuarded = ({ domain }: IrAccess) =>
      this.variables
        .leavesOf([domain.condition])
        .some(
          (each) =>
            !this.variables.isFixed(each) &&
            !this.variables.isChosen(each) &&
            !this.#isLoopBound(question, each),
        );
    if (this.variables.isData(variable))
      return isUpdate || origin?.kind !== "content" || !accesses.every(isGuarded);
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

  /** Whether a variable tells if the thread took a piece of work that the access is not in. Only one thread did. */
  #isOtherShare({ a, b }: Question, variable: Variable): boolean {
    const origin = this.model.region.domains.symbols.originOf(variable);
    const guard =
      origin?.kind === "value" && origin.value.kind === "instruction" && origin.value.type.text === "i1"
        ? origin.value
        : undefined;
    if (guard === undefined || !this.variables.isChosen(variable)) return false;
    const { dominators } = this.model.facts.prepared;
    const owners = variable.original === undefined ? [a, b] : [b];
    return !owners.some(({ site }) =>
      dominators.dominates(guard.block.successors[0]!, site.instruction.block),
    );
  }

  #isLoopBound({ a, b }: Question, { name, original = name }: Variable): boolean {
    const { terms, domains } = this.model.region;
    const tests = [...a.site.loops, ...b.site.loops].map((loop) => domains.continues(loop));
    return terms.support(tests).some((each) => each.name === original);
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
}
