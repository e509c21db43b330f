import type { Conflict } from "@x/dependence";
import { CheckFinder, FeasibleRuns } from "@x/dependence/internal";
import type { IrAccess } from "@x/dependence/ir";
import { all, atLeast, conjuncts, type Formula, intersect, TRUE } from "@x/domain";
import type { Check, Fact } from "@x/loop-analysis";
import { chainOf } from "../lower/constructs";
import type { Team } from "../model/team";
import type { Concurrency } from "./concurrency";
import type { Instance } from "./instances";
import type { Question } from "./question";

/** A loop that a check lets run this long counts as free to run arbitrarily long. */
const LONG_RUN = 100_000_000n;

/** A check must leave the loops that are shared out free to run. The number of threads doesn't matter. */
class SharedRuns extends FeasibleRuns {
  question!: Question;
  /** What the clauses say of the sizes of the teams around an instance. */
  sizes!: (instance: Instance) => Formula;

  override get longest(): bigint {
    return LONG_RUN;
  }

  override ordinaryRun(_a: unknown, _b: unknown, count: bigint): Formula {
    const { a, b, model, domain } = this.question;
    let run = domain.condition;
    const prefer = (wish: Formula): boolean => {
      const isPossible = this.prover.admits(run, wish);
      if (isPossible) run = all(run, wish);
      return isPossible;
    };
    prefer(this.question.of(all(...[a, b].map((instance) => this.sizes(instance)))));
    for (const instance of [a, b]) {
      const chain = chainOf(instance.site.construct);
      const teams = chain.flatMap((each) => (each.kind === "team" ? model.loopAround(each)! : []));
      const loops = instance.site.loops.filter((loop) => !teams.includes(loop));
      const main =
        chain
          .flatMap((each) => (each.kind === "iteration" ? model.sharedLoops(each).slice(0, 1) : []))
          .at(-1) ?? loops[0];
      for (const loop of instance.site.loops) {
        const counter = this.question.unify(instance.counter(loop));
        let wanted = loop === main ? count - 1n : 1n;
        while (!prefer(atLeast(counter, wanted)) && wanted > 1n) wanted /= 4n;
      }
    }
    return run;
  }
}

/** Finds the checks and facts that empty a question's pairs, with the machinery of the loop analysis. */
export class Remedies {
  readonly #runs: SharedRuns;
  readonly #checks: CheckFinder;

  constructor(
    readonly model: Team,
    concurrency: Concurrency,
  ) {
    const nest = { ...model.hypotheses.view.nest, canState: model.context.checks.canState };
    this.#runs = new SharedRuns(nest, model.region.prover);
    this.#runs.sizes = (instance) => concurrency.sizes(instance).may;
    this.#checks = new CheckFinder(nest, model.region.prover, this.#runs);
  }

  /** Whether what the program proves of its tables leaves no pair. */
  refutes(question: Question): boolean {
    return this.model.hypotheses.refutes(conflictOf(question), this.model.region.prover);
  }

  /** @param given What is taken to hold of the pairs. */
  checks(question: Question, given: Formula = TRUE): Check[] | undefined {
    this.#runs.question = question;
    const condition = this.#checks.checkFor({
      ...conflictOf(question),
      pairs: intersect(question.pairs, given),
    })?.condition;
    const checks = conjuncts(condition ?? TRUE).map((part) => {
      const onEntry = this.model.context.checks.guarded(part);
      return onEntry && { kind: "check" as const, condition: part, onEntry, separation: undefined };
    });
    return condition !== undefined && checks.every((check) => check !== undefined) ? checks : undefined;
  }

  facts(question: Question): Fact[] | undefined {
    const { hypotheses, region } = this.model;
    const hypothesis = hypotheses.forSubscripts(conflictOf(question), region.prover, true);
    return hypothesis && hypotheses.factsOf(hypothesis);
  }
}

function conflictOf({ accesses: [source, sink], pairs }: Question): Conflict<IrAccess> {
  return { source, sink, pairs };
}
