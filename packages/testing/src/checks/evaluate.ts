import { max, min } from "@x/base";
import { type ArithmeticType, commonType, INT, integerType, LONG, promoted, ULONG, wrap } from "../c-types";
import { type CType, InvalidExpression, type Syntax } from "./parse";

/** An object in memory. */
export interface Location {
  readonly type: CType;
  readonly address: bigint;
}

/** The variables that an expression can see. */
export interface Scope {
  variable(name: string): Location | undefined;
  /** The integer or address stored there. */
  read(location: Location): bigint;
  /** Widens every variable and cast to `__int128`, for formulas that are meant as mathematics. */
  readonly exact?: boolean;
}

/** An integer, or the address that a pointer holds. */
export interface CValue {
  readonly type: CType;
  readonly value: bigint;
}

/** Evaluating the expression is undefined behaviour, such as signed overflow. */
export class UndefinedEvaluation extends Error {}

export function sizeOf(type: CType): bigint {
  switch (type.kind) {
    case "pointer":
      return 8n;
    case "array":
      return type.length * sizeOf(type.element);
    case "record":
      return type.bytes;
    default:
      return BigInt(type.bits / 8);
  }
}

/** The value of an expression by C's rules. Pointers compare as flat addresses. */
export function evaluate(syntax: Syntax, scope: Scope): CValue {
  switch (syntax.kind) {
    case "literal":
      return syntax;
    case "name":
    case "member":
      return load(locate(syntax, scope), scope);
    case "sizeof":
      return {
        type: ULONG,
        value: sizeOf(isPlace(syntax.of) ? locate(syntax.of, scope).type : evaluate(syntax.of, scope).type),
      };
    case "cast":
      return widened(converted(evaluate(syntax.operand, scope), syntax.type), scope);
    case "choice": {
      const [taken, other] = evaluate(syntax.test, scope).value
        ? [syntax.yes, syntax.no]
        : [syntax.no, syntax.yes];
      const result = evaluate(taken, scope);
      const otherType = typeOfUnevaluated(other, scope);
      return result.type.kind === "integer" && otherType?.kind === "integer"
        ? converted(result, commonType(result.type, otherType))
        : result;
    }
    case "unary":
      return unary(syntax, scope);
    case "binary": {
      const { operator } = syntax;
      const left = evaluate(syntax.left, scope);
      if (operator === "&&") return truth(left.value !== 0n && evaluate(syntax.right, scope).value !== 0n);
      if (operator === "||") return truth(left.value !== 0n || evaluate(syntax.right, scope).value !== 0n);
      const right = evaluate(syntax.right, scope);
      return left.type.kind === "pointer" || right.type.kind === "pointer"
        ? onPointers(left, operator, right)
        : onIntegers(left, operator, right);
    }
  }
}

/** The object that an expression such as `p->n` or `rows[1]` names. */
export function locate(syntax: Syntax, scope: Scope): Location {
  if (syntax.kind === "name") {
    const variable = scope.variable(syntax.name);
    if (!variable) throw new InvalidExpression(`${syntax.name} is not a variable here`);
    return variable;
  }
  if (syntax.kind === "member") {
    const { type, address } = locate(syntax.record, scope);
    const member = type.kind === "record" ? type.member(syntax.name) : undefined;
    if (!member) throw new InvalidExpression(`there is no member ${syntax.name}`);
    return { type: member.type, address: address + member.offset };
  }
  if (syntax.kind !== "unary" || syntax.operator !== "*") throw new InvalidExpression("expected an object");
  const { type, value } = evaluate(syntax.operand, scope);
  if (type.kind !== "pointer") throw new InvalidExpression("expected a pointer");
  return { type: type.target(), address: value };
}

function isPlace(syntax: Syntax): boolean {
  return (
    syntax.kind === "name" || syntax.kind === "member" || (syntax.kind === "unary" && syntax.operator === "*")
  );
}

/** With every variable 1, an operand that must not run can still show its type. */
function typeOfUnevaluated(syntax: Syntax, scope: Scope): CType | undefined {
  try {
    return evaluate(syntax, { variable: (name) => scope.variable(name), read: () => 1n }).type;
  } catch (error) {
    if (error instanceof UndefinedEvaluation) return undefined;
    throw error;
  }
}

function load({ type, address }: Location, scope: Scope): CValue {
  if (type.kind === "array") return { type: { kind: "pointer", target: () => type.element }, value: address };
  if (type.kind === "record" || type.kind === "float")
    throw new InvalidExpression("expected an integer or pointer");
  return widened(converted({ type, value: scope.read({ type, address }) }, type), scope);
}

function widened({ type, value }: CValue, { exact }: Scope): CValue {
  return { type: exact && type.kind === "integer" ? integerType(128, true) : type, value };
}

function converted({ value }: CValue, type: CType): CValue {
  if (type.kind === "float") throw new InvalidExpression("floating point is not exact");
  return { type, value: wrap(value, type.kind === "integer" ? type : ULONG) };
}

function truth(holds: boolean): CValue {
  return { type: INT, value: holds ? 1n : 0n };
}

function integerTypeOf({ type }: CValue): ArithmeticType {
  if (type.kind !== "integer") throw new InvalidExpression("expected an integer");
  return type;
}

function checked(exact: bigint, type: ArithmeticType): CValue {
  const value = wrap(exact, type);
  if (type.signed && value !== exact) throw new UndefinedEvaluation(`${exact} overflows ${type.name}`);
  return { type, value };
}

function unary(syntax: Syntax & { kind: "unary" }, scope: Scope): CValue {
  if (syntax.operator === "*") return load(locate(syntax, scope), scope);
  if (syntax.operator === "&") {
    const { type, address } = locate(syntax.operand, scope);
    return { type: { kind: "pointer", target: () => type }, value: address };
  }
  const operand = evaluate(syntax.operand, scope);
  if (syntax.operator === "!") return truth(operand.value === 0n);
  const { value } = operand;
  const exact = syntax.operator === "-" ? -value : syntax.operator === "~" ? ~value : value;
  return checked(exact, promoted(integerTypeOf(operand)));
}

const RELATIONS: Readonly<Record<string, (a: bigint, b: bigint) => boolean>> = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
};

const ARITHMETIC: Readonly<Record<string, (a: bigint, b: bigint) => bigint>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  min,
  max,
};

function onIntegers(left: CValue, operator: string, right: CValue): CValue {
  if (operator === "<<" || operator === ">>") {
    const type = promoted(integerTypeOf(left));
    if (right.value < 0n || right.value >= type.bits || (operator === "<<" && left.value < 0n)) {
      throw new UndefinedEvaluation(`${left.value} ${operator} ${right.value} is undefined`);
    }
    return checked(operator === "<<" ? left.value << right.value : left.value >> right.value, type);
  }
  const type = commonType(integerTypeOf(left), integerTypeOf(right));
  const [a, b] = [wrap(left.value, type), wrap(right.value, type)];
  const relation = RELATIONS[operator];
  if (relation) return truth(relation(a, b));
  if (operator === "/" || operator === "%") {
    if (b === 0n) throw new UndefinedEvaluation("division by zero");
    checked(a / b, type);
  }
  return checked(ARITHMETIC[operator]!(a, b), type);
}

function onPointers(left: CValue, operator: string, right: CValue): CValue {
  const relation = RELATIONS[operator];
  if (relation) return truth(relation(left.value, right.value));
  if (left.type.kind !== "pointer") {
    if (operator === "+") return onPointers(right, operator, left);
  } else if (right.type.kind === "pointer") {
    if (operator === "-") return checked((left.value - right.value) / sizeOf(left.type.target()), LONG);
  } else if (operator === "+" || operator === "-") {
    // Compilers take a 64-bit index as signed, so `p + (size_t)-1` is `p - 1`.
    const index = integerTypeOf(right).bits === 64 ? wrap(right.value, LONG) : right.value;
    const address = ARITHMETIC[operator]!(left.value, index * sizeOf(left.type.target()));
    return { type: left.type, value: wrap(address, ULONG) };
  }
  throw new InvalidExpression(`${operator} does not apply to a pointer`);
}
