import { entryOf, once, Polynomial } from "@x/base";
import { FALSE, type Formula, intersect, TRUE } from "@x/domain";
import type { FunctionDomains, Target } from "@x/domain/ir";
import type { Effect, Access as MemoryAccess } from "@x/effects";
import { type AliasTag, type Block, type Instruction, type Loop, terminator, type Value } from "@x/ir";
import type { Access, DeclaredSubscript, Update } from "../nest";
import { withParts } from "./common-blocks";
import { boundsOf, coordinatesOf, stridesAbove } from "./coordinates";
import type { ExitTest } from "./exit-test";
import type { FunctionFacts } from "./function-facts";
import { growthFacts } from "./growth";
import { findUpdates } from "./updates";

/** An access, with the IR that it comes from. */
export interface IrAccess extends Access {
  readonly instruction: Instruction;
  /** The pointer that `base` stands for. Undefined for a call that may read any memory. */
  readonly origin: Value | undefined;
  readonly tag: AliasTag | undefined;
  /** What `@x/effects` says of it. */
  readonly effect: MemoryAccess | undefined;
  /** For one that is seen from the table that leads to it: the same access, seen from its own row. */
  readonly direct?: IrAccess;
  /** The loop's only exit test reads these same bytes again after every write of the body. */
  readonly isReadLast: boolean;
}

/** The indices of an address that have a declared length. A length of 0 or 1 is the idiom for an open-ended array. */
function declaredSubscripts(domains: FunctionDomains, pointer: Value, at: Block): DeclaredSubscript[] {
  if (!("op" in pointer) || (pointer.op !== "getelementptr" && pointer.op !== "bitcast")) return [];
  const own = (pointer.op === "getelementptr" ? pointer.steps : []).flatMap((step, index) =>
    step.kind === "index" && (step.length ?? 0n) > 1n
      ? [{ index: domains.values.integer(pointer.operands[index + 1]!, "signed", at), length: step.length! }]
      : [],
  );
  return [...declaredSubscripts(domains, pointer.operands[0], at), ...own];
}

/** Builds the accesses of a loop, or of a whole function. */
export class AccessCollector {
  readonly #tags = new Map<AliasTag | undefined, number>();
  readonly #isDeadAfter = new Map<Value, boolean>();
  readonly #branchFacts = new Map<Block, readonly Formula[]>();

  constructor(
    readonly facts: FunctionFacts,
    readonly domains: FunctionDomains,
    readonly loop: Loop | undefined,
    readonly exitTest?: ExitTest,
  ) {}

  /** In the order in which they run. A pointer that is chosen among several bases gives one access for each. */
  collect(): IrAccess[] {
    const { facts, domains, loop } = this;
    const active: (readonly [Instruction, Effect])[] = [];
    for (const block of facts.blocksOf(loop)) active.push(...facts.effectsIn(block));
    const updates = findUpdates(
      facts,
      active.map((entry) => entry[0]),
    );
    const found: IrAccess[] = [];
    for (let k = 0; k < active.length; k++) {
      const instruction = active[k]![0];
      const { accesses: effects, readsAnything, obstacle } = active[k]![1];
      if (obstacle?.kind === "call" || obstacle?.kind === "instruction") continue;
      for (const effect of effects) {
        for (const target of domains.values.targets(effect.pointer, instruction.block)) {
          const access = this.#access(effect, target, updates.get(instruction));
          if (access.domain.condition !== FALSE) found.push(access);
        }
      }
      if (readsAnything && obstacle === undefined) found.push(this.#anyRead(instruction));
    }
    const fn = facts.prepared.body.function;
    const accesses = fn.module.language.rules.hasDescriptors ? withParts(found, fn) : found;
    // What the exit test reads last, the body may read too.
    const readLast = accesses.filter(({ isReadLast }) => isReadLast);
    if (readLast.length === 0) return accesses;
    return accesses.map((access) => {
      const { kind, base, offset, tag, isReadLast } = access;
      const twin =
        kind === "read" && !isReadLast
          ? readLast.find(
              (other) => other.tag === tag && other.base.equals(base) && other.offset.equals(offset),
            )
          : undefined;
      return twin === undefined ? access : { ...access, isReadLast: true, aliasClass: twin.aliasClass };
    });
  }

  #placed(
    instruction: Instruction,
  ): Pick<IrAccess, "instruction" | "scope" | "domain" | "order" | "isInExitTest" | "hasLooseDomain"> {
    const { facts, domains, loop, exitTest } = this;
    const { block } = instruction;
    const innermost = facts.prepared.loops.loopOf(block);
    let hasLooseDomain = false;
    for (let around = innermost; around !== undefined && around !== loop?.parent; around = around.parent) {
      hasLooseDomain ||= domains.iterations(around).ignored.length > 0;
    }
    return {
      instruction,
      scope: domains.symbols.scopeOf(innermost),
      domain: domains.domainOf(block, loop),
      order: facts.orderOf(instruction),
      isInExitTest: exitTest !== undefined && !facts.prepared.dominators.dominates(exitTest.body, block),
      hasLooseDomain,
    };
  }

  #anyRead(call: Instruction): IrAccess {
    const nothing = {
      origin: undefined,
      tag: undefined,
      effect: undefined,
      bytes: undefined,
      isReadLast: false,
    };
    return {
      ...this.#placed(call),
      ...nothing,
      kind: "read",
      base: this.domains.terms.symbol("memory"),
      offset: Polynomial.of(0n),
      isUncertain: true,
    };
  }

  #access(
    effect: MemoryAccess,
    { when, base, origin, offset }: Target,
    update: Update | undefined,
  ): IrAccess {
    const { facts, domains, loop, exitTest } = this;
    const { instruction, pointer, size, tag } = effect;
    const { block } = instruction;
    // No object spans half the address space, so a size that is really accessed is not negative as a signed integer.
    const { pointerBits } = facts.prepared.body.function.module.target;
    const placed = this.#placed(instruction);
    const objects = facts.effects.objectsOf(origin);
    const isReadLast =
      placed.isInExitTest === true &&
      effect.kind === "read" &&
      loop!.exiting.length === 1 &&
      facts.prepared.dominators.dominates(block, exitTest!.test) &&
      !domains.terms.variesIn(base.plus(offset), domains.symbols.scopeOf(loop!)) &&
      !domains.terms.variesIn(when, domains.symbols.scopeOf(loop!));
    if (!this.#tags.has(tag)) this.#tags.set(tag, this.#tags.size);
    const start = offset.plus(effect.offset);
    const isElement =
      facts.prepared.body.function.module.language.rules.hasDescriptors &&
      (instruction.op === "load" || instruction.op === "store");
    const element = isElement ? coordinatesOf(domains, pointer, block, { origin, offset: start }) : undefined;
    return {
      instruction,
      scope: placed.scope,
      order: placed.order,
      isInExitTest: placed.isInExitTest,
      hasLooseDomain: placed.hasLooseDomain,
      update,
      domain: when === TRUE ? placed.domain : intersect(placed.domain, when),
      kind: effect.kind,
      base,
      offset: start,
      coordinates: element,
      bytes:
        size.kind === "unbounded"
          ? undefined
          : size.kind === "constant"
            ? Polynomial.of(size.bytes)
            : domains.values.integer(
                size.bytes,
                size.isSigned || (effect.certain && size.bytes.type.text === `i${pointerBits}`)
                  ? "signed"
                  : "unsigned",
                block,
              ),
      origin,
      tag,
      effect,
      isReadLast,
      aliasClass: `${this.#tags.get(tag)} ${isReadLast}`,
      isUncertain: !effect.certain,
      isAssumedStable: false,
      isDeadAfter:
        loop !== undefined && entryOf(this.#isDeadAfter, origin, () => facts.isDeadAfter(origin, loop)),
      extent: objects.length === 1 && objects[0]!.value === origin ? objects[0]!.bytes : undefined,
      align:
        instruction.op === "load" || instruction.op === "store" ? BigInt(Math.max(instruction.align, 1)) : 1n,
      keepsItsBounds: isElement,
      subscripts: once(() => declaredSubscripts(domains, pointer, block)),
      facts: once(() => [
        ...(effect.certain && size.kind === "constant" ? domains.definedness(pointer, block) : []),

        ...(element ? boundsOf(element) : []),
        ...(isElement ? stridesAbove(domains, origin) : []),
        ...this.#factsOnTheWayTo(block),
        ...(loop === undefined ? [] : growthFacts(domains, loop, offset, block)),
      ]),
    };
  }

  /** The branches that led to the block in this region were not on poison. */
  #factsOnTheWayTo(block: Block): readonly Formula[] {
    let known = this.#branchFacts.get(block);
    if (known === undefined) {
      const { dominators, loops } = this.facts.prepared;
      const found: Formula[] = [];
      for (
        let above = dominators.parent(block);
        above !== undefined && this.loop?.contains(above) !== false && found.length < 24;
        above = dominators.parent(above)
      ) {
        const { op, operands } = terminator(above);
        const isCurrent = loops.loopOf(above)?.contains(block) ?? true;
        if (isCurrent && (op === "br" || op === "switch") && operands[0] !== undefined)
          found.push(...this.domains.definedness(operands[0], above));
      }
      known = found;
      this.#branchFacts.set(block, known);
    }
    return known;
  }
}
