import { type Block, intConstant, type Operation, type Type, type Value } from "@x/ir";
import { readCall } from "./calls";
import type { LocalNames } from "./locals";
import { opaqueTerminators, pureOpaqueOps, readFlags } from "./opcodes";
import { readPureOperation } from "./operations";
import {
  AT,
  BANG,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  CLOSE_PAREN,
  COMMA,
  END,
  NEWLINE,
  OPEN_BRACE,
  OPEN_BRACKET,
  OPEN_PAREN,
  PERCENT,
  QUOTE,
} from "./scanner";
import { scalarOf } from "./type-parts";
import { readAddressSpace } from "./types";
import type { ValueReader } from "./values";

/** Words that carry an instruction on to the next line. */
const continuations = new Set(["cleanup", "catch", "filter", "to", "unwind"]);

/** Reads what follows an opcode, up to the attachments. It leaves the type and the flags in `values`. */
export class InstructionReader {
  /** The successors, if the instruction that was read last ends its block. */
  successors: Block[] | undefined;

  constructor(
    readonly values: ValueReader,
    readonly names: LocalNames,
  ) {}

  read(opcode: string): Operation {
    const { values } = this;
    const { scanner } = values;
    this.successors = undefined;
    values.flags = 0;
    values.type = values.context.layout.void;
    switch (opcode) {
      case "load":
        return this.access(true);
      case "br":
        return this.branch();
      case "store":
        return this.access(false);
      case "tail":
      case "musttail":
      case "notail":
        scanner.expectWord("call");
        return readCall(this, false);
      case "call":
      case "invoke":
        return readCall(this, opcode === "invoke");
      case "phi":
        return this.phi();
      case "alloca":
        return this.alloca();
      case "switch":
        return this.switch();
      case "ret": {
        const type = values.readType();
        this.successors = [];
        return { op: "ret", operands: type.kind === "void" ? [] : [values.value(type)] };
      }
      case "unreachable":
        this.successors = [];
        return { op: "unreachable", operands: [] };
      default:
        return readPureOperation(values, opcode, false) ?? this.opaque(opcode);
    }
  }

  /** Reads `label %name`. */
  label(): Block {
    this.values.scanner.expectWord("label");
    return this.blockName();
  }

  private blockName(): Block {
    const { scanner } = this.values;
    return this.names.useBlock(scanner.name(PERCENT), scanner.at);
  }

  private branch(): Operation {
    const { values } = this;
    const { scanner } = values;
    if (scanner.acceptWord("label")) {
      this.successors = [this.blockName()];
      return { op: "br", operands: [], loop: undefined };
    }
    scanner.expectWord("i1");
    const condition = values.value(values.context.layout.int(1));
    scanner.expect(COMMA);
    const ifTrue = this.label();
    scanner.expect(COMMA);
    this.successors = [ifTrue, this.label()];
    return { op: "br", operands: [condition], loop: undefined };
  }

  private switch(): Operation {
    const { values } = this;
    const { scanner } = values;
    const selector = values.typedValue();
    if (selector.type.kind !== "int") scanner.fail("a switch needs an integer");
    scanner.expect(COMMA);
    const successors = [this.label()];
    const cases: bigint[] = [];
    scanner.expect(OPEN_BRACKET);
    while (!scanner.accept(CLOSE_BRACKET)) {
      const value = values.typedValue();
      const fits = value.kind === "int" && value.type === selector.type;
      cases.push(
        fits ? value.value : scanner.fail(`a case must be a constant of type ${selector.type.text}`),
      );
      scanner.expect(COMMA);
      successors.push(this.label());
    }
    this.successors = successors;
    return { op: "switch", operands: [selector], cases, loop: undefined };
  }

  private phi(): Operation {
    const { values } = this;
    const { scanner } = values;
    values.flags = readFlags(scanner);
    values.type = values.readType();
    const operands: Value[] = [];
    const incoming = new Set<Block>();
    for (let more = scanner.peek() === OPEN_BRACKET; more; more = values.acceptOperandComma()) {
      scanner.expect(OPEN_BRACKET);
      const value = values.value(values.type);
      scanner.expect(COMMA);
      if (incoming.add(this.blockName()).size > operands.length) operands.push(value);
      scanner.expect(CLOSE_BRACKET);
    }
    return { op: "phi", operands, incoming: [...incoming] };
  }

  private alloca(): Operation {
    const { values } = this;
    const { scanner } = values;
    const { layout } = values.context;
    scanner.acceptWord("inalloca");
    scanner.acceptWord("swifterror");
    const allocated = values.readType();
    let count: Value = intConstant(layout.int(32), 1);
    let { align } = allocated;
    let space: number | undefined;
    while (values.acceptOperandComma()) {
      if (scanner.acceptWord("align")) align = scanner.natural();
      else if (scanner.peekWord() === "addrspace") space = readAddressSpace(scanner);
      else count = values.typedValue();
    }
    if (count.type.kind !== "int") scanner.fail("the count of an alloca must be an integer");
    values.type = layout.pointer(space);
    if (!allocated.sized) return { op: "opaque", operands: [count], opcode: "alloca", pure: false };
    return { op: "alloca", operands: [count], allocated, align };
  }

  private access(isLoad: boolean): Operation {
    const { values } = this;
    const { scanner } = values;
    const atomic = scanner.acceptWord("atomic");
    const volatile = scanner.acceptWord("volatile");
    const type = values.readType();
    const stored = isLoad ? undefined : values.value(type);
    const pointer = values.nextTypedValue();
    if (pointer.type.kind !== "pointer") scanner.fail(`expected a pointer, found ${pointer.type.text}`);
    if (atomic) {
      if (scanner.acceptWord("syncscope")) scanner.skipToken();
      scanner.word();
    }
    let { align } = type;
    if (values.acceptOperandComma()) {
      scanner.expectWord("align");
      align = scanner.natural();
    }
    if (isLoad) values.type = type;
    if (!type.sized) {
      const operands = stored ? [pointer, stored] : [pointer];
      return { op: "opaque", operands, opcode: isLoad ? "load" : "store", pure: false };
    }
    const bytes = Number(type.storeSize);
    return stored
      ? { op: "store", operands: [pointer, stored], bytes, align, volatile, atomic, tag: undefined }
      : { op: "load", operands: [pointer], bytes, align, volatile, atomic, tag: undefined, range: undefined };
  }

  /** Any other instruction: its operands are all the values that it names. */
  private opaque(opcode: string): Operation {
    const successors: Block[] = [];
    this.values.type = this.opaqueType(opcode);
    const operands = this.mentionedValues(successors);
    if (opaqueTerminators.has(opcode) || successors.length > 0) this.successors = successors;
    return { op: "opaque", operands, opcode, pure: pureOpaqueOps.has(opcode) };
  }

  private opaqueType(opcode: string): Type {
    if (opcode !== "extractelement") return this.names.untyped;
    return scalarOf(this.values.readType());
  }

  /** Skips to the attachments or the end of the instruction, and collects the values and labels on the way. */
  mentionedValues(labels: Block[]): Value[] {
    const { values, names } = this;
    const { scanner } = values;
    const operands: Value[] = [];
    for (let depth = 0; ; ) {
      const code = depth > 0 ? scanner.peek() : scanner.peekInLine();
      const start = scanner.at;
      if (code === END) return operands;
      if (code === NEWLINE) {
        if (continuations.has(scanner.word()) && scanner.text[scanner.at] !== ":") continue;
        scanner.at = start;
        return operands;
      }
      if (code === PERCENT) {
        const name = scanner.name(PERCENT);
        const known = names.find(name);
        if (known || !values.context.types.isNamedType(name))
          operands.push(known ?? names.use(name, names.untyped, start));
      } else if (code === AT) {
        operands.push(values.global());
      } else if (code === QUOTE) {
        scanner.rawString();
      } else if (code === COMMA) {
        scanner.at++;
        if (depth > 0 || scanner.peekInLine() !== BANG) continue;
        scanner.at = start;
        return operands;
      } else if (scanner.acceptWord("label")) {
        labels.push(this.blockName());
      } else if (scanner.acceptWord("blockaddress")) {
        scanner.skipToken();
      } else if (scanner.word() === "") {
        if (code === OPEN_PAREN || code === OPEN_BRACKET || code === OPEN_BRACE) depth++;
        if ((code === CLOSE_PAREN || code === CLOSE_BRACKET || code === CLOSE_BRACE) && --depth < 0)
          return operands;
        scanner.at++;
      }
    }
  }
}
