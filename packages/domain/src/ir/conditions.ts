import { abs, Polynomial } from "@x/base";
import {
  type Block,
  type Instruction,
  type InstructionOf,
  type IntCompare,
  type Phi,
  type Select,
  terminator,
  type Value,
} from "@x/ir";
import {
  all,
  any,
  atLeast,
  equal,
  FALSE,
  type Formula,
  isAtom,
  less,
  mapForms,
  not,
  sizeOf,
  TRUE,
} from "../formula";
import { isDeadEnd } from "./joins";
import type { Values } from "./values";

/** One operand of a `select` or a phi. */
export interface Arm {
  readonly when: Formula;
  readonly value: Value;
  /** The block whose view of the operand counts. */
  readonly at: Block;
}

const MAX_ARMS = 6;
const MAX_DEPTH = 24;
/** A condition with more atoms is treated as data. */
const MAX_ATOMS = 40;

/** `i1` values and branches as formulas. */
export class Conditions {
  readonly #defined = new Map<Instruction, Formula | undefined>();
  #depth = 0;

  constructor(readonly values: Values) {}

  /** When an `i1` is true, as a use in block `at` sees it. */
  of(value: Value, at: Block): Formula {
    if (value.kind === "int") return value.value === 0n ? FALSE : TRUE;
    const { loops } = this.values.symbols.prepared;
    const isCurrent = value.kind === "instruction" && (loops.loopOf(value.block)?.contains(at) ?? true);
    return (
      (isCurrent ? this.define(value) : undefined) ??
      this.#plain(less(0n, this.values.integer(value, "unsigned", at)))
    );
  }

  /** When the terminator of `from` goes to `to`, given that it goes somewhere that is defined. */
  ofEdge(from: Block, to: Block): Formula {
    const jump = terminator(from);
    const { successors } = from;
    if (successors.every((next) => next === to)) return TRUE;
    if (jump.op === "br") {
      const condition = this.of(jump.operands[0]!, from);
      return this.#ordered(successors[0] === to ? condition : not(condition), from, to);
    }
    if (jump.op === "switch") {
      const selector = this.values.integer(jump.operands[0], "signed", from);
      const matches = (wanted: boolean): Formula =>
        any(
          ...jump.cases.flatMap((value, index) =>
            (successors[index + 1] === to) === wanted ? [equal(selector, value)] : [],
          ),
        );
      return this.#plain(successors[0] === to ? not(matches(false)) : matches(true));
    }
    if (successors.every((next) => next === to || isDeadEnd(next))) return TRUE;
    return equal(this.#choiceAt(from), BigInt(successors.indexOf(to)));
  }

  /**
   * A loop's only exit by `gap == step·k`, in arithmetic that cannot wrap, is taken before the two sides pass each
   * other: after that they would overflow. So `!=` means `<` there.
   */
  #ordered(condition: Formula, from: Block, to: Block): Formula {
    if (condition.kind !== "zero" && condition.kind !== "nonzero") return condition;
    const { symbols, terms } = this.values;
    const { loops, dominators } = symbols.prepared;
    const loop = loops.loopOf(from);
    if (
      loop === undefined ||
      loop.exits.length !== 1 ||
      loop.exiting[0] !== from ||
      !loop.latches.every((latch) => dominators.dominates(from, latch))
    )
      return condition;
    const scope = symbols.scopeOf(loop);
    const line =
      condition.kind === (loop.contains(to) ? "nonzero" : "zero")
        ? condition.form.linearIn(scope.counter)
        : undefined;
    const slope = line?.slope.constant ?? 0n;
    if (line === undefined || slope === 0n || terms.variesIn(line.rest, scope)) return condition;
    const gap = slope < 0n ? line.rest : line.rest.negated();
    const isAhead = (): Formula => all(atLeast(gap, 0n), equal(terms.modulo(gap, abs(slope)), 0n));
    if (this.values.memory.presumes?.(loop, isAhead) !== true) return condition;
    const stays = atLeast(gap, Polynomial.variable(scope.counter).plus(1n).times(abs(slope)));
    return loop.contains(to) ? stays : not(stays);
  }

  readonly #choices = new Map<Block, Polynomial>();

  /** Which successor an `invoke` or an opaque terminator takes. */
  #choiceAt(block: Block): Polynomial {
    const { symbols } = this.values;
    const range = { min: 0n, max: BigInt(block.successors.length - 1) };
    const choice =
      this.#choices.get(block) ??
      symbols.symbol({ kind: "branch", block }, range, symbols.prepared.loops.loopOf(block));
    this.#choices.set(block, choice);
    return choice;
  }

  /** The cases of a `select`, or of a phi that joins paths of one iteration. */
  armsOf(choice: InstructionOf<Select | Phi>): Arm[] | undefined {
    const { block } = choice;
    if (choice.op === "select") {
      const [test, ifTrue, ifFalse] = choice.operands;
      if (test.type.kind !== "int") return undefined;
      const when = this.of(test, block);
      return [
        { when, value: ifTrue, at: block },
        { when: not(when), value: ifFalse, at: block },
      ];
    }
    const { loops, dominators } = this.values.symbols.prepared;
    const loop = loops.loopOf(block);
    if (loop?.header === block || choice.incoming.length > MAX_ARMS) return undefined;
    if (this.values.symbols.structure.joins.isIrreducible(block)) return undefined;
    const arms: Arm[] = [];
    for (let index = 0; index < choice.incoming.length; index++) {
      const from = choice.incoming[index]!;
      if (!dominators.contains(from)) continue;
      const value = choice.operands[index]!;
      const isLeavingLoop = loops.loopOf(from) !== loop;
      if (isLeavingLoop && value.kind === "instruction" && !dominators.dominates(value.block, block))
        return undefined;
      arms.push({ when: this.values.paths.arrival(from, block), value, at: isLeavingLoop ? block : from });
    }
    return arms.length > 0 ? arms : undefined;
  }

  /** The formula of an `i1` instruction in its own block, if it has one. */
  define(instruction: Instruction): Formula | undefined {
    if (!this.#defined.has(instruction)) {
      this.#depth++;
      const formula = this.#depth < MAX_DEPTH ? this.#combine(instruction) : undefined;
      this.#depth--;
      this.#defined.set(
        instruction,
        formula !== undefined && sizeOf(formula) <= MAX_ATOMS ? formula : undefined,
      );
    }
    return this.#defined.get(instruction);
  }

  #combine(instruction: Instruction): Formula | undefined {
    const operands = (): [Formula, Formula] =>
      instruction.operands.map((operand) => this.of(operand, instruction.block)) as [Formula, Formula];
    switch (instruction.op) {
      case "icmp": {
        const comparison = this.#compare(instruction);
        return comparison && this.#plain(comparison);
      }
      case "and":
        return all(...operands());
      case "or":
        return any(...operands());
      case "xor": {
        const [a, b] = operands();
        return any(all(a, not(b)), all(not(a), b));
      }
      case "select":
      case "phi": {
        const arms = this.armsOf(instruction)?.map(({ when, value, at }) => ({
          when,
          truth: this.of(value, at),
        }));
        if (arms === undefined) return undefined;
        // The arms exclude each other, so `a || b` may be written as its negation's one case.
        const isMostlyTrue = arms.filter(({ truth }) => truth === TRUE).length === arms.length - 1;
        const cases = any(...arms.map(({ when, truth }) => all(when, isMostlyTrue ? not(truth) : truth)));
        return isMostlyTrue ? not(cases) : cases;
      }
      default:
        return undefined;
    }
  }

  #compare({ operands, predicate, block }: InstructionOf<IntCompare>): Formula | undefined {
    const { values } = this;
    const { type } = operands[0];
    let sides: Polynomial[];
    if (type.kind === "pointer") {
      const isEquality = predicate === "eq" || predicate === "ne";
      const isExact = operands.every((pointer) => values.evolution.addressOf(pointer, block).exact);
      if (predicate.startsWith("s")) return undefined;
      sides = operands.map((pointer) => values.anyValue(pointer, block));
      if (!isExact) {
        const wrap = (address: Polynomial): Polynomial => values.terms.wrap(address, type.bits, "unsigned");
        sides = isEquality ? [wrap(sides[0]!.minus(sides[1]!)), sides[0]!.times(0n)] : sides.map(wrap);
      }
    } else if (type.kind === "int") {
      const read = (signedness: "signed" | "unsigned"): Polynomial[] =>
        operands.map((operand) => values.integer(operand, signedness, block));
      sides = read(predicate.startsWith("u") ? "unsigned" : "signed");
      if ((predicate === "eq" || predicate === "ne") && this.#wraps(sides)) {
        const unsigned = read("unsigned");
        if (!this.#wraps(unsigned)) sides = unsigned;
      }
    } else return undefined;
    const a = sides[0]!;
    const b = sides[1]!;
    if (predicate === "eq") return equal(a, b);
    if (predicate === "ne") return not(equal(a, b));
    const order = predicate.slice(1);
    return order === "lt"
      ? less(a, b)
      : order === "gt"
        ? less(b, a)
        : order === "le"
          ? atLeast(b, a)
          : atLeast(a, b);
  }

  #wraps(sides: readonly Polynomial[]): boolean {
    return sides.some((side) =>
      side.mentions((name) => this.values.terms.get(name).definition.kind === "wrap"),
    );
  }

  /** Turns a test of `c ? 1 : 0` back into one of `c`. */
  #plain(formula: Formula): Formula {
    const names = isAtom(formula) ? formula.form.variables() : [];
    const definition = names.length === 1 ? this.values.terms.get(names[0]!).definition : undefined;
    if (definition?.kind !== "choice" || definition.operands.some(({ degree }) => degree > 0)) return formula;
    const [ifTrue, ifFalse] = definition.operands.map((value) =>
      mapForms(formula, (form) => form.substitute(() => value)),
    );
    return ifTrue === ifFalse ? ifTrue! : ifTrue === TRUE ? definition.condition : not(definition.condition);
  }
}
