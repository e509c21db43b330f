/** How a language writes integer expressions and conditions, beyond `+ - * /`, `==` and the comparisons of order. */
export interface ExpressionSyntax {
  readonly and: string;
  readonly or: string;
  readonly unequal: string;
  /** Whether it has unsigned types, operators on bits, and conversions that wrap around. */
  readonly hasModularArithmetic: boolean;
  truth(value: boolean): string;
  /** An operand, converted to an integer type. */
  convert(operand: string, type: string): string;
  /** A natural number, in `type` if it has literals of that type. */
  literal(value: bigint, type: string | undefined): { readonly text: string; readonly hasType: boolean };
  /** This and `extreme` give operands. `type`, if there is one, is the one in which the parts were written. */
  choice(
    condition: string,
    ifTrue: string,
    ifFalse: string,
    options: { readonly forReading: boolean; readonly type: string | undefined },
  ): string;
  extreme(kind: "min" | "max", a: string, b: string, type: string | undefined): string;
  /** Rounds towards zero. If `b` may be zero, the result is then zero. It needs parentheses unless it `isOperand`. */
  divide(
    kind: "quotient" | "remainder",
    [a, b]: readonly [string, string],
    options: { readonly mayBeZero: boolean; readonly forReading: boolean; readonly type: string | undefined },
  ): { readonly text: string; readonly isOperand: boolean };
}

const SUFFIXES: Readonly<Record<string, string>> = { long: "L", "long long": "LL" };

/** That of C and C++. */
export const C_SYNTAX: ExpressionSyntax = {
  and: "&&",
  or: "||",
  unequal: "!=",
  hasModularArithmetic: true,
  truth: (value) => (value ? "1" : "0"),
  convert: (operand, type) => (operand.startsWith(`(${type})`) ? operand : `(${type})${operand}`),
  literal(value, type) {
    const suffix = SUFFIXES[type ?? ""];
    return {
      text: (value >> 63n === 0n ? `${value}` : `(__int128)${value}u`) + (suffix ?? ""),
      hasType: !!suffix,
    };
  },
  choice: (condition, ifTrue, ifFalse) => `(${condition} ? ${ifTrue} : ${ifFalse})`,
  extreme: (kind, a, b) => `(${a} ${kind === "min" ? "<" : ">"} ${b} ? ${a} : ${b})`,
  divide(kind, [a, b], { mayBeZero }) {
    const text = `${a} ${kind === "quotient" ? "/" : "%"} ${b}`;
    return mayBeZero ? { text: `(${b} != 0 ? ${text} : 0)`, isOperand: true } : { text, isOperand: false };
  },
};
