// A witness must pass the tests on the way to its team. The solver sees those on integers. Those on floats that integer
// inputs decide, such as `(double)n * n >= 1e5`, are computed here. Any other is hidden, and can only be assumed.

import { once, type Polynomial } from "@x/base";
import type { IrAccess } from "@x/dependence/ir";
import { all, atLeast, conjuncts, type Formula, keyOf, TRUE, type Valuation, type Variable } from "@x/domain";
import { type Block, compareFloats, type Instruction, isCall, terminator, type Value } from "@x/ir";
import type { Team } from "../model/team";
import type { Variables } from "./variables";

/** Least values that are tried for the inputs of a test on floats. */
const SCALES = [4n, 8n, 12n, 16n, 20n, 24n, 30n].map((bits) => 1n << bits);
const STEPS_FOR_A_SCALE = 2000;

const FLOAT_OPERATIONS: Readonly<Record<string, (x: number, y: number) => number>> = {
  fadd: (x, y) => x + y,
  fsub: (x, y) => x - y,
  fmul: (x, y) => x * y,
  fdiv: (x, y) => x / y,
  fneg: (x) => -x,
  fpext: (x) => x,
  fptrunc: (x) => x,
};

type Computed = (point: Valuation) => number;

/** The condition under which control reaches an outermost team. */
export class EntryGuard {
  readonly #model: Team;
  readonly #tests = new Map<Variable, Computed>();
  readonly #hidden: Variable[] = [];

  constructor(readonly variables: Variables) {
    this.#model = variables.model;
    const { terms, domains, entry, ranges } = this.#model.region;
    // What the program shows of a value is no test of it.
    const shown = new Set(ranges.flatMap(conjuncts).map(keyOf));
    const tests = conjuncts(entry.condition).filter((part) => !shown.has(keyOf(part)));
    const isComputed = (variable: Variable) => {
      const test = this.#comparison(variable);
      if (test !== undefined) this.#tests.set(variable, test);
      return test !== undefined;
    };
    for (const variable of terms.support(tests, (each) => !isComputed(each))) {
      const { definition } = variable;
      const isSeen =
        (definition.kind === "apply"
          ? definition.operator.compute !== undefined
          : definition.kind !== "symbol") ||
        isComputed(variable) ||
        variables.isChosen(variable) ||
        variables.isInput(variable) ||
        domains.symbols.isPointer(variable);
      if (!isSeen) this.#hidden.push(variable);
    }
  }

  /** Whether no test is hidden. One that is may stand for a test of the inputs. */
  get isPlain(): boolean {
    return this.#hidden.length === 0;
  }

  /** Bounds on the inputs within which the tests on floats were seen to pass. Undefined if they never were. */
  readonly scale = once((): Formula | undefined => {
    if (this.#tests.size === 0) return TRUE;
    const { prover, entry } = this.#model.region;
    const inputs = this.variables
      .leavesOf([...this.#tests.keys()].map(({ self }) => self))
      .filter((each) => this.variables.isInput(each));
    return [TRUE, ...SCALES.map((least) => all(...inputs.map(({ self }) => atLeast(self, least))))].find(
      (bounds) => {
        const found = prover.limitedTo(STEPS_FOR_A_SCALE).find(entry, bounds);
        return found.kind === "solution" && this.agreesWith(found.values);
      },
    );
  });

  /** Whether the solver has given each test on floats its true result. */
  agreesWith(point: Valuation): boolean {
    return [...this.#tests].every(([{ name }, test]) => (point.value(name) !== 0n) === (test(point) !== 0));
  }

  /** Whether a hidden test looks at where an access's array is. It may be a test of overlap that this race always fails. */
  mayTestOverlap({ origin }: IrAccess): boolean {
    const { effects } = this.#model.facts;
    const isOurs = (value: Value) =>
      value.type.kind === "pointer" && effects.alias(value, origin!).kind !== "disjoint";
    const isSameArray = (x: Value, y: Value) =>
      effects.objectsOf(x).some((object) => effects.objectsOf(y).includes(object));
    return [...this.#slice()].some((value) => {
      if (!("op" in value)) return false;
      if (value.op === "ptrtoint") return isOurs(value.operands[0]);
      const pointers = (value.op === "icmp" || isCall(value) ? value.operands : []).filter(
        (each) => each.kind !== "null" && each.kind !== "function" && isOurs(each),
      );
      return pointers.some((x, at) => pointers.slice(at + 1).some((y) => isSameArray(x, y)));
    });
  }

  /** Whether a hidden test depends on an input, so that the solver's value for it may not pass. */
  hides(input: Variable): boolean {
    const origin = this.variables.originOf(input);
    return origin !== undefined && "value" in origin && this.#slice().has(origin.value);
  }

  /** The backward slice of the hidden tests: through operands, the branches before a phi, and local memory. */
  readonly #slice = once((): ReadonlySet<Value> => {
    const { prepared } = this.#model.facts;
    const values = new Set<Value>();
    const addBranchesTo = (join: Block) => {
      const blocks = new Set(join.predecessors);
      for (const block of blocks) {
        for (const operand of terminator(block).operands) values.add(operand);
        if (block !== prepared.dominators.parent(join))
          for (const each of block.predecessors) blocks.add(each);
      }
    };
    for (const origin of this.#hidden.map((each) => this.variables.originOf(each))) {
      if (origin?.kind === "branch") addBranchesTo(origin.block);
      else if (origin !== undefined) values.add(origin.value);
    }
    const addWritersOf = (address: Instruction) => {
      for (const user of prepared.users(address)) {
        if (user.op === "getelementptr" || user.op === "bitcast") addWritersOf(user);
        else if (user.op !== "load" && !this.#model.loop.contains(user.block)) values.add(user);
      }
    };
    for (const value of values) {
      if (!("op" in value)) continue;
      for (const operand of value.operands) values.add(operand);
      if (value.kind !== "instruction") continue;
      if (value.op === "phi") addBranchesTo(value.block);
      if (value.op === "alloca") addWritersOf(value);
    }
    return values;
  });

  #comparison(variable: Variable): Computed | undefined {
    const { definition } = variable;
    const origin = this.variables.originOf(variable);
    const value = origin?.kind === "operation" ? origin.value : undefined;
    if (definition.kind !== "apply" || value?.kind !== "instruction" || value.op !== "fcmp") return undefined;
    const [x, y] = definition.operands.map((operand) => this.#float(operand));
    return x && y && ((point) => Number(compareFloats(value.predicate, x(point), y(point))));
  }

  /** Undefined unless constants, counters and integer inputs decide it. */
  #float(form: Polynomial): Computed | undefined {
    const { variables } = this;
    const [name] = form.variables();
    const variable = name === undefined ? undefined : this.#model.region.terms.get(name);
    const origin = variable && variables.originOf(variable);
    const value = origin !== undefined && "value" in origin ? origin.value : undefined;
    if (value?.kind === "float") return () => value.value;
    if (value?.kind !== "instruction" || variable?.definition.kind !== "apply") return undefined;
    const { operands } = variable.definition;
    const round = value.type.text === "float" ? Math.fround : Number;
    if (value.op === "sitofp" || value.op === "uitofp") {
      const isKnown = variables
        .leavesOf(operands)
        .every((each) => variables.isChosen(each) || variables.isInput(each));
      const bits = Number(value.operands[0].type.storeSize) * 8;
      const read = (x: bigint) => (value.op === "uitofp" ? BigInt.asUintN(bits, x) : x);
      return isKnown ? (point) => round(Number(read(point.of(operands[0]!)))) : undefined;
    }
    const operate = FLOAT_OPERATIONS[value.op];
    const parts = operate === undefined ? [undefined] : operands.map((operand) => this.#float(operand));
    if (!parts.every((part) => part !== undefined)) return undefined;
    return (point) => round(operate!(parts[0]!(point), parts.at(-1)!(point)));
  }
}
