import { InputError } from "@x/base";
import type { ValueType } from "@x/tensor";
import { Block } from "../code/block";
import { and, constant, isConstant, isFloat } from "../code/expressions";
import type { Constant, NumberType } from "../code/ir";
import { analyticFunctions, infixOf, type Operator, type Reducer } from "../notation/operators";
import { subterms, type Term } from "../notation/term";
import { complexOperation, complexResult } from "./complex";
import { realOperation } from "./real";
import type { ParsedSemiring } from "./semiring";
import { differs, named, selectValue, type Value } from "./value";

/** The values of one kernel and the operations on them. Operations on constants fold, and emit nothing. */
export class Arithmetic {
  /** The type of real values, and of the parts of complex ones. */
  readonly scalar: NumberType;
  /** The value of an absent entry. */
  readonly zero: Value;

  constructor(
    readonly type: ValueType,
    readonly semiring?: ParsedSemiring,
  ) {
    this.scalar = type === "complex" ? "f64" : type;
    this.zero = [this.number(semiring?.zero ?? 0)];
    for (const part of semiring === undefined
      ? []
      : [semiring.add, semiring.mul].flatMap((term) => subterms(term))) {
      if (part.kind === "apply") this.check(part.operator, type === "complex");
    }
  }

  get isFloat(): boolean {
    return isFloat(this.scalar);
  }

  /** In integers, an infinity is the extreme value. */
  private number(value: number): Constant {
    if (this.isFloat) return constant(this.scalar, value);
    if (Number.isFinite(value)) return this.literal(String(value))[0] as Constant;
    const limit = 1n << (this.scalar === "i32" ? 31n : 63n);
    return constant(this.scalar, value > 0 ? limit - 1n : -limit);
  }

  literal(text: string): Value {
    const value = Number(text);
    const isInteger = /^-?\d+$/.test(text);
    if (this.isFloat) {
      const rounded = constant(this.scalar, value);
      if (!isInteger || (Number.isFinite(rounded.value) && BigInt(rounded.value) === BigInt(text)))
        return [rounded];
      throw new InputError({
        message: `the integer ${text} is not a value of type ${this.scalar}`,
        help: `Use an integer type, or write ${text}.0 to round it.`,
      });
    }
    const exact = isInteger ? BigInt(text) : Number.isSafeInteger(value) ? BigInt(value) : undefined;
    if (exact === undefined || BigInt.asIntN(this.scalar === "i32" ? 32 : 64, exact) !== exact) {
      throw new InputError({ message: `the number ${text} is not a value of type ${this.type}` });
    }
    return [constant(this.scalar, exact)];
  }

  /** Refuses an operator that this type, or complex operands, can't take. */
  check(operator: Operator, complex: boolean): void {
    const name = infixOf(operator)?.symbol ?? operator;
    if (complex && complexResult(operator) === undefined) {
      throw new InputError({
        message: `'${name}' is not defined for complex values`,
        help: "Apply it to abs, real or imag of them.",
      });
    }
    if (
      !this.isFloat &&
      (operator === "pow" || (analyticFunctions as readonly string[]).includes(operator))
    ) {
      throw new InputError({ message: `'${name}' is not defined for ${this.type}`, help: "Use f64 or f32." });
    }
    if (this.isFloat && ["and", "or", "xor"].includes(operator)) {
      throw new InputError({
        message: `'${name}' works on bits, so it is not defined for ${this.type}`,
        help: "Use i32 or i64.",
      });
    }
  }

  isZero(value: Value | undefined): boolean {
    return value !== undefined && isConstant(differs(value, this.zero), 0);
  }

  /** `complex` asks for the complex form even of real operands. */
  operate(block: Block, operator: Operator, operands: readonly Value[], complex = false): Value {
    if (this.semiring === undefined || (operator !== "add" && operator !== "mul")) {
      return ordinary(block, operator, operands, complex);
    }
    const [a, b] = operands.map((operand) => named(block, "operand", operand)) as [Value, Value];
    const evaluate = (term: Term): Value => {
      if (term.kind === "apply") return ordinary(block, term.operator, term.operands.map(evaluate), false);
      if (term.kind === "literal") return this.literal(term.text);
      return term.kind === "access" && term.tensor === "a" ? a : b;
    };
    const result = evaluate(this.semiring[operator]);
    const wraps = !this.isFloat && !Number.isFinite(this.semiring.zero);
    if (operator === "add" || (this.semiring.absorbs && !wraps)) return result;
    // A zero that a dense tensor holds must give what an absent entry does.
    return selectValue(and(differs(a, this.zero), differs(b, this.zero)), result, this.zero);
  }

  /** Whether factors may change places, as far as some sample values show. */
  get commutes(): boolean {
    const samples = [1, 2, 3, 7].map((value): Value => [this.number(value)]);
    const times = (a: Value, b: Value) => this.operate(new Block(), "mul", [a, b]);
    return samples.every((a) => samples.every((b) => isConstant(differs(times(a, b), times(b, a)), 0)));
  }

  /** The result of a reduction over nothing or, for an arg-reduction, the value that it starts from. */
  identity(reducer: Reducer): Value {
    if (reducer === "sum") return this.zero;
    if (reducer === "prod") return [this.number(1)];
    return [this.number(stepOf(reducer) === "min" ? Number.POSITIVE_INFINITY : Number.NEGATIVE_INFINITY)];
  }
}

/** The operator that a reduction repeats. */
export function stepOf(reducer: Reducer): Operator {
  return ({ sum: "add", prod: "mul", min: "min", max: "max", argmin: "min", argmax: "max" } as const)[
    reducer
  ];
}

function ordinary(block: Block, operator: Operator, operands: readonly Value[], complex: boolean): Value {
  const sameOnReals = operator === "add" || operator === "sub" || operator === "mul" || operator === "neg";
  return operands.some((operand) => operand.length === 2) || (complex && !sameOnReals)
    ? complexOperation(block, operator, operands)
    : [realOperation(block, operator, operands[0]![0], operands[1]?.[0])];
}
