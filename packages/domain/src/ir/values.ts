import { entryOf, Polynomial } from "@x/base";
import type { Block, Instruction, InstructionOf, Load, Loop, Phi, Select, Value } from "@x/ir";
import { type Expr, reading, type Signedness } from "@x/scev";
import { ScalarEvolution } from "@x/scev/ir";
import { inIteration, isErratic } from "../domain";
import { all, type Formula, mapForms, TRUE } from "../formula";
import { Translator } from "../recurrences";
import type { Terms } from "../terms";
import { Conditions } from "./conditions";
import { integerOperation, operatorName } from "./operations";
import { Paths } from "./paths";
import type { Symbols } from "./symbols";

/** What the caller knows about memory and calls. By default, every load and call is opaque. */
export interface MemoryModel {
  /** The loop during one run of which the stable loads see that state. */
  readonly loop?: Loop;
  /** True for loads that all see one state of memory, so that equal addresses give equal values. */
  isStable?(load: InstructionOf<Load>): boolean;
  /** Whether a stable load reads the same in all iterations of a loop around that one. */
  staysThrough?(load: InstructionOf<Load>, outer: Loop): boolean;
  /** One that takes no load for invariant, to share its work. Without it, stable loads can be an induction's step. */
  readonly evolution?: ScalarEvolution;
  /** Whether a call's result is a function of its arguments. */
  isPure?(call: Instruction): boolean;
  /** A pointer to take as the base of an address in that loop, in place of what it was computed from. */
  baseOf?(address: Value): Value | undefined;
  /**
   * Whether a loop does nothing that can be seen from outside, and can end only as these values say. Only then may
   * a fact follow from "otherwise it would overflow, or never end".
   */
  isClosed?(loop: Loop): boolean;
  /** Whether the loop may be taken to satisfy, on entry, a condition without which it would overflow or never end. */
  presumes?(loop: Loop, condition: () => Formula): boolean;
}

/** One of the places that a pointer can point to. */
export interface Target {
  /** The targets of one pointer exclude each other. */
  readonly when: Formula;
  /** A variable, or 0 for null. */
  readonly base: Polynomial;
  /** The IR pointer that `base` stands for. */
  readonly origin: Value;
  readonly offset: Polynomial;
}

/** Operations nested deeper than this, and pointers with more targets, are opaque. */
const MAX_DEPTH = 24;
const MAX_TARGETS = 6;

/**
 * IR values as polynomials. Scalar evolution finds the recurrences; what it leaves unknown (signed division, masks,
 * choices, loads) is defined here. Each answer is true whenever the value is not poison, and so of every
 * address that is accessed and every condition that is branched on.
 */
export class Values {
  readonly terms: Terms;
  readonly evolution: ScalarEvolution;
  readonly conditions: Conditions;
  readonly paths: Paths;
  /** What a use sees depends only on the loop that it is in. */
  readonly #translators = new Map<Loop | undefined, Translator>();
  readonly #leaves = { signed: new Map<Value, Polynomial>(), unsigned: new Map<Value, Polynomial>() };
  readonly #targets = new Map<Block, Map<Value, readonly Target[]>>();
  readonly #choices = new Map<Value, readonly Target[] | undefined>();
  readonly #opaque = new Map<Value, Polynomial>();
  readonly #exitValues = new Map<Loop | undefined, Map<Value, Polynomial>>();
  #depth = 0;

  constructor(
    readonly symbols: Symbols,
    readonly memory: MemoryModel,
  ) {
    this.terms = symbols.terms;
    this.evolution =
      memory.evolution ??
      new ScalarEvolution(symbols.prepared, {
        mayEndOtherwise: (loop) => memory.isClosed?.(loop) === false,
        isInvariantLoad: (load, loop) =>
          load.op === "load" &&
          memory.loop?.containsLoop(loop) === true &&
          hasFixedAddress(load) &&
          (memory.isStable?.(load) ?? false),
      });
    this.conditions = new Conditions(this);
    this.paths = new Paths(
      symbols,
      (from, to) => this.conditions.ofEdge(from, to),
      (loop, formula) => this.#inLastIteration(loop, formula),
    );
  }

  /** An integer, as a use in block `at` sees it. */
  integer(value: Value, signedness: Signedness, at: Block): Polynomial {
    if (value.kind === "int") return Polynomial.of(reading(value.value, value.type.bits, signedness));
    const expr = this.evolution.integerOf(value, signedness, at);
    return expr === undefined
      ? this.#seenFrom(at, value, this.#opaqueValue(value))
      : this.translate(expr, at);
  }

  /** An expression of the unbounded width. */
  translate(expr: Expr, at: Block): Polynomial {
    if (expr.kind === "constant") return Polynomial.of(expr.value);
    return entryOf(this.#translators, this.#loopAt(at), () => this.#translatorAt(at)).read(expr, "signed");
  }

  #translatorAt(at: Block): Translator {
    const { terms, symbols, evolution } = this;
    return new Translator(terms, {
      counter: (loop) => terms.get(symbols.scopeOf(evolution.irLoopOf(loop)).counter).self,
      unknown: (unknown, signedness) => this.#leaf(evolution.valueOf(unknown), signedness, at),
    });
  }

  /** Where a pointer points, with a `select` or phi of pointers split into its cases. */
  targets(pointer: Value, at: Block): readonly Target[] {
    const cache = entryOf(this.#targets, at, newMap);
    const targets = cache.get(pointer) ?? this.#findTargets(pointer, at);
    cache.set(pointer, targets);
    return targets;
  }

  #findTargets(pointer: Value, at: Block): readonly Target[] {
    const { base, offset: bytes, exact } = this.evolution.addressOf(pointer, at);
    const offset = this.translate(bytes, at);
    const own = exact && this.memory.loop?.contains(at) ? this.memory.baseOf?.(pointer) : undefined;
    const part = own && this.evolution.addressOf(own, at);
    if (own !== undefined && part?.base === base && part.exact) {
      const address = this.#seenFrom(at, own, this.#opaqueValue(own));
      return [
        { when: TRUE, base: address, origin: own, offset: offset.minus(this.translate(part.offset, at)) },
      ];
    }
    const start = this.#cases(this.evolution.valueOf(base), at);
    if (exact && offset.isZero) return start;
    const width = pointer.type.kind === "pointer" ? pointer.type.indexBits : 64;
    return start.map((target) => {
      const total = target.offset.plus(offset);
      const { when, base, origin } = target;
      return { when, base, origin, offset: exact ? total : this.terms.wrap(total, width, "signed") };
    });
  }

  /** Any value. A pointer is its address, and a floating-point number an integer that only names it. */
  anyValue(value: Value, at: Block): Polynomial {
    if (value.type.kind === "int")
      return this.integer(value, value.type.bits === 1 ? "unsigned" : "signed", at);
    if (value.type.kind === "pointer") return this.#address(this.targets(value, at));
    return this.#seenFrom(at, value, this.#opaqueValue(value));
  }

  /** The number of back edges that one run of a loop takes: exactly, or at most. */
  backedges(loop: Loop, precision: "exact" | "symbolicMax"): Polynomial | undefined {
    const count = this.evolution.backedgeCount(loop)[precision];
    return count && this.translate(count.integer, loop.header);
  }

  #inLastIteration(loop: Loop, formula: Formula): Formula | undefined {
    const scope = this.symbols.scopeOf(loop);
    const last = isErratic(this.terms, formula, scope) ? undefined : this.backedges(loop, "exact");
    return last && !this.terms.variesIn(last, scope)
      ? mapForms(formula, inIteration(this.terms, scope, last))
      : undefined;
  }

  #loopAt(block: Block): Loop | undefined {
    return this.symbols.prepared.loops.loopOf(block);
  }

  #whole(origin: Value, base: Polynomial): Target {
    return { when: TRUE, base, origin, offset: Polynomial.of(0n) };
  }

  #address(targets: readonly Target[]): Polynomial {
    return this.#choose(targets, ({ base, offset }) => base.plus(offset));
  }

  /** Precondition: exactly one of the conditions holds. */
  #choose<Case extends { readonly when: Formula }>(
    cases: readonly Case[],
    valueIn: (each: Case) => Polynomial,
  ): Polynomial {
    const values = cases.map(valueIn);
    let result = values[values.length - 1]!;
    for (let k = values.length - 2; k >= 0; k--)
      result = this.terms.choice(cases[k]!.when, values[k]!, result);
    return result;
  }

  /** The operands of a `select` or of a join's phi, each with its condition and the block that supplies it. */
  #arms(value: Value): { when: Formula; value: Value; at: Block }[] | undefined {
    return isChoice(value) ? this.conditions.armsOf(value) : undefined;
  }

  #cases(pointer: Value, at: Block): readonly Target[] {
    if (pointer.kind === "null") return [this.#whole(pointer, Polynomial.of(0n))];
    const isCurrent = pointer.kind === "instruction" && (this.#loopAt(pointer.block)?.contains(at) ?? true);
    const cases = isCurrent && isChoice(pointer) ? this.#chosenTargets(pointer) : undefined;
    // A pointer that may be null, such as a checked allocation, is better known by its own name than by its history.
    if (cases === undefined || cases.length > MAX_TARGETS || cases.some(({ base }) => base.isZero)) {
      return [this.#whole(pointer, this.#seenFrom(at, pointer, this.#opaqueValue(pointer)))];
    }
    if (!cases.every(({ base }) => base.equals(cases[0]!.base))) return cases;
    const { base, origin } = cases[0]!;
    return [{ when: TRUE, base, origin, offset: this.#choose(cases, ({ offset }) => offset) }];
  }

  #chosenTargets(choice: Value): readonly Target[] | undefined {
    if (!this.#choices.has(choice))
      this.#choices.set(
        choice,
        this.#nested(() => this.#targetsOfArms(choice)),
      );
    return this.#choices.get(choice);
  }

  #targetsOfArms(choice: Value): Target[] | undefined {
    return this.#arms(choice)?.flatMap((arm) =>
      this.targets(arm.value, arm.at).map(({ when, base, origin, offset }) => ({
        when: all(arm.when, when),
        base,
        origin,
        offset,
      })),
    );
  }

  /** Works one level deeper. Undefined past the limit. */
  #nested<T>(work: () => T): T | undefined {
    const result = ++this.#depth < MAX_DEPTH ? work() : undefined;
    this.#depth--;
    return result;
  }

  /** A value that scalar evolution doesn't look into. Without a reading, any congruent polynomial. */
  #leaf(value: Value, signedness: Signedness | undefined, at: Block): Polynomial {
    const { type } = value;
    if (type.kind !== "int" && type.kind !== "pointer") return this.#opaqueValue(value);
    let result: Polynomial;
    if (type.kind === "pointer") result = this.#address(this.#cases(value, at));
    else {
      const defined = this.#definedInteger(value, signedness ?? this.symbols.structure.naturalReading(value));
      if (defined !== undefined && this.#isVisible(defined, at)) return defined;
      result = defined ? this.#exitValue(value, at) : this.#seenFrom(at, value, this.#opaqueValue(value));
    }
    return signedness === undefined ? result : this.terms.wrap(result, type.bits, signedness);
  }

  #definedInteger(value: Value, signedness: Signedness): Polynomial | undefined {
    if (value.kind !== "instruction" || value.type.kind !== "int" || this.#opaque.has(value))
      return undefined;
    const { bits } = value.type;
    const leaves = signedness === "signed" ? this.#leaves.signed : this.#leaves.unsigned;
    const result = leaves.get(value) ?? this.#nested(() => this.#define(value, bits, signedness));
    if (result !== undefined) leaves.set(value, result);
    return result;
  }

  #define(value: Instruction, bits: number, signedness: Signedness): Polynomial | undefined {
    const truth = bits === 1 ? this.conditions.define(value) : undefined;
    if (truth !== undefined) return this.terms.choice(truth, signedness === "signed" ? -1n : 1n, 0n);
    const arms = this.#arms(value);
    if (arms === undefined) return integerOperation(this, value, bits, signedness);
    return this.#choose(arms, (arm) => this.integer(arm.value, signedness, arm.at));
  }

  /** A variable with no linear definition: the contents of memory, a function of the operands, or a symbol. */
  #opaqueValue(value: Value): Polynomial {
    let result = this.#opaque.get(value);
    if (result === undefined) {
      const loop = value.kind === "instruction" ? this.#loopAt(value.block) : undefined;
      result =
        this.#nested(() => this.#application(value)) ??
        this.symbols.symbol({ kind: "value", value }, this.symbols.structure.naturalRange(value), loop);
      this.#opaque.set(value, result);
    }
    return result;
  }

  #application(value: Value): Polynomial | undefined {
    const { symbols, memory } = this;
    const apply = (name: string, kind: "content" | "operation", operands: Polynomial[]): Polynomial =>
      symbols.application(`${name} ${value.type.text}`, { kind, value }, operands);
    if (value.kind === "float")
      return apply(Object.is(value.value, -0) ? "-0" : `${value.value}`, "operation", []);
    if (value.kind !== "instruction") return undefined;
    if (value.op === "load") {
      const targets = memory.isStable?.(value) ? this.targets(value.operands[0], value.block) : [];
      if (targets.length !== 1) return undefined;
      const { base, offset } = targets[0]!;
      return apply(`load ${base.toString()} ${offset.constant ?? ""}`, "content", [base, offset]);
    }
    const name = operatorName(value, memory);
    if (name === undefined) return undefined;
    const operands = value.op === "call" ? value.operands.slice(1) : value.operands;
    return apply(
      name,
      "operation",
      operands.map((operand) => this.anyValue(operand, value.block)),
    );
  }

  /** Whether every loop in which the polynomial changes is still running at the block. */
  #isVisible(polynomial: Polynomial, at: Block): boolean {
    return !polynomial.mentions((name) => {
      const { scope } = this.terms.get(name);
      return scope !== undefined && !this.symbols.loopOf(scope).contains(at);
    });
  }

  #seenFrom(at: Block, value: Value, polynomial: Polynomial): Polynomial {
    return this.#isVisible(polynomial, at) ? polynomial : this.#exitValue(value, at);
  }

  #exitValue(value: Value, at: Block): Polynomial {
    let loop = value.kind === "instruction" ? this.#loopAt(value.block) : undefined;
    while (loop !== undefined && !loop.contains(at)) loop = loop.parent;
    const cache = entryOf(this.#exitValues, loop, newMap);
    let result = cache.get(value);
    if (result === undefined) {
      result = this.symbols.symbol({ kind: "exit", value }, this.symbols.structure.naturalRange(value), loop);
      cache.set(value, result);
    }
    return result;
  }
}

function isChoice(value: Value): value is InstructionOf<Select | Phi> {
  return value.kind === "instruction" && (value.op === "select" || value.op === "phi");
}

function newMap<Key, Value>(): Map<Key, Value> {
  return new Map();
}

/** Such as `p->n` or a global: an address that means the same at every load of it. */
export function hasFixedAddress(load: InstructionOf<Load>): boolean {
  let pointer = load.operands[0];
  while (
    "op" in pointer &&
    (pointer.op === "getelementptr" || pointer.op === "load" || pointer.op === "bitcast")
  ) {
    if (pointer.operands.slice(1).some((index) => index.kind !== "int")) return false;
    pointer = pointer.operands[0];
  }
  return true;
}
