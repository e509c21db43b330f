import { isConstant, isFloat, variable } from "../code/expressions";
import {
  comparisonNames,
  type Expr,
  elementBytes,
  type LibraryFunction,
  type Load,
  libraryFunctions,
  type Operation,
  type Place,
  type Type,
  type Variable,
} from "../code/ir";
import { contains } from "../code/walk";

/** The first 64 bytes of kernel memory are always zero. */
const zeroAddress = 0;

type Typed = Pick<Expr, "type" | "vector">;

function machineType(type: Type): "i32" | "i64" | "f32" | "f64" {
  return type === "index" || type === "bool" || type === "array" ? "i32" : type;
}

export const valueType = ({ type, vector }: Typed): string => (vector ? "v128" : machineType(type));

/** What the names of instructions on such values start with. */
function prefixOf({ type, vector }: Typed): string {
  const scalar = machineType(type);
  return vector ? `${scalar}x${scalar.endsWith("64") ? 2 : 4}` : scalar;
}

export const isLibraryCall = (expr: Expr): expr is Operation & { name: LibraryFunction } =>
  expr.kind === "operation" && (libraryFunctions as readonly string[]).includes(expr.name);

/** Whether evaluating an expression that isn't needed might trap, or waste much time. */
function mustBeLazy(expr: Expr): boolean {
  return contains(expr, (part) => {
    const dividesIntegers = part.kind === "operation" && part.name === "div" && !isFloat(part.type);
    return part.kind === "load" || part.kind === "call" || dividesIntegers || isLibraryCall(part);
  });
}

/** Prints expressions in WebAssembly's folded text form. */
export class WatExpressions {
  /** `local` names a variable, which it declares if it is new. */
  constructor(private readonly local: (variable: Variable) => string) {}

  expr(expr: Expr): string {
    switch (expr.kind) {
      case "variable":
        return `(local.get ${this.local(expr)})`;
      case "constant":
        return `(${machineType(expr.type)}.const ${String(expr.value).replace("Infinity", "inf").replace("NaN", "nan")})`;
      case "load":
        return `(${valueType(expr)}.load ${this.place(expr)})`;
      case "call":
        return `(call $${expr.routine.name} ${expr.operands.map((part) => this.expr(part)).join(" ")})`;
      case "operation":
        return this.operation(expr);
    }
  }

  bytes(array: Variable, count: Expr): string {
    return `(i32.shl ${this.expr(count)} (i32.const ${Math.log2(elementBytes(array))}))`;
  }

  address(array: Variable, index: Expr): string {
    const isFirst = index.kind === "constant" && index.value === 0;
    return isFirst ? this.expr(array) : `(i32.add ${this.expr(array)} ${this.bytes(array, index)})`;
  }

  /** The operands of a load or a store, up to the value. */
  place({ array, index, offset }: Place): string {
    // A position is never negative, so the 1 of `positions[p + 1]` can move into the instruction.
    const [base, step] = index.kind === "operation" && index.name === "add" ? index.operands : [];
    if (array.element === "position" && step !== undefined && isConstant(step, 1)) {
      return this.place({ array, index: base!, offset: offset + 1 });
    }
    const bytes = offset * (array.element === "complex" ? 8 : elementBytes(array));
    return `${bytes === 0 ? "" : `offset=${bytes} `}${this.address(array, index)}`;
  }

  private operation(operation: Operation): string {
    const { name, operands } = operation;
    const [a, b, c] = operands as [Expr, Expr, Expr];
    const instruction = (mnemonic: string) =>
      `(${mnemonic} ${operands.map((part) => this.expr(part)).join(" ")})`;
    const prefix = prefixOf(a);
    if (isLibraryCall(operation)) return instruction(`call $${name}`);
    if (operation.vector && comparisonNames.includes(name))
      return `(v128.and ${instruction(`${prefix}.${name}`)} (${prefix}.splat (${a.type}.const 1)))`;
    switch (name) {
      case "select":
        if (b.kind === "load" && !b.vector && b.offset <= 1 && isConstant(c, 0) && !mustBeLazy(b.index)) {
          // Choosing between addresses takes no branch.
          const offset = b.offset === 0 ? "" : `offset=${Math.min(8, elementBytes(b.array))} `;
          const address = `(select ${this.address(b.array, b.index)} (i32.const ${zeroAddress}) ${this.expr(a)})`;
          return `(${valueType(b)}.load ${offset}${address})`;
        }
        return mustBeLazy(b) || mustBeLazy(c) || operation.vector
          ? `(if (result ${valueType(operation)}) ${this.expr(a)} (then ${this.expr(b)}) (else ${this.expr(c)}))`
          : `(select ${this.expr(b)} ${this.expr(c)} ${this.expr(a)})`;
      case "and":
        if (a.type !== "bool" || !mustBeLazy(b)) return instruction(`${prefix}.and`);
        return `(if (result i32) ${this.expr(a)} (then ${this.expr(b)}) (else (i32.const 0)))`;
      case "not":
        return instruction("i32.eqz");
      case "convert":
        return this.conversion(a, operation.type);
      case "advance":
        return this.address(a as Variable, b);
      case "splat":
        return instruction(`${prefixOf(operation)}.splat`);
      case "gather": {
        const bits = 128 / operands.length;
        const [first, ...rest] = operands.map((part) => this.place(part as Load));
        const withLane = (vector: string, place: string, at: number) =>
          `(v128.load${bits}_lane ${at + 1} ${place} ${vector})`;
        return rest.reduce(withLane, `(v128.load${bits}_zero ${first})`);
      }
      case "total": {
        const spare = this.local({ ...variable("lanes", a.type, true), vector: true });
        const lane = (at: number) =>
          `(${prefix}.extract_lane ${at} (local.${at === 0 ? `tee ${spare} ${this.expr(a)}` : `get ${spare}`}))`;
        const pair = (at: number) => `(${a.type}.add ${lane(at)} ${lane(at + 1)})`;
        return prefix.endsWith("2") ? pair(0) : `(${a.type}.add ${pair(0)} ${pair(2)})`;
      }
      case "neg":
        return isFloat(a.type) || a.vector
          ? instruction(`${prefix}.neg`)
          : `(${prefix}.sub (${prefix}.const 0) ${this.expr(a)})`;
      case "min":
      case "max":
        return isFloat(a.type) ? instruction(`${prefix}.${name}`) : this.integerExtremum(name, a, b);
      default: {
        const isSigned = !isFloat(a.type) && ["div", "shr", "lt", "le", "gt", "ge"].includes(name);
        return instruction(`${prefix}.${name}${isSigned ? "_s" : ""}`);
      }
    }
  }

  private integerExtremum(name: "min" | "max", a: Expr, b: Expr): string {
    const [first, second] = [a, b].map((operand) => {
      const text = this.expr(operand);
      if (operand.kind === "variable" || operand.kind === "constant") return { once: text, again: text };
      const spare = this.local(variable(name, operand.type, true));
      return { once: `(local.tee ${spare} ${text})`, again: `(local.get ${spare})` };
    });
    const test = `(${prefixOf(a)}.${name === "min" ? "lt_s" : "gt_s"} ${first!.again} ${second!.again})`;
    return `(select ${first!.once} ${second!.once} ${test})`;
  }

  private conversion(value: Expr, type: Type): string {
    const [from, to] = [machineType(value.type), machineType(type)];
    if (from === to) return this.expr(value);
    let mnemonic = to === "i64" ? "extend_i32_s" : "wrap_i64";
    if (isFloat(from))
      mnemonic = isFloat(to) ? `${to === "f64" ? "promote" : "demote"}_${from}` : `trunc_sat_${from}_s`;
    else if (isFloat(to)) mnemonic = `convert_${from}_s`;
    return `(${to}.${mnemonic} ${this.expr(value)})`;
  }
}
