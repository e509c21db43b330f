import { type Constant, intConstant, type Type, type Value } from "@x/ir";
import type { Context } from "./context";
import { readFloat, readInt } from "./literals";
import { castOps, floatOps, integerOps, pureOpaqueOps } from "./opcodes";
import { readPureOperation } from "./operations";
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
import { memberType } from "./type-parts";

const constantWords = new Set([
  ..."true false null none undef poison zeroinitializer c asm splat blockaddress dso_local_equivalent no_cfi ptrauth".split(
    " ",
  ),
  ..."getelementptr icmp fcmp select fneg extractvalue insertvalue".split(" "),
  ...integerOps.keys(),
  ...floatOps.keys(),
  ...castOps.keys(),
  ...pureOpaqueOps,
]);

/** The longest `splat` that is spelled out. */
const MAX_SPLAT = 1024n;

/** Whether the next word starts a constant, rather than an attribute. */
export function startsConstant(scanner: Scanner): boolean {
  return constantWords.has(scanner.peekWord());
}

/** Reads operands: names and constants. */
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
        type.length <= MAX_SPLAT &&
        operands[0]
      ) {
        return { kind: "aggregate", type, elements: new Array(Number(type.length)).fill(operands[0]) };
      }
      return { kind: "expression", op: "opaque", opcode, pure: true, operands, type, flags: 0 };
    }
    const operation = readPureOperation(this, opcode, true)!;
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
}
