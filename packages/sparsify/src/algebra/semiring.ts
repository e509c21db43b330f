import { InputError } from "@x/base";
import { functionArity, type Operator } from "../notation/operators";
import { errorAt, parseExpression, type Syntax } from "../notation/syntax";
import { access, apply, type Term } from "../notation/term";

/**
 * New meanings for `+` (and `sum`) and `*`. Both must be associative and commutative, and `multiply` must
 * distribute over `add`.
 */
export interface Semiring {
  /** An expression in `a` and `b`, such as `min(a, b)`. */
  readonly add: string;
  /** An expression in `a` and `b`, such as `a + b`. */
  readonly multiply: string;
  /** The identity of `add`, and the value of an absent entry. In integers, ±Infinity is the extreme one. */
  readonly zero: number;
}

/** The semirings that need no definition. */
export type SemiringName = "min-plus" | "max-plus" | "max-times" | "max-min" | "or-and";

const builtIn: Readonly<Record<SemiringName, Semiring>> = {
  "min-plus": { add: "min(a, b)", multiply: "a + b", zero: Number.POSITIVE_INFINITY },
  "max-plus": { add: "max(a, b)", multiply: "a + b", zero: Number.NEGATIVE_INFINITY },
  "max-times": { add: "max(a, b)", multiply: "a * b", zero: 0 },
  "max-min": { add: "max(a, b)", multiply: "min(a, b)", zero: Number.NEGATIVE_INFINITY },
  "or-and": { add: "max(a != 0, b != 0)", multiply: "(a != 0) * (b != 0)", zero: 0 },
};

/** The operations are terms in the scalars `a` and `b`. */
export interface ParsedSemiring {
  readonly add: Term;
  readonly mul: Term;
  readonly zero: number;
}

function parseOperation(source: string): Term {
  const termOf = (node: Syntax): Term => {
    if (node.kind === "number") return { kind: "literal", text: node.text };
    if (node.kind === "name" && (node.name === "a" || node.name === "b")) return access(node.name, []);
    if (node.kind === "operator") return apply(node.operator, ...node.operands.map(termOf));
    if (node.kind === "call" && functionArity.get(node.name) === node.operands.length) {
      return apply(node.name as Operator, ...node.operands.map(termOf));
    }
    throw errorAt(source, node.start, "a semiring's operations may use only a, b, numbers and functions");
  };
  return termOf(parseExpression(source));
}

export function parseSemiring(semiring: Semiring | SemiringName): ParsedSemiring {
  if (typeof semiring === "string" && !Object.hasOwn(builtIn, semiring)) {
    throw new InputError({
      message: `unknown semiring '${semiring}'`,
      help: `Use one of ${Object.keys(builtIn).join(", ")}, or define add, multiply and zero.`,
    });
  }
  const { add, multiply, zero } = typeof semiring === "string" ? builtIn[semiring] : semiring;
  if (Number.isNaN(zero)) throw new InputError({ message: "a semiring's zero can't be NaN" });
  return { add: parseOperation(add), mul: parseOperation(multiply), zero };
}
