import { Polynomial } from "@x/base";
import type { LoopModel } from "@x/dependence/ir";
import {
  all,
  any,
  atomsOf,
  between,
  conjuncts,
  FALSE,
  type Formula,
  inIteration,
  isAtom,
  mapForms,
  type Notation,
  not,
  printCondition,
  printExactInteger,
  type Rewrite,
  TRUE,
  type Variable,
} from "@x/domain";
import { LoadGuards } from "./load-guards";
import type { Names } from "./names";

/** Whether two bounds differ only in a constant, and the first is the tighter. */
function isStricter(a: Formula, b: Formula): boolean {
  return a.kind === "nonnegative" && b.kind === "nonnegative" && (b.form.minus(a.form).constant ?? 0n) > 0n;
}

/** Writes conditions as C that is safe to evaluate just before a loop. */
export class CheckWriter {
  readonly #loads: LoadGuards;
  readonly #statable = new Map<string, boolean>();
  readonly #texts = new Map<Formula, string | undefined>();

  constructor(
    readonly model: LoopModel,
    readonly names: Names,
  ) {
    this.#loads = new LoadGuards(model, names);
  }

  readonly canState = (subject: Formula | Polynomial): boolean => {
    if (!(subject instanceof Polynomial)) return this.write(subject) !== undefined;
    const key = `${subject}`;
    let isStatable = this.#statable.get(key);
    if (isStatable === undefined) {
      isStatable =
        this.names.print(subject) !== undefined &&
        this.#loads.guardFor(this.names.rewrite(subject)) !== undefined;
      this.#statable.set(key, isStatable);
    }
    return isStatable;
  };

  /** The result implies the condition, unless the loop doesn't run. */
  write(condition: Formula): string | undefined {
    if (!this.#texts.has(condition)) this.#texts.set(condition, this.#write(condition));
    return this.#texts.get(condition);
  }

  /** A value as C that does not overflow, and that loads only what the loop is sure to load and to leave alone. */
  writeInteger(value: Polynomial): string | undefined {
    const named = this.names.rewrite(value);
    const { terms, accesses } = this.model.region;
    const mayBeOverwritten =
      accesses.some(({ isAssumedStable }) => isAssumedStable) &&
      terms.support([value]).some(({ definition }) => definition.kind === "apply");
    return !mayBeOverwritten && this.#loads.guardFor(named) === TRUE
      ? printExactInteger(terms, named, this.names.notation)
      : undefined;
  }

  #write(condition: Formula): string | undefined {
    const { prover } = this.model.region;
    const { body } = this.model.nest;
    const needed = conjuncts(condition).filter(
      (part, _, parts) => !parts.some((other) => isStricter(other, part)),
    );
    const check = mapForms(all(...needed), prover.truncator(body.condition));
    const guard = this.#loads.guardFor(this.#named(check));
    if (guard === undefined || this.#emptiesVector(this.#named(check))) return undefined;
    if (guard === TRUE) return this.#print(this.#named(check));
    const start = this.#loads.atStart(body.condition);
    const runs = this.#loads.guardFor(start) === TRUE ? start : TRUE;
    const loads = all(...conjuncts(guard).filter((part) => !prover.proves(part, runs)));
    const guarded = loads === TRUE ? check : this.#underGuard(check, loads, runs);
    return this.#print(this.#named(any(not(runs), guarded)));
  }

  /** A check may seem to let the loop run only because a vector's end could lie before its start. Its size cannot. */
  #emptiesVector(named: Formula): boolean {
    const { terms, prover } = this.model.region;
    if (!terms.support([named]).some((variable) => this.names.rootOf(variable)?.isSize)) return false;
    const { loop, body } = this.model.nest;
    return prover.excludes(named, this.#named(mapForms(body.condition, inIteration(terms, loop, 1n))));
  }

  #named(formula: Formula): Formula {
    return mapForms(formula, this.names.rewrite);
  }

  /** A check that makes its loads only if `loads` holds, and otherwise does without them, as for a null pointer. */
  #underGuard(check: Formula, loads: Formula, runs: Formula): Formula {
    const { prover } = this.model.region;
    const given = (known: Formula): Formula => mapForms(check, prover.simplifier(all(runs, known)));
    const withoutLoads = (formula: Formula): Formula => {
      if (this.#loads.guardFor(this.#named(formula)) === TRUE) return formula;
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

  /** Where no type holds a product of wide variables, the check first bounds them. */
  #print(condition: Formula): string | undefined {
    const { terms } = this.model.region;
    const { notation } = this.names;
    const text = printCondition(terms, condition, notation);
    if (text !== undefined) return text;
    const limit = 1n << (notation.wideTypes.length > 1 ? 40n : 28n);
    const isWide = (variable: Variable): boolean =>
      (notation.spell(variable)?.range?.max ?? 0n) > limit &&
      this.names.rootOf(variable)?.type?.kind === "integer";
    const wide = terms
      .support([condition], (variable) => notation.spell(variable) === undefined)
      .filter(isWide);
    const cast = `(${notation.wideTypes[0]!.name})`;
    const narrowed: Notation = {
      ...notation,
      spell: (variable) =>
        wide.includes(variable)
          ? { text: cast + notation.spell(variable)!.text, range: { min: -limit, max: limit } }
          : notation.spell(variable),
    };
    const bounded = all(
      ...wide.map(({ name, range }) =>
        between(range.min! < 0n ? -limit : Polynomial.variable(name), Polynomial.variable(name), limit),
      ),
    );
    const parts = [printCondition(terms, bounded, notation), printCondition(terms, condition, narrowed)];
    return wide.length === 0 || parts.includes(undefined) ? undefined : `${parts[0]} && (${parts[1]})`;
  }
}
