import { type ArithmeticType, commonType, INT, LONG, wrap } from "../c-types";
import type { Metadata } from "./metadata";
import type { Position } from "./print-c";
import {
  type Condition,
  type Expression,
  type Operator,
  type Place,
  resultType,
  typeOf,
  type Variable,
} from "./syntax";

/** An operand's text, and its C type. */
export interface Operand {
  readonly text: string;
  readonly type: ArithmeticType;
}

/** The opcode for signed, unsigned and floating-point operands. */
const OPCODES: Readonly<Record<Operator, readonly string[]>> = {
  "+": ["add nsw", "add", "fadd"],
  "-": ["sub nsw", "sub", "fsub"],
  "*": ["mul nsw", "mul", "fmul"],
  "/": ["sdiv", "udiv", "fdiv"],
  "%": ["srem", "urem"],
  "&": ["and", "and"],
  "|": ["or", "or"],
  "^": ["xor", "xor"],
  "<<": ["shl", "shl"],
  ">>": ["ashr", "lshr"],
};
const PREDICATES = { "<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne" };

export function irType(type: ArithmeticType, extents: readonly number[] = []): string {
  const element = type.kind === "float" ? type.name : `i${type.bits}`;
  return extents.reduceRight((inner, extent) => `[${extent} x ${inner}]`, element);
}

export function isPointer(variable: Variable): boolean {
  return variable.kind === "array" && (variable.storage === "pointer" || variable.storage === "restrict");
}

export function slotOf(variable: Variable): string {
  return variable.kind === "array" && variable.storage === "global"
    ? `@${variable.name}`
    : `%${variable.name}.addr`;
}

/** Writes the instructions of expressions as clang does before any pass: every variable is in memory. */
export class ExpressionWriter {
  readonly lines: string[] = [];
  scope = "";
  block = "entry";
  #names = 0;

  constructor(
    readonly metadata: Metadata,
    readonly positions: ReadonlyMap<object, Position>,
  ) {}

  fresh(stem: string): string {
    return `${stem}${this.#names++}`;
  }

  location(node: object): string {
    return this.metadata.location(this.positions.get(node)!, this.scope);
  }

  emit(text: string, node: object): void {
    this.lines.push(`  ${text}, !dbg ${this.location(node)}`);
  }

  define(text: string, node: object): string {
    const name = this.fresh("%v.");
    this.emit(`${name} = ${text}`, node);
    return name;
  }

  startBlock(label: string): void {
    this.lines.push(`${label}:`);
    this.block = label;
  }

  /** The operands of a load or store that follow the value: address, alignment and tag. */
  address(place: Place): string {
    const suffix =
      place.kind === "element" && place.as
        ? `align 1, !tbaa ${this.metadata.tag("any")}`
        : `align ${typeOf(place).bits / 8}, !tbaa ${this.metadata.tag(typeOf(place))}`;
    if (place.kind === "variable") return `ptr ${slotOf(place.variable)}, ${suffix}`;
    const { array, subscripts } = place;
    let pointer = slotOf(array);
    if (isPointer(array)) {
      pointer = this.define(
        `load ptr, ptr ${pointer}, align 8, !tbaa ${this.metadata.tag("pointer")}`,
        place,
      );
    }
    subscripts.forEach((subscript, level) => {
      const index = this.convert(this.value(subscript), LONG, place).text;
      const extent = isPointer(array) ? level - 1 : level;
      const type = irType(array.type, array.extents.slice(Math.max(extent, 0)));
      const flags = typeOf(subscript).signed ? "inbounds" : "inbounds nuw";
      const indices = `${extent < 0 ? "" : "i64 0, "}i64 ${index}`;
      pointer = this.define(`getelementptr ${flags} ${type}, ptr ${pointer}, ${indices}`, place);
    });
    return `ptr ${pointer}, ${suffix}`;
  }

  load(place: Place, address: string): Operand {
    const type = typeOf(place);
    return { text: this.define(`load ${irType(type)}, ${address}`, place), type };
  }

  value(node: Expression): Operand {
    switch (node.kind) {
      case "constant":
        return { text: String(node.value), type: INT };
      case "variable":
      case "element":
        return this.load(node, this.address(node));
      case "cast":
        return this.convert(this.value(node.operand), node.type, node);
      case "binary":
        return this.operate(this.value(node.left), node.operator, this.value(node.right), node);
      case "choice": {
        const type = typeOf(node);
        const labels = [this.fresh("cond.true"), this.fresh("cond.false")] as const;
        const end = this.fresh("cond.end");
        this.branch(node.test, ...labels);
        const incoming = [node.yes, node.no].map((arm, index) => {
          this.startBlock(labels[index]!);
          const { text } = this.convert(this.value(arm), type, node);
          this.emit(`br label %${end}`, node);
          return `[ ${text}, %${this.block} ]`;
        });
        this.startBlock(end);
        return { text: this.define(`phi ${irType(type)} ${incoming.join(", ")}`, node), type };
      }
    }
  }

  operate(left: Operand, operator: Operator, right: Operand, node: object): Operand {
    const type = resultType(operator, left.type, right.type);
    const opcode = OPCODES[operator][type.kind === "float" ? 2 : type.signed ? 0 : 1];
    return { text: this.define(`${opcode} ${this.#pair(left, right, type, node)}`, node), type };
  }

  convert({ text, type: from }: Operand, type: ArithmeticType, node: object): Operand {
    if (irType(from) === irType(type)) return { text, type };
    if (from.kind === "integer" && !text.startsWith("%")) {
      const value = wrap(BigInt(text), from);
      return { text: type.kind === "float" ? `${value}.0` : String(BigInt.asIntN(type.bits, value)), type };
    }
    const opcode = conversion(from, type);
    return { text: this.define(`${opcode} ${irType(from)} ${text} to ${irType(type)}`, node), type };
  }

  /** A condition as an `i1`, which is how clang treats the test of a loop. */
  truth(node: Condition): string {
    if (node.kind === "logical") {
      const [rest, end] = [this.fresh("land.rhs"), this.fresh("land.end")];
      const left = this.truth(node.left);
      const [yes, no] = node.operator === "&&" ? [rest, end] : [end, rest];
      const shortCut = `[ ${node.operator === "||"}, %${this.block} ]`;
      this.emit(`br i1 ${left}, label %${yes}, label %${no}`, node);
      this.startBlock(rest);
      const right = `[ ${this.truth(node.right)}, %${this.block} ]`;
      this.emit(`br label %${end}`, node);
      this.startBlock(end);
      return this.define(`phi i1 ${shortCut}, ${right}`, node);
    }
    const [left, right] = [this.value(node.left), this.value(node.right)];
    const type = commonType(left.type, right.type);
    const relation = PREDICATES[node.operator];
    const sign = relation === "eq" || relation === "ne" ? "" : type.signed ? "s" : "u";
    const test = type.kind === "float" ? `fcmp ${relation === "ne" ? "u" : "o"}` : `icmp ${sign}`;
    return this.define(`${test}${relation} ${this.#pair(left, right, type, node)}`, node);
  }

  branch(node: Condition, yes: string, no: string): void {
    if (node.kind === "compare") {
      this.emit(`br i1 ${this.truth(node)}, label %${yes}, label %${no}`, node);
      return;
    }
    const rest = this.fresh("land.lhs");
    if (node.operator === "&&") this.branch(node.left, rest, no);
    else this.branch(node.left, yes, rest);
    this.startBlock(rest);
    this.branch(node.right, yes, no);
  }

  #pair(left: Operand, right: Operand, type: ArithmeticType, node: object): string {
    return `${irType(type)} ${this.convert(left, type, node).text}, ${this.convert(right, type, node).text}`;
  }
}

function conversion(from: ArithmeticType, to: ArithmeticType): string {
  if (from.kind === "float") {
    if (to.kind === "float") return from.bits < to.bits ? "fpext" : "fptrunc";
    return to.signed ? "fptosi" : "fptoui";
  }
  if (to.kind === "float") return from.signed ? "sitofp" : "uitofp";
  return from.bits > to.bits ? "trunc" : from.signed ? "sext" : "zext";
}
