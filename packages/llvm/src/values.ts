import { addressSteps, type Constant, intConstant, type PureOperation, type Type, type Value } from "@x/ir";
import type { Context } from "./context";
import { readFloat, readInt } from "./literals";
import {
  castOps,
  floatOps,
  floatPredicates,
  integerOps,
  intPredicates,
  isValidCast,
  pureOpaqueOps,
  readFlags,
  scalarOf,
} from "./opcodes";
import {
  AT,
  BANG,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  CLOSE_PAREN,
  COMMA,
  GREATER,
  isDigit,
  isLetter,
  LESS,
  MINUS,
  OPEN_BRACE,
  OPEN_BRACKET,
  OPEN_PAREN,
  PERCENT,
  PLUS,
  QUOTE,
  type Scanner,
  unescapeBytes,
} from "./scanner";

const constantWords = new Set([
  ...[
    "true",
    "false",
    "null",
    "none",
    "undef",
    "poison",
    "zeroinitializer",
    "c",
    "asm",
    "splat",
    "blockaddress",
  ],
  ...["dso_local_equivalent", "no_cfi", "ptrauth", "getelementptr", "icmp", "fcmp", "select", "fneg"],
  ...[
    "extractvalue",
    "insertvalue",
    ...integerOps.keys(),
    ...floatOps.keys(),
    ...castOps.keys(),
    ...pureOpaqueOps,
  ],
]);

/** The longest `splat` that is spelled out. */
const maxSplat = 1024n;

/** Whether the next word starts a constant, rather than an attribute. */
export function startsConstant(scanner: Scanner): boolean {
  return constantWords.has(scanner.peekWord());
}

/** Reads operands, and the operations that instructions and constant expressions share. */
export class ValueReader {
  /** The result type and the flags of the operation that was read last. */
  type: Type;
  flags = 0;

  constructor(
    readonly context: Context,
    readonly scanner: Scanner,
    /** Resolves `%name`. Absent outside functions. */
    private readonly local?: (name: string, type: Type, offset: number) => Value,
  ) {
    this.type = context.layout.void;
  }

  readType(): Type {
    return this.context.types.read(this.scanner);
  }

  typedValue(): Value {
    return this.value(this.readType());
  }

  /** Reads `, TYPE VALUE`. */
  nextTypedValue(): Value {
    this.scanner.expect(COMMA);
    return this.typedValue();
  }

  /** Reads a comma, unless there is none or it opens an attachment. */
  acceptOperandComma(): boolean {
    const { scanner } = this;
    const start = scanner.at;
    if (scanner.accept(COMMA) && scanner.peek() !== BANG) return true;
    scanner.at = start;
    return false;
  }

  value(type: Type): Value {
    const { scanner } = this;
    if (scanner.peek() !== PERCENT || !this.local) return this.constant(type);
    const offset = scanner.at;
    return this.local(scanner.name(PERCENT), type, offset);
  }

  global(): Constant {
    const { scanner } = this;
    const start = scanner.at;
    const name = scanner.name(AT);
    return (
      this.context.symbol(name) ??
      scanner.source.fail(start, `@${name} is not defined; is the file cut short?`)
    );
  }

  constant(type: Type): Constant {
    const { scanner } = this;
    const code = scanner.peek();
    const start = scanner.at;
    let constant: Constant | undefined;
    if (isDigit(code) || code === MINUS || code === PLUS) {
      if (type.kind === "int") return readInt(scanner, type);
      if (type.kind === "float") return readFloat(scanner, type);
    } else if (code === AT) {
      constant = this.global();
    } else if (isLetter(code)) {
      constant = this.keywordConstant(type);
    } else if (code === OPEN_BRACE || code === OPEN_BRACKET || code === LESS) {
      constant = scanner.source.nested(start, () => this.aggregate(type));
    }
    if (constant?.type === type) return constant;
    scanner.at = start;
    return scanner.expected(`a value of type ${type.text}`);
  }

  private keywordConstant(type: Type): Constant | undefined {
    const { scanner } = this;
    const word = scanner.word();
    switch (word) {
      case "null":
        return type.kind === "pointer" ? { kind: "null", type } : undefined;
      case "true":
      case "false":
        return intConstant(this.context.layout.int(1), word === "true" ? 1 : 0);
      case "undef":
        return { kind: "undef", type };
      case "poison":
        return { kind: "poison", type };
      case "zeroinitializer":
        if (type.kind === "int") return intConstant(type, 0);
        if (type.kind === "float")
          return type.bits > 64 ? { kind: "unknown", type } : { kind: "float", type, value: 0 };
        return { kind: type.kind === "pointer" ? "null" : "zero", type };
      case "c": {
        const byte = this.context.layout.int(8);
        const elements = Array.from(unescapeBytes(scanner.rawString()), (value) => intConstant(byte, value));
        return { kind: "aggregate", type: this.context.layout.array(byte, elements.length), elements };
      }
      case "dso_local_equivalent":
      case "no_cfi":
        return this.global();
      case "asm":
        while (scanner.peek() !== QUOTE) scanner.skipToken();
        scanner.rawString();
        scanner.expect(COMMA);
        scanner.rawString();
        return { kind: "unknown", type };
      case "none":
        return { kind: "unknown", type };
      case "blockaddress":
      case "ptrauth":
        scanner.skipToken();
        return { kind: "unknown", type };
      default:
        if (!constantWords.has(word)) return undefined;
        return scanner.source.nested(scanner.at, () =>
          new ValueReader(this.context, scanner).expression(word, type),
        );
    }
  }

  private expression(opcode: string, type: Type): Constant {
    const { scanner } = this;
    if (opcode === "splat" || pureOpaqueOps.has(opcode)) {
      scanner.expect(OPEN_PAREN);
      const operands = scanner.list(CLOSE_PAREN, () => {
        const operand = this.constant(this.readType());
        if (scanner.acceptWord("to")) this.readType();
        return operand;
      });
      if (
        opcode === "splat" &&
        type.kind === "vector" &&
        type.sized &&
        type.length <= maxSplat &&
        operands[0]
      ) {
        return { kind: "aggregate", type, elements: new Array(Number(type.length)).fill(operands[0]) };
      }
      return { kind: "expression", op: "opaque", opcode, pure: true, operands, type, flags: 0 };
    }
    const operation = this.pureOperation(opcode, true)!;
    scanner.expect(CLOSE_PAREN);
    return { kind: "expression", ...operation, type: this.type, flags: this.flags };
  }

  private aggregate(type: Type): Constant | undefined {
    const { scanner } = this;
    const angled = scanner.accept(LESS);
    const close = scanner.accept(OPEN_BRACE)
      ? CLOSE_BRACE
      : !angled && scanner.accept(OPEN_BRACKET)
        ? CLOSE_BRACKET
        : GREATER;
    const elements = scanner.list(close, () => this.constant(this.readType()));
    if (angled && close !== GREATER) scanner.expect(GREATER);
    const count = type.kind === "struct" ? type.fields.length : "length" in type ? Number(type.length) : -1;
    const fits =
      elements.length === count && elements.every((element, k) => element.type === memberType(type, k));
    return fits ? { kind: "aggregate", type, elements } : undefined;
  }

  /**
   * Reads what follows `opcode`, and sets `type` and `flags`; undefined if it names no pure operation.
   * In a constant expression the operands follow a parenthesis, and each has its type.
   */
  pureOperation(opcode: string, inExpression: boolean): PureOperation | undefined {
    if (opcode === "getelementptr") return this.address(inExpression);
    if (opcode === "icmp" || opcode === "fcmp") return this.comparison(opcode === "icmp", inExpression);
    const cast = castOps.get(opcode);
    if (cast) {
      this.open(inExpression);
      const source = this.typedValue();
      this.scanner.expectWord("to");
      this.type = this.readType();
      if (!isValidCast(cast, source.type, this.type)) {
        this.scanner.fail(`${cast} cannot convert ${source.type.text} to ${this.type.text}`);
      }
      return { op: cast, operands: [source] };
    }
    const binary = integerOps.get(opcode) ?? floatOps.get(opcode);
    if (binary) {
      this.open(inExpression);
      const operands = this.pair(inExpression);
      if (scalarOf(this.type).kind !== (floatOps.has(binary) ? "float" : "int")) {
        this.scanner.fail(`${binary} cannot take ${this.type.text}`);
      }
      return { op: binary, operands };
    }
    switch (opcode) {
      case "select": {
        this.open(inExpression);
        const condition = this.typedValue();
        if (scalarOf(condition.type).text !== "i1")
          this.scanner.fail("the condition of a select must be an i1");
        this.scanner.expect(COMMA);
        return { op: "select", operands: [condition, ...this.pair(true)] };
      }
      case "fneg":
      case "freeze":
        this.open(inExpression);
        this.type = this.readType();
        return { op: opcode === "fneg" ? "fneg" : "freeze", operands: [this.value(this.type)] };
      case "extractvalue":
      case "insertvalue":
        this.open(inExpression);
        return this.memberAccess(opcode === "insertvalue");
      default:
        return undefined;
    }
  }

  private open(inExpression: boolean): void {
    this.flags = readFlags(this.scanner);
    if (!inExpression) return;
    if (this.scanner.acceptWord("inrange")) this.scanner.skipToken();
    this.scanner.expect(OPEN_PAREN);
  }

  private pair(repeatsType: boolean): [Value, Value] {
    const type = this.readType();
    const left = this.value(type);
    this.scanner.expect(COMMA);
    if (repeatsType && this.readType() !== type)
      this.scanner.fail(`both operands must be of type ${type.text}`);
    this.type = type;
    return [left, this.value(type)];
  }

  private comparison(onIntegers: boolean, inExpression: boolean): PureOperation {
    const { scanner } = this;
    const { layout } = this.context;
    const flags = readFlags(scanner);
    const word = scanner.word();
    if (inExpression) scanner.expect(OPEN_PAREN);
    const operands = this.pair(inExpression);
    const compared = this.type;
    this.flags = flags;
    this.type =
      compared.kind === "vector"
        ? layout.vector(layout.int(1), compared.length, !compared.sized)
        : layout.int(1);
    const { kind } = scalarOf(compared);
    const invalid = () => scanner.fail(`'${word}' is not a way to compare ${compared.text}`);
    if (onIntegers ? kind !== "int" && kind !== "pointer" : kind !== "float") invalid();
    return onIntegers
      ? { op: "icmp", operands, predicate: intPredicates.get(word) ?? invalid() }
      : { op: "fcmp", operands, predicate: floatPredicates.get(word) ?? invalid() };
  }

  private address(inExpression: boolean): PureOperation {
    this.open(inExpression);
    const source = this.readType();
    const base = this.nextTypedValue();
    if (scalarOf(base.type).kind !== "pointer") this.scanner.fail("getelementptr needs a pointer");
    const indices: Value[] = [];
    while (this.acceptOperandComma()) {
      if (inExpression) this.scanner.acceptWord("inrange");
      indices.push(this.typedValue());
    }
    const operands: [Value, ...Value[]] = [base, ...indices];
    const lanes = operands.find((operand) => operand.type.kind === "vector")?.type;
    this.type =
      lanes?.kind === "vector"
        ? this.context.layout.vector(scalarOf(base.type), lanes.length, !lanes.sized)
        : base.type;
    if (lanes || !source.sized) return { op: "opaque", operands, opcode: "getelementptr", pure: true };
    const steps =
      addressSteps(source, indices) ?? this.scanner.fail(`these indices don't fit ${source.text}`);
    return { op: "getelementptr", operands, steps };
  }

  private memberAccess(inserts: boolean): PureOperation {
    const aggregate = this.typedValue();
    const member = inserts ? this.nextTypedValue() : undefined;
    const path: number[] = [];
    let type = aggregate.type;
    while (this.acceptOperandComma()) {
      const index = this.scanner.natural();
      type = memberType(type, index) ?? this.scanner.fail(`${type.text} has no member ${index}`);
      path.push(index);
    }
    if (path.length === 0 || (member && member.type !== type))
      this.scanner.expected("the index of a fitting member");
    this.type = member ? aggregate.type : type;
    return member
      ? { op: "insertvalue", operands: [aggregate, member], path }
      : { op: "extractvalue", operands: [aggregate], path };
  }
}

function memberType(type: Type, index: number): Type | undefined {
  if (type.kind === "struct") return type.fields[index];
  return "element" in type && index < type.length ? type.element : undefined;
}
