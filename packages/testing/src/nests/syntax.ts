import { type ArithmeticType, commonType, INT, promoted } from "../c-types";

/** A parameter or local of arithmetic type. */
export interface Scalar {
  readonly kind: "scalar";
  readonly name: string;
  readonly type: ArithmeticType;
}

/** An array, or a pointer parameter that is used as one. */
export interface ArrayVariable {
  readonly kind: "array";
  readonly name: string;
  readonly type: ArithmeticType;
  readonly storage: "pointer" | "restrict" | "global" | "local";
  /** Outermost first. A pointer has none for its first subscript. */
  readonly extents: readonly number[];
}

export type Variable = Scalar | ArrayVariable;

export type Operator = "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>";
export type Relation = "<" | "<=" | ">" | ">=" | "==" | "!=";

export type Place =
  | { readonly kind: "variable"; readonly variable: Scalar }
  | {
      readonly kind: "element";
      readonly array: ArrayVariable;
      readonly subscripts: readonly Expression[];
      /** Accesses the bytes there as this type, with no alignment and no type tag. */
      readonly as?: ArithmeticType;
    };

export type Expression =
  | Place
  | { readonly kind: "constant"; readonly value: number }
  | {
      readonly kind: "binary";
      readonly operator: Operator;
      readonly left: Expression;
      readonly right: Expression;
    }
  | { readonly kind: "cast"; readonly type: ArithmeticType; readonly operand: Expression }
  | { readonly kind: "choice"; readonly test: Condition; readonly yes: Expression; readonly no: Expression };

export type Condition =
  | {
      readonly kind: "compare";
      readonly operator: Relation;
      readonly left: Expression;
      readonly right: Expression;
    }
  | {
      readonly kind: "logical";
      readonly operator: "&&" | "||";
      readonly left: Condition;
      readonly right: Condition;
    };

export interface Assignment {
  readonly kind: "assign";
  readonly target: Place;
  /** Makes it a compound assignment. */
  readonly operator?: Operator;
  readonly value: Expression;
}

export interface Declaration {
  readonly kind: "declare";
  readonly variable: Variable;
  readonly value?: Expression;
}

export interface ForLoop {
  readonly kind: "for";
  readonly start: Declaration;
  readonly test: Condition;
  readonly step: Assignment;
  readonly body: readonly Statement[];
}

export type Statement =
  | Assignment
  | Declaration
  | ForLoop
  | { readonly kind: "if"; readonly test: Condition; readonly body: Statement }
  | { readonly kind: "continue" | "break" | "return" };

/** A `void` function with one loop nest in it. Names are unique. */
export interface Nest {
  readonly name: string;
  readonly parameters: readonly Variable[];
  readonly globals: readonly ArrayVariable[];
  readonly body: readonly Statement[];
}

export function typeOf(expression: Expression): ArithmeticType {
  switch (expression.kind) {
    case "constant":
      return INT;
    case "variable":
      return expression.variable.type;
    case "element":
      return expression.as ?? expression.array.type;
    case "cast":
      return expression.type;
    case "choice":
      return commonType(typeOf(expression.yes), typeOf(expression.no));
    case "binary":
      return resultType(expression.operator, typeOf(expression.left), typeOf(expression.right));
  }
}

export function resultType(operator: Operator, left: ArithmeticType, right: ArithmeticType): ArithmeticType {
  return operator === "<<" || operator === ">>" ? promoted(left) : commonType(left, right);
}

export function constant(value: number): Expression {
  return { kind: "constant", value };
}

export function use(variable: Scalar): Place {
  return { kind: "variable", variable };
}

export function binary(left: Expression, operator: Operator, right: Expression): Expression {
  return { kind: "binary", operator, left, right };
}

export function compare(left: Expression, operator: Relation, right: Expression): Condition {
  return { kind: "compare", operator, left, right };
}

export function assign(target: Place, value: Expression, operator?: Operator): Assignment {
  return { kind: "assign", target, value, operator };
}

/** `sum + factor * term`, as a person would write it. No `sum` is zero, and no `term` is one. */
export function addTerm(sum: Expression | undefined, factor: number, term?: Expression): Expression {
  if (factor === 0) return sum ?? constant(0);
  const shown = sum ? Math.abs(factor) : factor;
  const product = !term ? constant(shown) : shown === 1 ? term : binary(constant(shown), "*", term);
  return sum ? binary(sum, factor < 0 ? "-" : "+", product) : product;
}

/** A deep copy of the syntax that keeps variables and types, which are compared by identity. */
export function unshare<T>(node: T): T {
  if (Array.isArray(node)) return node.map(unshare) as T;
  if (typeof node !== "object" || node === null || "name" in node) return node;
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, unshare(value)])) as T;
}
