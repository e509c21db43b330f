import { Polynomial } from "@x/base";
import { type IrAccess, type LoopModel, mayWrite } from "@x/dependence/ir";
import {
  all,
  any,
  between,
  conjuncts,
  type Formula,
  isInside,
  mapForms,
  type Notation,
  not,
  printCondition,
  printExactInteger,
  TRUE,
  type Variable,
} from "@x/domain";
import { isInStatement } from "@x/ir";
import type { Names } from "./names";

/** Whether two bounds differ only in a constant, and the first is the tighter. */
function isStricter(a: Formula, b: Formula): boolean {
  return a.kind === "nonnegative" && b.kind === "nonnegative" && (b.form.minus(a.form).constant ?? 0n) > 0n;
}

/** Writes conditions as C that is safe to evaluate just before a loop. */
export class CheckWriter {
  readonly #guards = new Map<Variable, Formula | undefined>();
  readonly #texts = new Map<Formula, string | undefined>();

  constructor(
    readonly model: LoopModel,
    readonly names: Names,
  ) {}

  readonly canState = (subject: Formula | Polynomial): boolean => {
    if (!(subject instanceof Polynomial)) return this.write(subject) !== undefined;
    return (
      this.names.print(subject) !== undefined && this.#guardFor(this.names.rewrite(subject)) !== undefined
    );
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
    return !mayBeOverwritten && this.#guardFor(named) === TRUE
      ? printExactInteger(terms, named, this.names.notation)
      : undefined;
  }

  #write(condition: Formula): string | undefined {
    const { names, model } = this;
    const truncate = model.region.prover.truncator(model.nest.body.condition);
    const needed = conjuncts(condition).filter(
      (part, _, parts) => !parts.some((other) => isStricter(other, part)),
    );
    const named = mapForms(all(...needed), (form) => names.rewrite(truncate(form)));
    const guard = this.#guardFor(named);
    if (guard === undefined) return undefined;
    if (guard === TRUE) return this.#print(named);
    const runs = this.#atStart(model.nest.body.condition);
    const isIdle = model.region.prover.proves(guard, runs) && this.#guardFor(runs) === TRUE;
    const rewrite = (formula: Formula): Formula => mapForms(formula, names.rewrite);
    return this.#print(isIdle ? any(not(rewrite(runs)), named) : all(rewrite(guard), named));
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

  #atStart(condition: Formula): Formula {
    const { terms, loop } = this.model.nest;
    return mapForms(
      condition,
      terms.rewriter(({ definition, scope }) =>
        definition.kind === "counter" && isInside(scope, loop) ? 0n : undefined,
      ),
    );
  }

  /** A condition under which the program itself makes every load that the subject needs. */
  #guardFor(subject: Formula | Polynomial): Formula | undefined {
    const { terms, domains } = this.model.region;
    const loads = terms
      .support([subject])
      .filter((variable) => domains.symbols.originOf(variable)?.kind === "content");
    const guards = loads.reverse().map((variable) => {
      if (!this.#guards.has(variable)) {
        this.#guards.set(variable, undefined);
        this.#guards.set(variable, this.#guardForLoad(variable));
      }
      return this.#guards.get(variable);
    });
    return guards.includes(undefined) ? undefined : all(...(guards as Formula[]));
  }

  /** Whether the first clause of the `for` writes memory, which a check before the statement would not see. */
  #isWrittenByClause(): boolean {
    const { facts, irLoop } = this.model.region;
    const blocks = new Set(irLoop!.header.predecessors.filter((block) => !irLoop!.contains(block)));
    for (const block of blocks) {
      const own = facts.effectsIn(block).filter(([{ position }]) => isInStatement(position, irLoop!));
      if (own.some(([, effect]) => mayWrite(effect))) return true;
      const startsEarlier = block.instructions.some(
        ({ position }) => position?.line && !isInStatement(position, irLoop!),
      );
      for (const from of startsEarlier || irLoop!.position === undefined ? [] : block.predecessors)
        if (!irLoop!.contains(from)) blocks.add(from);
    }
    return false;
  }

  #guardForLoad(variable: Variable): Formula | undefined {
    if (this.#isWrittenByClause()) return undefined;
    const { region, nest } = this.model;
    const { definition } = variable;
    const origin = region.domains.symbols.originOf(variable);
    if (definition.kind !== "apply" || origin?.kind !== "content" || origin.value.kind !== "instruction")
      return undefined;
    const [base, offset] = definition.operands as [Polynomial, Polynomial];
    const root = base.degree === 1 ? this.names.rootOf(region.terms.get(base.variables()[0]!)) : undefined;
    const pointer = root?.type?.kind === "pointer" ? root.type : undefined;
    const isMember =
      offset.degree === 0 &&
      pointer?.pointee.kind === "struct" &&
      offset.constantTerm >= 0n &&
      offset.constantTerm < (pointer.pointee.bytes ?? 0);
    const isThere =
      offset.degree === 0 &&
      (root?.isObject === true || (isMember && (pointer.reference || root?.text === "this")));
    const wasLoaded =
      region.domains.symbols.isFirstApplication(variable) &&
      region.facts.prepared.dominators.dominates(origin.value.block, region.irLoop!.header);
    if (isThere || wasLoaded) return TRUE;
    // One member shows that the whole struct is there.
    const shows = (access: IrAccess): boolean =>
      !access.isUncertain &&
      access.base.equals(base) &&
      (access.offset.equals(offset) ||
        (isMember && access.offset.degree === 0 && access.offset.constantTerm < pointer.pointee.bytes!));
    for (const { domain } of region.accesses.filter(shows)) {
      const first = this.#atStart(domain.condition);
      const isUsable =
        !region.terms.variesIn(first, nest.loop) &&
        first.kind !== "any" &&
        printCondition(region.terms, mapForms(first, this.names.rewrite), this.names.notation) !== undefined;
      const before = isUsable ? this.#guardFor(first) : undefined;
      if (before !== undefined) return all(before, first);
    }
    return undefined;
  }
}
