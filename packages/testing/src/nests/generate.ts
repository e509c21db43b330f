import { type ArithmeticType, DOUBLE, FLOAT, INT, LONG, SHORT, UCHAR, UINT } from "../c-types";
import { Random } from "../random";
import { FEATURES, type Feature, Indices } from "./indices";
import {
  type ArrayVariable,
  addTerm,
  assign,
  binary,
  compare,
  constant,
  type Expression,
  type Nest,
  type Place,
  type Scalar,
  type Statement,
  typeOf,
  unshare,
  use,
} from "./syntax";

/** The nest for a seed. Unless `features` are given, each nest mixes a few, chosen by the seed. */
export function generateNest(seed: number, features?: readonly Feature[]): Nest {
  const random = new Random(seed);
  const chosen =
    features ?? FEATURES.filter((feature) => random.chance(feature === "parametric" ? 0.6 : 0.2));
  return new Generator(random, new Indices(random, new Set(chosen))).nest(`nest${seed}`);
}

/** Subscripts of a global start this far in, so that most calls stay inside it. */
const MARGIN = 32;

class Generator {
  readonly #arrays: ArrayVariable[];
  readonly #used = new Set<ArrayVariable>();
  /** For each array, the subscripts last used on it, and the counters that they may mention. */
  readonly #patterns = new Map<ArrayVariable, { subscripts: Expression[]; counters: Scalar[] }>();
  readonly #before: Statement[] = [];
  readonly #after: Statement[] = [];
  readonly #type: ArithmeticType;
  #loops = 0;
  #locals = 0;

  constructor(
    readonly random: Random,
    readonly indices: Indices,
  ) {
    this.#type = indices.features.has("widths")
      ? random.pick([UCHAR, UCHAR, SHORT, INT])
      : random.pick([INT, INT, UINT, LONG, FLOAT, DOUBLE]);
    this.#arrays = ["a", "b", "c"].slice(0, random.between(1, 3)).map((name): ArrayVariable => {
      const row = indices.wants("rows", 0.7) ? [random.pick([4, 8, 10])] : [];
      const base = { kind: "array", name, type: this.#type } as const;
      if (indices.wants("locals", 0.2))
        return { ...base, storage: "global", extents: [row[0] ? 3 * MARGIN : 8 * MARGIN, ...row] };
      if (!indices.wants("aliasing", 0.8)) return { ...base, storage: "restrict", extents: row };
      const type = random.chance(0.15) ? random.pick([UCHAR, SHORT, LONG]) : this.#type;
      return {
        ...base,
        type: this.#type.kind === "float" ? this.#type : type,
        storage: "pointer",
        extents: row,
      };
    });
  }

  nest(name: string): Nest {
    const loop = this.#loop(this.random.pick([1, 1, 2, 2, 2, 3]));
    const test = this.indices.wants("guarded", 0.6) ? this.indices.precondition() : undefined;
    const guards: Statement[] = test ? [{ kind: "if", test, body: { kind: "return" } }] : [];
    if (this.indices.parameters.has("step")) {
      const stalls = compare(this.indices.parameter("step"), "<", constant(1));
      guards.push({ kind: "if", test: stalls, body: { kind: "return" } });
    }
    const arrays = [...this.#used].sort((x, y) => x.name.localeCompare(y.name));
    // Trees share nodes until here. Copying them gives each node one position in the text.
    const body = [...guards, ...this.#before, loop, ...this.#after].map(unshare);
    return {
      name,
      parameters: [...this.indices.parameters.values(), ...arrays.filter((a) => a.storage !== "global")],
      globals: arrays.filter((array) => array.storage === "global"),
      body,
    };
  }

  #loop(depth: number): Statement {
    const { random, indices } = this;
    const { counter, ...header } = indices.header("ijkpqruvw"[this.#loops++]!);
    indices.counters.push(counter);
    const body = indices.wants("jumps", 0.5) ? [this.#jump()] : [];
    if (depth === 1) {
      for (let count = random.pick([1, 1, 1, 2, 2, 3]); count > 0; count--) body.push(...this.#statements());
    } else {
      if (random.chance(0.2)) body.push(...this.#statements());
      body.push(this.#loop(depth - 1));
      if (random.chance(0.2)) body.push(...(random.chance(0.4) ? [this.#loop(1)] : this.#statements()));
    }
    if (indices.wants("jumps", 0.15)) body.push(this.#jump());
    indices.counters.pop();
    return { ...header, body };
  }

  #jump(): Statement {
    const kind = this.random.pick(["continue", "continue", "continue", "break", "break", "return"] as const);
    return { kind: "if", test: this.#test(), body: { kind } };
  }

  #test() {
    return this.indices.wants("data", 0.5)
      ? compare(this.#element(), this.random.pick(["<", ">"] as const), constant(this.random.between(2, 5)))
      : this.indices.guard();
  }

  #guarded(body: Statement): Statement {
    const { indices } = this;
    return indices.wants("guarded", 0.5) || indices.wants("data", 0.3)
      ? { kind: "if", test: this.#test(), body }
      : body;
  }

  #statements(): Statement[] {
    if (this.indices.wants("scalars", 0.6)) return this.#scalarUse();
    if (this.indices.wants("locals", 0.4)) return this.#scratchArray();
    return [this.#guarded(this.#store(this.#value()))];
  }

  #store(value: Expression): Statement {
    return assign(this.#element(), value, this.random.chance(0.25) ? "+" : undefined);
  }

  #value(): Expression {
    const { random } = this;
    if (random.chance(0.2)) return this.indices.counter();
    return binary(this.#element(), "+", random.chance(0.3) ? this.#element() : constant(1));
  }

  #element(): Place {
    const { random, indices } = this;
    const array = random.pick(this.#arrays);
    this.#used.add(array);
    let pattern = this.#patterns.get(array);
    if (!pattern?.counters.every((counter) => indices.counters.includes(counter)) || random.chance(0.25)) {
      const rank = array.extents.length + (array.storage === "global" ? 0 : 1);
      const subscript = () => (rank > 1 && random.chance(0.75) ? indices.counter() : indices.pattern());
      pattern = { subscripts: Array.from({ length: rank }, subscript), counters: [...indices.counters] };
      this.#patterns.set(array, pattern);
    }
    const subscripts = pattern.subscripts.map((subscript) => indices.shifted(subscript));
    if (array.storage === "global") subscripts[0] = addTerm(subscripts[0], MARGIN);
    const as = indices.wants("widths", 0.5) ? random.pick([UCHAR, SHORT, UINT, LONG]) : undefined;
    return { kind: "element", array, subscripts, as };
  }

  /** A scalar that is declared before the nest, and perhaps read after it. */
  #outerScalar(type: ArithmeticType, live: boolean): Place {
    const variable: Scalar = { kind: "scalar", name: `s${this.#locals++}`, type };
    this.#before.push({ kind: "declare", variable, value: constant(this.random.between(0, 2)) });
    if (live) {
      const array: ArrayVariable = {
        kind: "array",
        name: `${variable.name}out`,
        type,
        storage: "restrict",
        extents: [],
      };
      this.#used.add(array);
      this.#after.push(assign({ kind: "element", array, subscripts: [constant(0)] }, use(variable)));
    }
    return use(variable);
  }

  #scalarUse(): Statement[] {
    const { random } = this;
    const type = this.#type.bits < 32 ? INT : this.#type;
    const shape = random.pick([
      "fresh",
      "private",
      "private",
      "stale",
      "sum",
      "sum",
      "extreme",
      "scan",
      "counter",
    ] as const);
    switch (shape) {
      case "fresh": {
        const variable: Scalar = { kind: "scalar", name: `t${this.#locals++}`, type };
        return [
          { kind: "declare", variable, value: this.#value() },
          this.#guarded(this.#store(use(variable))),
        ];
      }
      case "private": {
        const scalar = this.#outerScalar(type, random.chance(0.4));
        return [this.#guarded(assign(scalar, this.#value())), this.#store(scalar)];
      }
      case "stale": {
        const scalar = this.#outerScalar(type, false);
        return [this.#store(scalar), assign(scalar, this.#element())];
      }
      case "sum": {
        const operator = random.pick(
          type.kind === "float" ? (["+", "-", "*"] as const) : (["+", "+", "-", "^", "|"] as const),
        );
        return [this.#guarded(assign(this.#outerScalar(type, true), this.#element(), operator))];
      }
      case "extreme": {
        const element = this.#element();
        const scalar = this.#outerScalar(typeOf(element), true);
        return [
          {
            kind: "if",
            test: compare(element, random.pick(["<", ">"] as const), scalar),
            body: assign(scalar, element),
          },
        ];
      }
      case "scan": {
        const scalar = this.#outerScalar(type, random.chance(0.5));
        return [assign(scalar, this.#element(), "+"), this.#store(scalar)];
      }
      case "counter": {
        const scalar = this.#outerScalar(INT, random.chance(0.3));
        const element = this.#element();
        const subscripts = element.kind === "element" ? [...element.subscripts.slice(0, -1), scalar] : [];
        const step = assign(scalar, constant(random.between(1, 2)), "+");
        return [assign({ ...element, subscripts } as Place, this.#value()), this.#guarded(step)];
      }
    }
  }

  /** A two-element buffer that is filled and then read: new in each iteration, or shared by all. */
  #scratchArray(): Statement[] {
    const array: ArrayVariable = {
      kind: "array",
      name: `t${this.#locals++}`,
      type: this.#type,
      storage: "local",
      extents: [2],
    };
    const at = (subscript: Expression): Place => ({ kind: "element", array, subscripts: [subscript] });
    const statements: Statement[] = [
      assign(at(constant(0)), this.#value()),
      assign(at(constant(1)), addTerm(at(constant(0)), 1)),
      this.#store(
        at(this.random.chance(0.5) ? constant(1) : binary(this.indices.counter(), "&", constant(1))),
      ),
    ];
    (this.random.chance(0.5) ? statements : this.#before).unshift({ kind: "declare", variable: array });
    return statements;
  }
}
