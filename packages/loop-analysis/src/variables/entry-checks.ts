import { Polynomial } from "@x/base";
import type { LoopModel } from "@x/dependence/ir";
import {
  all,
  any,
  atomsOf,
  conjuncts,
  FALSE,
  type Formula,
  inIteration,
  isAtom,
  isComputable,
  mapForms,
  not,
  type Rewrite,
  TRUE,
  type Variable,
} from "@x/domain";
import { LoadGuards } from "./load-guards";
import type { SourceValues } from "./source-values";

/** Whether two bounds differ only in a constant, and the first is the tighter. */
function isStricter(a: Formula, b: Formula): boolean {
  return a.kind === "nonnegative" && b.kind === "nonnegative" && (b.form.minus(a.form).constant ?? 0n) > 0n;
}

/** A condition in terms of the source's variables that is safe to evaluate just before a loop. */
export interface EntryCondition {
  /** It makes a load only where its earlier parts show that the program makes that load too. */
  readonly formula: Formula;
  /** Where no type holds a product of wide variables, these must first be tested to lie within ± `limit`. */
  readonly narrowed?: { readonly variables: readonly Variable[]; readonly limit: bigint };
}

/** Decides what can be evaluated just before a loop, and guards the loads that this needs. */
export class EntryChecks {
  readonly loads: LoadGuards;
  readonly #statable = new Map<string, boolean>();
  readonly #conditions = new Map<Formula, EntryCondition | undefined>();

  constructor(
    readonly model: LoopModel,
    readonly values: SourceValues,
  ) {
    this.loads = new LoadGuards(model, values);
  }

  readonly canState = (subject: Formula | Polynomial): boolean => {
    if (!(subject instanceof Polynomial)) return this.guarded(subject) !== undefined;
    const key = `${subject}`;
    let isStatable = this.#statable.get(key);
    if (isStatable === undefined) {
      isStatable =
        this.values.gives(subject) && this.loads.guardFor(this.values.rewrite(subject)) !== undefined;
      this.#statable.set(key, isStatable);
    }
    return isStatable;
  };

  /** The result implies the condition, unless the loop doesn't run. */
  guarded(condition: Formula): EntryCondition | undefined {
    if (!this.#conditions.has(condition)) this.#conditions.set(condition, this.#guard(condition));
    return this.#conditions.get(condition);
  }

  /** Whether a value needs only loads that the loop is sure to make, and to leave alone. */
  isFixedOnEntry(value: Polynomial): boolean {
    const { terms, accesses } = this.model.region;
    const mayBeOverwritten =
      accesses.some(({ isAssumedStable }) => isAssumedStable) &&
      terms.support([value]).some(({ definition }) => definition.kind === "apply");
    return !mayBeOverwritten && this.loads.guardFor(this.values.rewrite(value)) === TRUE;
  }

  #guard(condition: Formula): EntryCondition | undefined {
    const { prover } = this.model.region;
    const { body } = this.model.nest;
    const needed = conjuncts(condition).filter(
      (part, _, parts) => !parts.some((other) => isStricter(other, part)),
    );
    const check = mapForms(all(...needed), prover.truncator(body.condition));
    const guard = this.loads.guardFor(this.#rewritten(check));
    if (guard === undefined || this.#emptiesVector(this.#rewritten(check))) return undefined;
    if (guard === TRUE) return this.#withoutOverflow(this.#rewritten(check));
    if (!this.values.language.checks.shortCircuits) return undefined;
    const start = this.loads.atStart(body.condition);
    const runs = this.loads.guardFor(start) === TRUE ? start : TRUE;
    const loads = all(...conjuncts(guard).filter((part) => !prover.proves(part, runs)));
    const guarded = loads === TRUE ? check : this.#underGuard(check, loads, runs);
    return this.#withoutOverflow(this.#rewritten(any(not(runs), guarded)));
  }

  /** A check may seem to let the loop run only because a vector's end could lie before its start. Its size cannot. */
  #emptiesVector(named: Formula): boolean {
    const { terms, prover } = this.model.region;
    if (!terms.support([named]).some((variable) => this.values.holderOf(variable)?.kind === "size"))
      return false;
    const { loop, body } = this.model.nest;
    return prover.excludes(named, this.#rewritten(mapForms(body.condition, inIteration(terms, loop, 1n))));
  }

  #rewritten(formula: Formula): Formula {
    return mapForms(formula, this.values.rewrite);
  }

  /** A check that makes its loads only if `loads` holds, and otherwise does without them, as for a null pointer. */
  #underGuard(check: Formula, loads: Formula, runs: Formula): Formula {
    const { prover } = this.model.region;
    const given = (known: Formula): Formula => mapForms(check, prover.simplifier(all(runs, known)));
    const withoutLoads = (formula: Formula): Formula => {
      if (this.loads.guardFor(this.#rewritten(formula)) === TRUE) return formula;
      return isAtom(formula)
        ? FALSE
        : (formula.kind === "all" ? all : any)(...formula.parts.map(withoutLoads));
    };
    const rest = conjuncts(given(not(loads))).filter((part) => !this.#separatesUnused(part, not(loads)));
    const otherwise = withoutLoads(mapForms(all(...rest), this.#zeroingUnused(all(runs, not(loads)))));
    return otherwise === TRUE
      ? any(not(loads), given(loads))
      : any(all(loads, given(loads)), all(not(loads), otherwise));
  }

  /** A check holds for whatever value is given to an integer that the loop has no use for in this case. */
  #zeroingUnused(when: Formula): Rewrite {
    const { terms, prover, accesses, domains, entry } = this.model.region;
    const simplify = prover.simplifier(when);
    const live = accesses.filter(({ domain }) => !prover.excludes(domain, when));
    const used = terms.support([
      entry.condition,
      ...live.flatMap(({ base, offset, bytes = offset, domain }) => [
        ...[base, offset, bytes].map(simplify),
        mapForms(domain.condition, simplify),
      ]),
    ]);
    return terms.rewriter((variable) => {
      const isLoaded = domains.symbols.originOf(variable)?.kind === "content";
      return isLoaded && !domains.symbols.isPointer(variable) && !used.includes(variable) ? 0n : undefined;
    });
  }

  /** Whether a clause only keeps two pointers apart, one of which the loop doesn't use in this case. */
  #separatesUnused(clause: Formula, when: Formula): boolean {
    const { prover, accesses } = this.model.region;
    const isInEveryAtom = (base: Polynomial): boolean =>
      atomsOf(clause).every(({ form }) => form.variables().includes(`${base}`));
    const bases = new Map(accesses.map(({ base }) => [`${base}`, base]));
    const separated = [...bases.values()].filter(isInEveryAtom);
    const isUnused = (pointer: Polynomial): boolean =>
      accesses.every(({ base, domain }) => !base.equals(pointer) || prover.excludes(domain, when));
    return separated.length === 2 && separated.some(isUnused);
  }

  #withoutOverflow(formula: Formula): EntryCondition | undefined {
    const { values } = this;
    const { terms } = this.model.region;
    if (values.isComputable(formula)) return { formula };
    const limit = 1n << (values.widths.length > 1 ? 40n : 28n);
    const isWide = (variable: Variable): boolean =>
      (values.rangeOf(variable)?.max ?? 0n) > limit && values.holderOf(variable)?.type?.kind === "integer";
    const variables = terms.support([formula], (each) => values.rangeOf(each) === undefined).filter(isWide);
    const fits = isComputable(terms, formula, {
      widths: values.widths,
      rangeOf: (each) => (variables.includes(each) ? { min: -limit, max: limit } : values.rangeOf(each)),
    });
    return fits ? { formula, narrowed: { variables, limit } } : undefined;
  }
}
