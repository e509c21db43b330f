import type { Polynomial } from "@x/base";
import { type IrAccess, type LoopModel, mayWrite } from "@x/dependence/ir";
import { all, type Formula, isInside, mapForms, TRUE, type Variable } from "@x/domain";
import { isInStatement } from "@x/ir";
import { isThis } from "./holder";
import type { SourceValues } from "./source-values";

/** Decides when code just before a loop may load a value: only if the program is sure to load it too. */
export class LoadGuards {
  readonly #guards = new Map<Variable, Formula | undefined>();

  constructor(
    readonly model: LoopModel,
    readonly values: SourceValues,
  ) {}

  /** A condition as it is in the first iteration. */
  atStart(condition: Formula): Formula {
    const { terms, loop } = this.model.nest;
    return mapForms(
      condition,
      terms.rewriter(({ definition, scope }) =>
        definition.kind === "counter" && isInside(scope, loop) ? 0n : undefined,
      ),
    );
  }

  /** A condition under which the program itself makes every load that the subject needs. */
  guardFor(subject: Formula | Polynomial): Formula | undefined {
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
    const root = base.degree === 1 ? this.values.holderOf(region.terms.get(base.variables()[0]!)) : undefined;
    const pointer = root?.type?.kind === "pointer" ? root.type : undefined;
    const isMember =
      offset.degree === 0 &&
      pointer?.pointee.kind === "struct" &&
      offset.constantTerm >= 0n &&
      offset.constantTerm < (pointer.pointee.bytes ?? 0);
    const start =
      base.degree === 1 ? region.domains.symbols.originOf(region.terms.get(base.variables()[0]!)) : undefined;
    const mayBeAbsent =
      start?.kind === "value" && start.value.kind === "argument" && start.value.attributes.mayBeAbsent;
    // Fortran's pointers are used as references are, but may be null.
    const isReference = pointer?.reference && this.values.language.checks.hasAddresses;
    const isThere =
      offset.degree === 0 &&
      !mayBeAbsent &&
      (root?.isObject === true || (isMember && (isReference || isThis(root!))));
    const wasLoaded =
      region.domains.symbols.isFirstApplication(variable) &&
      region.facts.effects.effectOf(origin.value).accesses.every(({ certain }) => certain) &&
      region.facts.prepared.dominators.dominates(origin.value.block, region.irLoop!.header);
    if (isThere || wasLoaded) return TRUE;
    // One member shows that the whole struct is there.
    const shows = (access: IrAccess): boolean =>
      !access.isUncertain &&
      access.base.equals(base) &&
      (access.offset.equals(offset) ||
        (isMember && access.offset.degree === 0 && access.offset.constantTerm < pointer.pointee.bytes!));
    for (const { domain } of region.accesses.filter(shows)) {
      const first = this.atStart(domain.condition);
      const isUsable =
        !region.terms.variesIn(first, nest.loop) &&
        first.kind !== "any" &&
        this.values.isComputable(mapForms(first, this.values.rewrite));
      const before = isUsable ? this.guardFor(first) : undefined;
      if (before !== undefined) return all(before, first);
    }
    return undefined;
  }
}
