import { INT, LONG, SCHAR, SHORT, UCHAR, UINT, ULONG, USHORT } from "../c-types";
import type { Random } from "../random";
import {
  addTerm,
  assign,
  binary,
  type Condition,
  compare,
  constant,
  type Expression,
  type ForLoop,
  type Scalar,
  use,
} from "./syntax";

/** What a nest may hold besides affine subscripts in rectangular loops with constant bounds. */
export const FEATURES = [
  "parametric",
  "triangular",
  "strided",
  "clamped",
  "guarded",
  "jumps",
  "offsets",
  "strides",
  "flattened",
  "rows",
  "division",
  "wrapping",
  "widths",
  "aliasing",
  "scalars",
  "locals",
  "data",
] as const;

/** One of {@link FEATURES}. */
export type Feature = (typeof FEATURES)[number];

/** Makes the integer parts of a nest: loop headers, subscripts and guards. */
export class Indices {
  /** The integer parameters used so far. */
  readonly parameters = new Map<string, Scalar>();
  /** The counters of the enclosing loops, outermost first. */
  readonly counters: Scalar[] = [];
  readonly #type;

  constructor(
    readonly random: Random,
    readonly features: ReadonlySet<Feature>,
  ) {
    this.#type = random.pick(
      features.has("wrapping") ? [INT, INT, UINT, UINT, ULONG] : [INT, INT, INT, LONG],
    );
  }

  /** Whether to use a feature at this place. */
  wants(feature: Feature, probability: number): boolean {
    return this.features.has(feature) && this.random.chance(probability);
  }

  parameter(name: string): Expression {
    if (!this.parameters.has(name)) this.parameters.set(name, { kind: "scalar", name, type: this.#type });
    return use(this.parameters.get(name)!);
  }

  counter(): Expression {
    return use(this.random.pick(this.counters));
  }

  /** A loop that ends after a few iterations when the parameters are small and not negative. */
  header(name: string): Omit<ForLoop, "body"> & { readonly counter: Scalar } {
    const { random } = this;
    const narrow = this.wants("wrapping", 0.2);
    const counter: Scalar = {
      kind: "scalar",
      name,
      type: narrow ? random.pick([UCHAR, SHORT, SCHAR]) : this.#type,
    };
    const [low, high] = narrow
      ? [constant(random.between(0, 2)), constant(random.between(3, 9))]
      : this.#bounds();
    const down = this.wants("strided", 0.35);
    const symbolic = !narrow && !down && this.wants("strides", 0.05);
    const step = this.wants("strided", 0.5) && (counter.type.signed || !down) ? random.between(2, 4) : 1;
    const relation = down
      ? random.pick(counter.type.signed ? ([">", ">="] as const) : ([">"] as const))
      : random.pick(["<", "<", "<="] as const);
    let test = compare(use(counter), relation, down ? low : high);
    if (!down && this.wants("clamped", 0.15)) {
      test = { kind: "logical", operator: "&&", left: test, right: compare(use(counter), "<", this.#size()) };
    }
    return {
      kind: "for",
      counter,
      start: { kind: "declare", variable: counter, value: down ? high : low },
      test,
      step: assign(use(counter), symbolic ? this.parameter("step") : constant(step), down ? "-" : "+"),
    };
  }

  #size(): Expression {
    if (!this.wants("parametric", 0.8)) return constant(this.random.between(2, 9 - this.counters.length));
    const shift = this.random.pick(this.#type.signed ? [0, 0, 0, -1, 1] : [0]);
    return addTerm(this.parameter(this.random.pick(["n", "n", "m"])), shift);
  }

  #bounds(): [Expression, Expression] {
    const { random } = this;
    const nested = this.counters.length > 0;
    const near = (shift: number) => addTerm(this.counter(), shift);
    let low = constant(random.pick([0, 0, 0, 1, 2]));
    let high = this.#size();
    if (nested && this.wants("triangular", 0.7)) {
      if (random.chance(0.5)) low = near(random.between(0, 1));
      else high = near(random.between(0, 2));
    }
    if (this.wants("clamped", 0.5)) {
      const other = () => (nested ? near(random.between(1, 3)) : this.#size());
      high = extreme(high, "<", other());
    }
    if (nested && this.#type.signed && this.wants("clamped", 0.3))
      low = extreme(low, ">", near(-random.between(1, 3)));
    return [low, high];
  }

  affine(): Expression {
    const { random } = this;
    const factors = this.#type.signed ? [0, 0, 1, 1, 1, 1, 2, 3, -1, -2, 8] : [0, 1, 1, 1, 2, 3, 8];
    let sum: Expression | undefined;
    for (const counter of this.counters) {
      const factor = random.pick(factors);
      if (factor !== 0) sum = addTerm(sum, factor, use(counter));
    }
    return (
      sum ??
      (this.counters.length > 0 && random.chance(0.7) ? this.counter() : constant(random.between(0, 3)))
    );
  }

  /** The part of a subscript that accesses to one array tend to share. */
  pattern(): Expression {
    const { random } = this;
    if (this.counters.length === 0) return this.affine();
    if (this.counters.length > 1 && this.wants("flattened", 0.8)) {
      const first = random.between(0, this.counters.length - 1);
      const second = (first + random.between(1, this.counters.length - 1)) % this.counters.length;
      const row = this.wants("parametric", 0.8)
        ? this.parameter(random.pick(["n", "m", "ld"]))
        : constant(random.between(4, 9));
      return binary(binary(use(this.counters[first]!), "*", row), "+", use(this.counters[second]!));
    }
    if (this.wants("strides", 0.6)) return binary(this.counter(), "*", this.parameter("stride"));
    if (this.wants("division", 0.6)) {
      const operator = random.pick(["/", "%", "&", ">>"] as const);
      const operand = { "/": [2, 3, 4], "%": [2, 3, 5, 8], "&": [1, 3, 7, -2], ">>": [1, 2] }[operator];
      return binary(this.affine(), operator, constant(random.pick(operand)));
    }
    if (this.wants("wrapping", 0.5)) {
      const type = random.pick([UCHAR, UCHAR, SCHAR, USHORT, UINT]);
      const factor = 2 ** (type.bits - random.between(2, 4)) + random.pick([0, 0, 1]);
      const term: Expression =
        type === UINT ? { kind: "cast", type, operand: this.counter() } : this.counter();
      return {
        kind: "cast",
        type,
        operand: addTerm(addTerm(undefined, factor, term), random.pick([0, 0, 250])),
      };
    }
    return this.affine();
  }

  shifted(pattern: Expression): Expression {
    if (this.wants("offsets", 0.35))
      return addTerm(pattern, 1, this.parameter(this.random.pick(["off", "off", "n"])));
    const shift = this.random.pick([0, 0, 0, 0, 0, 1, 1, -1, 2, 5, 9]);
    // A 64-bit unsigned index that wraps is undefined at once.
    return addTerm(pattern, this.#type === ULONG ? Math.abs(shift) : shift);
  }

  guard(): Condition {
    const { random } = this;
    const simple = (): Condition => {
      if (this.wants("division", 0.5)) {
        const residue = binary(
          this.counter(),
          random.pick(["%", "&"] as const),
          constant(random.between(2, 3)),
        );
        return compare(residue, random.pick(["==", "!="] as const), constant(random.between(0, 1)));
      }
      const right = random.chance(0.4) && this.counters.length > 1 ? this.counter() : this.#size();
      const left = random.chance(0.6) ? this.counter() : this.affine();
      return compare(left, random.pick(["<", "<=", ">", ">=", "==", "!="] as const), right);
    };
    return random.chance(0.2)
      ? { kind: "logical", operator: random.pick(["&&", "||"] as const), left: simple(), right: simple() }
      : simple();
  }

  /** A test on the parameters alone, for a return before the nest. */
  precondition(): Condition | undefined {
    const names = [...this.parameters.keys()];
    if (names.length === 0) return undefined;
    const [left, right] = [this.random.pick(names), this.random.pick(names)];
    const bound = left === right ? constant(this.random.between(0, 4)) : this.parameter(right);
    return compare(this.parameter(left), this.random.pick(["<", "<", "<=", ">", "=="] as const), bound);
  }
}

/** The minimum (`<`) or maximum (`>`), as the usual macro spells it. */
function extreme(a: Expression, relation: "<" | ">", b: Expression): Expression {
  return { kind: "choice", test: compare(a, relation, b), yes: a, no: b };
}
