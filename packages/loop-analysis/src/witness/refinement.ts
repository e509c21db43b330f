import { Polynomial } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import {
  all,
  any,
  type Domain,
  equal,
  type Formula,
  intersect,
  isInside,
  type Prover,
  type Scope,
  type Solution,
  type Valuation,
} from "@x/domain";
import type { SourceValues } from "../variables/source-values";
import { inconsistencies } from "./consistency";
import { obeys } from "./forced";
import type { Instance } from "./instances";
import { misplacements, mustNotBeNull } from "./pointers";
import { Relevance } from "./relevance";
import { repaired } from "./repair";

/** How often one point is replaced by a search, and the solver steps for all those searches. */
const MAX_REFINEMENTS = 4;
const MAX_STEPS = 3000;

/** Counterexample-guided refinement: replaces points that give a variable a value which the function would not. */
export class Refiner {
  /** What earlier points have shown of the forced variables. It holds in every run. */
  #lemmas: Formula = all();

  readonly region: IrRegion;

  /** @param first The instance that the conditions for entering the loop are read at. */
  constructor(
    readonly first: Instance,
    readonly values: SourceValues,
  ) {
    this.region = first.region;
  }

  /**
   * What a point depends on, or else a corrected point at the same iterations. Undefined if none is found.
   * @param conditions What a corrected point must satisfy.
   */
  settle(
    found: Valuation,
    conditions: () => Domain,
    collect: (relevance: Relevance) => void,
  ): Relevance | undefined {
    const { region } = this;
    const entry = region.domains.entryOf(region.irLoop!);
    const guesses: Formula[] = [];
    let prover: Prover | undefined;
    const search = (loop: Scope | undefined): Solution => {
      prover ??= region.prover.limitedTo(MAX_STEPS);
      return prover.find(conditions(), entry, this.#sameIterations(found, loop), this.#lemmas, ...guesses);
    };
    let values = found;
    for (let round = 0; ; ) {
      const relevance = new Relevance(values);
      relevance.domain(entry, this.first);
      collect(relevance);
      const doubt = relevance.isContradicted ? undefined : relevance.doubt();
      relevance.untieNulls();
      const rules = relevance.violations.concat(
        mustNotBeNull(region, relevance.pinned, values),
        misplacements(this.values, relevance.ties, values),
        inconsistencies(region, relevance.inputs, values),
      );
      if (!relevance.isContradicted && doubt === undefined && rules.length === 0) return relevance;
      const near =
        relevance.isContradicted && values === found
          ? repaired(relevance, intersect(conditions(), region.entry))
          : undefined;
      if (near !== undefined) {
        values = near;
        continue;
      }
      const alternatives = doubt?.alternativesAt(values);
      if (round++ === MAX_REFINEMENTS || alternatives?.length === 0) return undefined;
      if (doubt !== undefined)
        guesses.push(any(...alternatives!.map((each) => equal(doubt.variable.self, each))));
      guesses.push(...rules);
      this.#lemmas = all(this.#lemmas, ...relevance.forced.map((forced) => obeys(...forced)));
      // The loops around the judged one may have to move on to a later iteration.
      const same = search(undefined);
      const next = same.kind === "none" && region.loop!.depth > 1 ? search(region.loop) : same;
      if (next.kind !== "solution") return undefined;
      values = next.values;
    }
  }

  /** That a loop and those inside it, or else all loops, are at the iterations that they have in a point. */
  #sameIterations(point: Valuation, loop: Scope | undefined): Formula {
    const { terms, loop: judged } = this.region;
    const names = new Set(point.given.keys());
    for (let around = judged; around !== undefined; around = around.parent) names.add(around.counter);
    const counters = [...names]
      .map((name) => terms.get(name))
      .filter(({ definition, scope }) => definition.kind === "counter" && isInside(scope, loop));
    return all(...counters.map(({ name }) => equal(Polynomial.variable(name), point.value(name))));
  }
}
