// Runs a nest's syntax tree by Fortran's rules, and lists what each iteration touches. No IR is involved.
import type {
  ArrayVariable,
  Condition,
  Expression,
  ForLoop,
  Nest,
  Operator,
  Place,
  Statement,
  Variable,
} from "../nests/syntax";
import type { Random } from "../random";
import { BOUND, controlOf, EXTENT } from "./print";

/** One read or write. */
export interface Touch {
  readonly variable: Variable;
  /** Equal for the same storage. */
  readonly location: string;
  readonly writes: boolean;
  /** Given if it is the running value of `x = x ⊕ y`, or of a search for an extreme. */
  readonly update: string | undefined;
}

/** One run of a loop. */
export interface Run {
  readonly loop: ForLoop;
  /** What the scalars hold just before it. */
  readonly scalars: ReadonlyMap<string, number>;
  /** For each iteration, and then for the end of the run, how many touches of the call came before. */
  readonly marks: number[];
  /** Whether it tested data to decide whether to leave. */
  leavesOnData: boolean;
}

export interface Trace {
  readonly touches: readonly Touch[];
  readonly runs: readonly Run[];
}

export interface Input {
  readonly parameters: ReadonlyMap<string, number>;
  /** If given, the pointers and targets of one type share an array, each that many elements after the one before. */
  readonly overlap: number | undefined;
}

const OPERATIONS: Readonly<Record<Operator, (a: number, b: number) => number>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => Math.trunc(a / b),
  "%": (a, b) => a % b,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "<<": (a, b) => a << b,
  ">>": (a, b) => a >> b,
};

const MAX_TOUCHES = 60_000;

class NotConforming {}

type Jump = "continue" | "break" | "return" | undefined;

class Machine {
  readonly touches: Touch[] = [];
  readonly runs: Run[] = [];
  readonly #open: Run[] = [];
  readonly #memory = new Map<string, number>();
  readonly #generations = new Map<Variable, number>();
  readonly #scalars = new Map<string, number>();

  constructor(
    readonly nest: Nest,
    readonly blockLocals: ReadonlySet<Variable>,
    readonly input: Input,
    readonly random: Random,
  ) {
    for (const [name, value] of input.parameters) this.#scalars.set(name, value);
  }

  run(statements: readonly Statement[]): Jump {
    for (const statement of statements) {
      const jump = this.#execute(statement);
      if (jump !== undefined) return jump;
    }
    return undefined;
  }

  #execute(node: Statement, extreme?: string): Jump {
    if (this.touches.length > MAX_TOUCHES) throw new NotConforming();
    switch (node.kind) {
      case "declare":
        if (this.blockLocals.has(node.variable))
          this.#generations.set(node.variable, this.touches.length + 1);
        if (node.variable.kind === "scalar" && node.value)
          this.#store({ kind: "variable", variable: node.variable }, this.#value(node.value));
        return undefined;
      case "assign": {
        const { target, operator } = node;
        const start = this.touches.length;
        const value = this.#value(node.value);
        const update = extreme ?? (operator === "-" ? "+" : operator);
        this.#store(
          target,
          operator ? OPERATIONS[operator](this.#load(target, update), value) : value,
          update,
        );
        if (node.value.kind === "binary" && node.value.operator === "+" && operator === undefined)
          this.#markSum(start);
        return undefined;
      }
      case "if": {
        const { test, body } = node;
        const isSearch =
          body.kind === "assign" &&
          test.kind === "compare" &&
          body.target.kind === "variable" &&
          test.right.kind === "variable" &&
          test.right.variable === body.target.variable;
        const update = isSearch ? (test.operator === "<" ? "min" : "max") : undefined;
        const start = this.touches.length;
        const holds = this.#holds(test, update);
        const readsData = this.touches.slice(start).some(({ variable }) => variable.kind === "array");
        const left = body.kind === "return" ? this.#open : body.kind === "break" ? this.#open.slice(-1) : [];
        for (const run of readsData ? left : []) run.leavesOnData = true;
        return holds ? this.#execute(body, update) : undefined;
      }
      case "for":
        return this.#loop(node);
      default:
        return node.kind;
    }
  }

  /** `x = y + x` is an update too, if it reads `x` once. */
  #markSum(start: number): void {
    const { touches } = this;
    const own = touches
      .slice(start)
      .flatMap(({ location }, at) => (location === touches.at(-1)!.location ? start + at : []));
    if (own.length === 2) for (const at of own) touches[at] = { ...touches[at]!, update: "+" };
  }

  /** The count is fixed on entry (Fortran 2018, 11.1.7.4.1). */
  #loop(loop: ForLoop): Jump {
    const control = controlOf(loop);
    const run: Run = { loop, scalars: new Map(this.#scalars), marks: [], leavesOnData: false };
    const first = this.#value(control.first);
    const last = Math.min(...control.limits.map((each) => this.#value(each)));
    const step = this.#value(control.step) * (control.isDown ? -1 : 1);
    if (step === 0) throw new NotConforming();
    const counter = { kind: "variable", variable: loop.start.variable } as Place;
    this.runs.push(run);
    this.#open.push(run);
    this.#store(counter, first);
    let jump: Jump;
    for (
      let k = 0;
      k < Math.trunc((last - first + step) / step) && jump !== "break" && jump !== "return";
      k++
    ) {
      run.marks.push(this.touches.length);
      this.#store(counter, first + k * step);
      jump = this.run(loop.body);
    }
    run.marks.push(this.touches.length);
    this.#open.pop();
    return jump === "return" ? jump : undefined;
  }

  #holds(node: Condition, update?: string): boolean {
    if (node.kind === "logical") {
      const [left, right] = [this.#holds(node.left), this.#holds(node.right)];
      return node.operator === "&&" ? left && right : left || right;
    }
    const [a, b] = [
      this.#value(node.left),
      update ? this.#load(node.right as Place, update) : this.#value(node.right),
    ];
    return { "<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b, "==": a === b, "!=": a !== b }[
      node.operator
    ];
  }

  #value(node: Expression): number {
    switch (node.kind) {
      case "constant":
        return node.value;
      case "binary":
        return OPERATIONS[node.operator](this.#value(node.left), this.#value(node.right));
      case "choice":
        return this.#value(this.#holds(node.test) ? node.yes : node.no);
      case "cast":
        return this.#value(node.operand);
      default:
        return this.#load(node);
    }
  }

  #touch(place: Place, writes: boolean, update: string | undefined): string {
    const variable = place.kind === "variable" ? place.variable : place.array;
    const subscripts = place.kind === "element" ? place.subscripts.map((each) => this.#value(each)) : [];
    if (subscripts.some((each) => Math.abs(each) > BOUND)) throw new NotConforming();
    const location =
      (variable.kind === "array" && this.#shared(variable, subscripts)) ||
      `${variable.name} ${this.#generations.get(variable)} ${subscripts}`;
    this.touches.push({ variable, location, writes, update });
    return location;
  }

  #shared(array: ArrayVariable, subscripts: readonly number[]): string | undefined {
    const { overlap } = this.input;
    if (overlap === undefined || array.storage !== "pointer") return undefined;
    const shift = overlap * (array.name.charCodeAt(0) - "a".charCodeAt(0));
    const index = subscripts.reduce((sum, each) => sum * EXTENT + each, 0);
    return `${array.type.kind} ${array.type.bits === 64} ${index + shift}`;
  }

  #load(place: Place, update?: string): number {
    const location = this.#touch(place, false, update);
    if (place.kind === "variable") return this.#scalars.get(place.variable.name) ?? 0;
    if (!this.#memory.has(location)) this.#memory.set(location, this.random.between(0, 7));
    return this.#memory.get(location)!;
  }

  #store(place: Place, value: number, update?: string): void {
    const location = this.#touch(place, true, update);
    if (place.kind === "variable") this.#scalars.set(place.variable.name, value);
    else this.#memory.set(location, value);
  }
}

/** Undefined if a subscript leaves its bounds, or the call takes too long. */
export function enumerate(
  nest: Nest,
  blockLocals: ReadonlySet<Variable>,
  input: Input,
  random: Random,
): Trace | undefined {
  const machine = new Machine(nest, blockLocals, input, random);
  try {
    machine.run(nest.body);
    return machine;
  } catch (error) {
    if (error instanceof NotConforming) return undefined;
    throw error;
  }
}
