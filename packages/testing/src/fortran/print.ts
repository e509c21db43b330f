// A generated nest as Fortran. Each array is declared in one of the ways that flang compiles differently.

import {
  type ArrayVariable,
  addTerm,
  type Condition,
  type Expression,
  type ForLoop,
  type Nest,
  type Statement,
  typeOf,
  type Variable,
} from "../nests/syntax";
import { Random } from "../random";

/** Every dimension runs from −BOUND to BOUND, or may. */
export const BOUND = 300;
export const EXTENT: number = 2 * BOUND + 1;

export interface PrintedFortran {
  /** One statement each. They make a module and a subroutine. */
  readonly statements: readonly string[];
  /** The index of each loop's `do` among them. */
  readonly starts: ReadonlyMap<ForLoop, number>;
  /** The scalars and arrays that are declared in a `block`. */
  readonly blockLocals: ReadonlySet<Variable>;
}

const FORMS = {
  restrict: ["constant", "explicit", "assumed", "contiguous", "allocatable", "component"],
  pointer: ["pointer", "target"],
  global: ["module", "common", "owned"],
  local: ["constant"],
} as const;

const FUNCTIONS: Readonly<Record<string, string>> = {
  "%": "mod",
  "&": "iand",
  "|": "ior",
  "^": "ieor",
  ">>": "shifta",
  "<<": "shiftl",
};
const RELATIONS: Readonly<Record<string, string>> = { "!=": "/=", "&&": ".and.", "||": ".or." };

export function rankOf({ extents, storage }: ArrayVariable): number {
  return extents.length + Number(storage === "pointer" || storage === "restrict");
}

function typeName({ type }: Variable): string {
  return `${type.kind === "float" ? "real" : "integer"}(${type.bits === 64 ? 8 : 4})`;
}

/** The first, the last and the step of a loop. */
export function controlOf({ start, test, step }: ForLoop): {
  first: Expression;
  limits: Expression[];
  step: Expression;
  isDown: boolean;
} {
  const limitsOf = (each: Condition): Expression[] =>
    each.kind === "logical"
      ? [...limitsOf(each.left), ...limitsOf(each.right)]
      : [addTerm(each.right, { "<": -1, ">": 1 }[each.operator as string] ?? 0)];
  return { first: start.value!, limits: limitsOf(test), step: step.value, isDown: step.operator === "-" };
}

class Printer {
  readonly moduleLines: string[] = [];
  readonly declarations: string[] = [];
  readonly body: string[] = [];
  readonly starts = new Map<ForLoop, number>();
  readonly blockLocals = new Set<Variable>();
  readonly components: string[] = [];
  readonly #components = new Set<Variable>();

  constructor(
    readonly nest: Nest,
    readonly random: Random,
  ) {}

  /** Returns its name in the list of dummy arguments, if it is in that. */
  declare(variable: Variable, into = this.declarations): string[] {
    const [type, { name }] = [typeName(variable), variable];
    if (variable.kind === "scalar") {
      const isDummy = this.nest.parameters.includes(variable);
      into.push(`${type}${isDummy ? this.random.pick(["", ", intent(in)", ", value"]) : ""} :: ${name}`);
      return [name];
    }
    const shaped = (bounds: string) => `${name}(${Array(rankOf(variable)).fill(bounds).join(", ")})`;
    const whole = shaped(variable.storage === "local" ? "0:1" : `-${BOUND}:${BOUND}`);
    const form = this.random.pick(FORMS[variable.storage]);
    const text = {
      constant: `${type} :: ${whole}`,
      explicit: `${type} :: ${shaped("-bound:bound")}`,
      assumed: `${type} :: ${shaped(`-${BOUND}:`)}`,
      contiguous: `${type}, contiguous :: ${shaped(`-${BOUND}:`)}`,
      target: `${type}, target :: ${shaped(`-${BOUND}:`)}`,
      pointer: `${type}, pointer :: ${shaped(":")}`,
      allocatable: `${type}, allocatable :: ${shaped(":")}`,
    };
    if (form === "module" || form === "owned")
      this.moduleLines.push(form === "module" ? text.constant : text.allocatable);
    else if (form === "common") into.push(text.constant, `common /${this.nest.name}c/ ${name}`);
    else if (form === "component") {
      this.components.push(text.allocatable);
      this.#components.add(variable);
    } else {
      into.push(text[form]);
      return [name];
    }
    return [];
  }

  statements(list: readonly Statement[], isInLoop: boolean): void {
    let blocks = 0;
    for (const node of list) {
      if (node.kind === "declare" && isInLoop && this.random.chance(0.5)) {
        blocks++;
        this.body.push("block");
        this.declare(node.variable, this.body);
        this.blockLocals.add(node.variable);
      } else if (node.kind === "declare") this.declare(node.variable);
      this.#statement(node, isInLoop);
    }
    for (; blocks > 0; blocks--) this.body.push("end block");
  }

  #statement(node: Statement, isInLoop: boolean): void {
    const { body } = this;
    if (node.kind === "declare") {
      if (node.value) body.push(`${node.variable.name} = ${this.#expression(node.value)}`);
    } else if (node.kind === "assign") {
      const { target, operator, value } = node;
      const result: Expression = operator ? { kind: "binary", operator, left: target, right: value } : value;
      body.push(`${this.#expression(target)} = ${this.#expression(result)}`);
    } else if (node.kind === "if") {
      body.push(`if (${this.#condition(node.test)}) then`);
      this.#statement(node.body, isInLoop);
      body.push("end if");
    } else if (node.kind === "for") {
      const { first, limits, step, isDown } = controlOf(node);
      const { variable } = node.start;
      const last = limits.length > 1 ? this.#call("min", limits) : this.#expression(limits[0]!);
      const by = `${isDown ? "-" : ""}${this.#expression(step)}`;
      this.declare(variable);
      this.starts.set(node, body.length);
      body.push(`do ${variable.name} = ${this.#expression(first)}, ${last}${by === "1" ? "" : `, ${by}`}`);
      this.statements(node.body, true);
      body.push("end do");
    } else body.push({ continue: "cycle", break: "exit", return: "return" }[node.kind]);
  }

  /** The integer arguments of an intrinsic must be of one kind. */
  #call(name: string, operands: readonly Expression[], ...others: string[]): string {
    const isWide = operands.some((each) => typeOf(each).bits === 64);
    const texts = operands.map((each) =>
      isWide && typeOf(each).bits < 64 ? `int(${this.#expression(each)}, 8)` : this.#expression(each),
    );
    return `${name}(${[...texts, ...others].join(", ")})`;
  }

  #condition(node: Condition): string {
    const operator = RELATIONS[node.operator] ?? node.operator;
    return node.kind === "logical"
      ? `(${this.#condition(node.left)}) ${operator} (${this.#condition(node.right)})`
      : `${this.#expression(node.left)} ${operator} ${this.#expression(node.right)}`;
  }

  #expression(node: Expression): string {
    switch (node.kind) {
      case "constant":
        return node.value < 0 ? `(${node.value})` : `${node.value}`;
      case "variable":
        return node.variable.name;
      case "element": {
        const subscripts = node.subscripts.toReversed().map((each) => this.#expression(each));
        return `${this.#components.has(node.array) ? "g%" : ""}${node.array.name}(${subscripts.join(", ")})`;
      }
      case "cast":
        throw new Error("Fortran has no conversion that wraps around");
      case "choice":
        return this.#call("merge", [node.yes, node.no], this.#condition(node.test));
      case "binary": {
        const name = FUNCTIONS[node.operator];
        if (name !== undefined) return this.#call(name, [node.left, node.right]);
        const operand = (each: Expression) =>
          each.kind === "binary" ? `(${this.#expression(each)})` : this.#expression(each);
        const left =
          node.operator === "+" || node.operator === "-" ? this.#expression(node.left) : operand(node.left);
        return `${left} ${node.operator} ${operand(node.right)}`;
      }
    }
  }
}

/** Precondition: the nest has neither the feature `wrapping` nor `widths`. */
export function printFortran(nest: Nest, seed: number): PrintedFortran {
  const printer = new Printer(nest, new Random(seed));
  const dummies = [...nest.parameters, ...nest.globals].flatMap((each) => printer.declare(each));
  printer.statements(nest.body, false);
  const { moduleLines, components, declarations, body, starts, blockLocals } = printer;
  const head = [
    ...[
      `module ${nest.name}m`,
      "type parts",
      "integer :: unused",
      ...components,
      "end type",
      ...moduleLines,
      "end module",
    ],
    ...[
      `subroutine ${nest.name}(${[...dummies, "bound", "g"].join(", ")})`,
      `use ${nest.name}m`,
      "implicit none",
    ],
    ...["integer :: bound", "type(parts) :: g", ...declarations],
  ];
  return {
    statements: [...head, ...body, "end subroutine"],
    starts: new Map([...starts].map(([loop, index]) => [loop, head.length + index])),
    blockLocals,
  };
}

/** The lines of a statement in either source form, continued wherever one is full. */
export function linesOf(statement: string, isFixed: boolean): string[] {
  const parts = statement.match(/.{1,66}/g)!;
  if (isFixed) return parts.map((part, k) => `     ${k === 0 ? " " : "+"}${part.toUpperCase()}`);
  return parts.map((part, k) => `${k === 0 ? "" : "&"}${part}${k < parts.length - 1 ? "&" : ""}`);
}
