import { Polynomial } from "@x/base";
import {
  type Block,
  type InstructionOf,
  intrinsicName,
  type Load,
  type Loop,
  type Prepared,
  type Value,
} from "@x/ir";
import { type Domain, type Iterations, intersect, iterationsOf, where } from "../domain";
import { all, any, atLeast, conjuncts, type Formula, less } from "../formula";
import { beforeRepeating } from "../period";
import type { Terms } from "../terms";
import { isInside, type Scope } from "../variable";
import { definedness } from "./definedness";
import { FunctionStructure } from "./function-structure";
import { Symbols } from "./symbols";
import { type MemoryModel, Values } from "./values";

/**
 * The iterations in which each block of a function runs, built on demand. A domain is exact in terms of its
 * variables, except where {@link FunctionDomains.iterations} lists something as `ignored`; loops and calls on the way are taken to end.
 */
export class FunctionDomains {
  readonly terms: Terms;
  readonly symbols: Symbols;
  readonly values: Values;
  readonly #continues = new Map<Loop, Formula>();
  readonly #iterations = new Map<Loop, Iterations>();
  readonly #domains = new Map<number, Domain>();
  readonly #entries = new Map<Loop, Domain>();

  constructor(
    readonly prepared: Prepared,
    memory: MemoryModel = {},
    structure: FunctionStructure = new FunctionStructure(prepared),
  ) {
    this.symbols = new Symbols(structure);
    this.terms = this.symbols.terms;
    this.values = new Values(this.symbols, memory);
  }

  /** When an iteration goes on to the next. */
  continues(loop: Loop): Formula {
    const formula =
      this.#continues.get(loop) ??
      any(...loop.latches.map((latch) => this.values.paths.reachEdge(latch, loop.header, loop)));
    this.#continues.set(loop, formula);
    return formula;
  }

  /** The iterations in which the header runs, given that the loop is entered. */
  iterations(loop: Loop): Iterations {
    const iterations = this.#iterations.get(loop) ?? this.#findIterations(loop);
    this.#iterations.set(loop, iterations);
    return iterations;
  }

  /** Where the block runs, given that the loop `root` around it is entered, or without one that the function is. */
  domainOf(block: Block, root: Loop | undefined): Domain {
    const key = (root?.depth ?? 0) * this.prepared.body.blocks.length + block.id;
    const domain = this.#domains.get(key) ?? this.#nested(block, this.prepared.loops.loopOf(block), root);
    this.#domains.set(key, domain);
    return domain;
  }

  /** Where the loop is entered, over the counters of the loops around it. */
  entryOf(loop: Loop): Domain {
    const domain = this.#entries.get(loop) ?? this.#nested(loop.header, loop.parent, undefined);
    this.#entries.set(loop, domain);
    return domain;
  }

  /** What holds of an executed address or branch condition, because poison there is undefined behaviour. */
  definedness(value: Value, at: Block): Formula[] {
    return definedness(this.values, value, at);
  }

  #nested(block: Block, innermost: Loop | undefined, root: Loop | undefined): Domain {
    const parts: (Domain | Formula)[] = this.#assumptions(block, root, innermost);
    for (let loop = innermost; ; loop = loop.parent) {
      const reach = this.values.paths.reach(block, loop);
      parts.push(reach);
      if (loop === undefined) break;
      const iterations = this.iterations(loop);
      const isImplied =
        iterations.isMonotonic &&
        conjuncts(this.continues(loop)).every((part) => conjuncts(reach).includes(part));
      if (!isImplied) parts.push(iterations);
      if (loop === root) break;
    }
    return intersect(...parts.reverse());
  }

  /** What `llvm.assume` has promised on the way to the block, inside `root`. */
  #assumptions(block: Block, root: Loop | undefined, innermost: Loop | undefined): Formula[] {
    const { body, dominators, loops } = this.prepared;
    const promises: Formula[] = [];
    if (body.function.module.symbol("llvm.assume") === undefined) return promises;
    for (
      let above: Block | undefined = block;
      above !== undefined && root?.contains(above) !== false;
      above = dominators.parent(above)
    ) {
      const around = loops.loopOf(above);
      if (around !== undefined && (innermost === undefined || !around.containsLoop(innermost))) continue;
      for (const instruction of above.instructions) {
        const name = intrinsicName(instruction);
        if (name === "assume") promises.push(this.values.conditions.of(instruction.operands[1]!, above));
        // The domain must hold at each access of the block, whatever a later promise says of what that reads or writes.
        const isAccess =
          instruction.op === "call"
            ? !/^(assume$|dbg\.|lifetime\.)/.test(name ?? "")
            : ["load", "store", "invoke", "opaque"].includes(instruction.op);
        if (above === block && isAccess) break;
      }
    }
    return promises;
  }

  /** Stable loads see one run of the memory model's loop. Earlier iterations of a loop around it may have seen otherwise. */
  #isOnlyOfThisRun(condition: Formula, loop: Loop): boolean {
    const { memory } = this.values;
    if (memory.loop === undefined || memory.loop.containsLoop(loop)) return false;
    return this.terms.support([condition]).some((variable) => {
      const origin = this.symbols.originOf(variable);
      return (
        origin?.kind === "content" &&
        memory.staysThrough?.(origin.value as InstructionOf<Load>, loop) !== true
      );
    });
  }

  /** Whether the test looks at a pointer, a load or a call's result that each iteration makes anew. No count follows from it. */
  #testsData(test: Formula, scope: Scope): boolean {
    return this.terms.support([test]).some((variable) => {
      if (variable.definition.kind !== "symbol" || !isInside(variable.scope, scope)) return false;
      const origin = this.symbols.originOf(variable);
      if (origin?.kind !== "value" || origin.value.kind !== "instruction") return false;
      return origin.value.op === "load" || origin.value.op === "call" || origin.value.type.kind === "pointer";
    });
  }

  #findIterations(loop: Loop): Iterations {
    const scope = this.symbols.scopeOf(loop);
    const continues = this.continues(loop);
    const dated = conjuncts(continues).filter((part) => this.#isOnlyOfThisRun(part, loop));
    if (dated.length > 0) {
      const rest = iterationsOf(
        this.terms,
        scope,
        all(...conjuncts(continues).filter((part) => !dated.includes(part))),
      );
      return {
        condition: rest.condition,
        prefixes: rest.prefixes,
        ignored: [...rest.ignored, ...dated],
        isMonotonic: false,
      };
    }
    const direct = iterationsOf(this.terms, scope, continues);
    if (direct.isMonotonic) return direct;
    const { memory } = this.values;
    const mustEnd =
      loop.mustProgress && direct.ignored.length === 0 && !this.symbols.structure.joins.mayFail(loop);
    const line = continues.kind === "nonnegative" ? continues.form.linearIn(scope.counter) : undefined;
    if (mustEnd && line !== undefined && direct.prefixes.length === 0) {
      // A loop that must end, and that passes its only test once, moves towards its bound.
      const approaches = any(less(line.slope, 0n), less(line.rest, 0n));
      if (memory.presumes?.(loop, () => approaches)) return narrowed(direct, approaches);
    }
    // Exits by `!=` and counters that wrap are scalar evolution's to count: it knows which loops must end.
    const isOpen = (test: Formula): boolean =>
      (test.kind === "nonzero" || direct.prefixes.length > 0) && !this.#testsData(test, scope);
    if (!conjuncts(continues).some(isOpen)) return direct;
    const counter = Polynomial.variable(scope.counter);
    const exact = this.values.backedges(loop, "exact");
    if (exact !== undefined) return { ...where(atLeast(exact, counter)), ignored: [], isMonotonic: false };
    const limit = this.values.backedges(loop, "symbolicMax");
    if (limit !== undefined) return narrowed(direct, atLeast(limit, counter));
    // It also ends before its tests start to repeat.
    const novel =
      mustEnd && memory.isClosed?.(loop) ? beforeRepeating(this.terms, scope, continues) : undefined;
    return novel === undefined ? direct : narrowed(direct, novel);
  }
}

function narrowed(iterations: Iterations, further: Domain | Formula): Iterations {
  const { condition, prefixes } = intersect(iterations, further);
  return { condition, prefixes, ignored: iterations.ignored, isMonotonic: iterations.isMonotonic };
}
