import { InputError } from "@x/base";
import { checkField, checkOptions } from "@x/tensor/internal";
import { functionArity, type Operator } from "../notation/operators";
import { errorAt, parseExpression, type Syntax } from "../notation/syntax";
import { access, apply, type Term } from "../notation/term";

/**
 * New meanings for `+` (and `sum`) and `*`. `add` must be associative and commutative. So must a `multiply` that
 * commutes, and it must distribute over `add`: products with any other are computed as written.
 */
export interface Semiring {
  /** An expression in `a` and `b`, such as `min(a, b)`. */
  readonly add: string;
  /** An expression in `a` and `b`, such as `a + b`. If either is `zero`, so is the product, whatever this says. */
  readonly multiply: string;
  /** The identity of `add`, and the value of an absent entry. In integers, ±Infinity is the extreme one. */
  readonly zero: number;
}

/** The semirings that need no definition. */
export type SemiringName =
  "min-plus" | "max-plus" | "max-times" | "max-min" | "or-and" | "min-first" | "min-second";

const builtIn: Readonly<Record<SemiringName, Semiring>> = {
  "min-plus": { add: "min(a, b)", multiply: "a + b", zero: Number.POSITIVE_INFINITY },
  "max-plus": { add: "max(a, b)", multiply: "a + b", zero: Number.NEGATIVE_INFINITY },
  "max-times": { add: "max(a, b)", multiply: "a * b", zero: 0 },
  "max-min": { add: "max(a, b)", multiply: "min(a, b)", zero: Number.NEGATIVE_INFINITY },
  "or-and": { add: "max(a != 0, b != 0)", multiply: "(a != 0) * (b != 0)", zero: 0 },
  "min-first": { add: "min(a, b)", multiply: "a", zero: Number.POSITIVE_INFINITY },
  "min-second": { add: "min(a, b)", multiply: "b", zero: Number.POSITIVE_INFINITY },
};

/** The operations are terms in the scalars `a` and `b`. */
export interface ParsedSemiring {
  readonly add: Term;
  readonly mul: Term;
  readonly zero: number;
  /** `mul` is known to give `zero` for `zero` and any finite value. */
  readonly absorbs: boolean;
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
  checkField(
    typeof semiring === "string" || (typeof semiring === "object" && semiring !== null),
    "semiring",
    "a name or a definition",
    semiring,
  );
  const { add, multiply, zero } = typeof semiring === "string" ? builtIn[semiring] : semiring;
  checkField(typeof add === "string", "semiring.add", "an expression", add);
  checkField(typeof multiply === "string", "semiring.multiply", "an expression", multiply);
  checkField(typeof zero === "number", "semiring.zero", "a number", zero);
  if (typeof semiring === "object") checkOptions(semiring, ["add", "multiply", "zero"]);
  if (Number.isNaN(zero)) throw new InputError({ message: "a semiring's zero can't be NaN" });
  const absorbs =
    multiply.length > 1 &&
    Object.values(builtIn).some((known) => known.multiply === multiply && known.zero === zero);
  return { add: parseOperation(add), mul: parseOperation(multiply), zero, absorbs };
}

/** The value of an absent entry: the semiring's zero, or 0 in ordinary arithmetic. */
export function zeroOf(semiring: Semiring | SemiringName | undefined): number {
  return semiring === undefined ? 0 : parseSemiring(semiring).zero;
}
