// Writes a function's body in one style. Every access is within its array by construction: an index knows its size and
// its distance from both ends, and an array's extents are sums of sizes.

import type { Random } from "../random";
import { hasUnsignedBounds, isReal, type Style } from "./style";

/** A loop's counter. It is at least `margin` from both ends of 0 … size − 1. */
export interface Index {
  readonly name: string;
  /** `n`, `m`, `p`, `steps` or a number. */
  readonly size: string;
  readonly margin: number;
}

export interface ArrayVariable {
  readonly name: string;
  /** C expressions in the sizes. */
  readonly extents: readonly string[];
}

/** `below` and `above` make a triangle with an outer index of the same size and no smaller margin. */
export interface LoopShape {
  readonly margin?: number;
  readonly below?: Index | undefined;
  readonly above?: Index | undefined;
  readonly descending?: boolean;
  /** Its body may hold a `continue`. */
  readonly continues?: boolean;
}

interface Block {
  readonly index?: Index;
  readonly lines: string[];
  /** Pointers to rows, which come first. */
  readonly rows: Set<string>;
}

function plus(text: string, amount: number): string {
  return amount === 0 ? text : `${text} ${amount < 0 ? "-" : "+"} ${Math.abs(amount)}`;
}

function factor(text: string): string {
  return /^\w+$/.test(text) ? text : `(${text})`;
}

export class BodyWriter {
  readonly arrays: ArrayVariable[] = [];
  readonly written = new Set<ArrayVariable>();
  /** For each loop, its size and those of the loops around it. Each product is a bound on its iterations. */
  readonly volumes: string[][] = [];
  /** The type of each variable that is declared at the top. */
  readonly locals = new Map<string, string>();
  /** Functions that go before it. The seed takes the place of `_SEED` in their names. */
  readonly helpers: string[] = [];
  readonly #blocks: Block[] = [{ lines: [], rows: new Set() }];
  #scalars = 0;

  constructor(
    readonly random: Random,
    readonly style: Style,
  ) {}

  get lines(): readonly string[] {
    return this.#blocks[0]!.lines;
  }

  /** Outermost first. */
  get indices(): Index[] {
    return this.#blocks.flatMap(({ index }) => index ?? []);
  }

  line(text: string): void {
    const comment = this.random.chance(0.04) ? this.random.pick([" // as in the paper", " /* hot */"]) : "";
    this.#blocks.at(-1)!.lines.push(text + comment);
  }

  /** An `if`, an `else` or a loop. A lone statement often goes without braces. */
  block(head: string, body: () => void, index?: Index): void {
    this.#blocks.push({ ...(index && { index }), lines: [], rows: new Set() });
    body();
    const { rows, lines } = this.#blocks.pop()!;
    const inner = [...rows, ...lines];
    const statements = inner.filter((line) => /^[^\s}]/.test(line));
    const isBare =
      statements.length === 1 && (index !== undefined || inner.length === 1) && this.random.chance(0.6);
    const indented = inner.map((line) => this.style.indent + line);
    this.#blocks.at(-1)!.lines.push(...(isBare ? [head, ...indented] : [`${head} {`, ...indented, "}"]));
  }

  #variable(type: string, name: string): string {
    if (!this.style.declaresFirst) return `${type} ${name}`;
    this.locals.set(name, type);
    return name;
  }

  #header({ name, size, margin }: Index, { below, above, descending }: LoopShape): string {
    const { random, style } = this;
    const isUnsigned = hasUnsignedBounds(style);
    const first = above === undefined ? `${margin}` : plus(above.name, random.between(0, 1));
    const [limit, beyond] = below === undefined ? [size, -margin] : [below.name, random.between(0, 1)];
    const counter = this.#variable(style.counter, name);
    if (descending && !isUnsigned)
      return `${counter} = ${plus(limit, beyond - 1)}; ${name} >= ${first}; ${name}--`;
    if (descending && beyond >= 0) return `${counter} = ${plus(limit, beyond)}; ${name}-- > ${first};`;
    const tests = [
      beyond < 0 && isUnsigned ? `${name} + ${margin} < ${limit}` : `${name} < ${plus(limit, beyond)}`,
    ];
    if (random.chance(0.2)) {
      tests.push(
        isUnsigned && beyond < 1
          ? `${name} + ${1 - beyond} <= ${limit}`
          : `${name} <= ${plus(limit, beyond - 1)}`,
      );
      if (first === "0" && beyond === 0) tests.push(`${name} != ${limit}`, `${limit} > ${name}`);
    }
    const step =
      random.chance(0.02) && !tests.at(-1)!.includes("!=") && tests.length === 1 ? "i += 2" : style.increment;
    return `${counter} = ${first}; ${random.pick(tests)}; ${step.replace("i", name)}`;
  }

  loop(size: string, shape: LoopShape, body: (index: Index) => void): void {
    const outer = this.indices;
    const name = size === "steps" ? "t" : "ijkluv"[outer.filter((each) => each.size !== "steps").length]!;
    const index = { name, size, margin: shape.margin ?? 0 };
    this.volumes.push([...outer, index].map((each) => each.size));
    const header = this.#header(index, shape);
    const [start, test, step] = header.split("; ");
    const isWhile =
      this.style.declaresFirst &&
      outer.length > 0 &&
      step !== undefined &&
      !shape.continues &&
      this.random.chance(0.15);
    if (isWhile) this.line(`${start};`);
    const inside = (): void => {
      body(index);
      if (isWhile) this.line(`${step};`);
    };
    this.block(isWhile ? `while (${test})` : `for (${header})`, inside, index);
  }

  /** One loop inside another, for each size. */
  loops(
    sizes: readonly string[],
    shape: (size: string) => LoopShape,
    body: (indices: Index[]) => void,
  ): void {
    const [size, ...rest] = sizes;
    if (size === undefined) body([]);
    else this.loop(size, shape(size), (index) => this.loops(rest, shape, (inner) => body([index, ...inner])));
  }

  /** Declares or assigns a new scalar. */
  scalar(value: string, type: string = isReal(this.style) ? this.style.element : "int"): string {
    const name = `s${this.#scalars++}`;
    this.line(`${this.#variable(type, name)} = ${value};`);
    return name;
  }

  array(extents: readonly string[]): ArrayVariable {
    const array = { name: "ABCDEFGHIJKLMNOPQRSUVWXYZ"[this.arrays.length]!, extents };
    this.arrays.push(array);
    return array;
  }

  /** An index, moved by at most its margin. */
  near({ name, margin }: Index): string {
    return plus(name, this.random.between(-margin, margin));
  }

  element({ name, extents }: ArrayVariable, subscripts: readonly string[]): string {
    const { style } = this;
    if (style.subscripts === "vla") return name + subscripts.map((subscript) => `[${subscript}]`).join("");
    if (extents.length === 2) {
      const [row, column] = subscripts as [string, string];
      if (style.subscripts === "macro") return `${name}[IDX(${row}, ${column}, ${extents[1]})]`;
      if (style.subscripts === "strided") return `${name}[${factor(row)} * ld${name} + ${column}]`;
      const home = this.#blocks.find(({ index }) => index?.name === row);
      if (style.subscripts === "rows" && home !== undefined) {
        home.rows.add(`${style.element} *${name}_${row} = ${name} + ${row} * ${factor(extents[1]!)};`);
        return `${name}_${row}[${column}]`;
      }
    }
    return `${name}[${subscripts.reduce((outer, inner, k) => `${factor(outer)} * ${factor(extents[k]!)} + ${inner}`)}]`;
  }

  store(
    array: ArrayVariable,
    subscripts: readonly string[],
    operator: "=" | "+=" | "-=",
    value: string,
  ): void {
    this.written.add(array);
    const target = this.element(array, subscripts);
    const whole = operator === "=" ? value : `${target} ${operator[0]} ${factor(value)}`;
    this.line(isReal(this.style) ? `${target} ${operator} ${value};` : `${target} = ${factor(whole)} & 31;`);
  }
}
