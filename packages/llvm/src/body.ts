import {
  type Binding,
  type Block,
  type Body,
  createBlock,
  createInstruction,
  type Instruction,
  type IrFunction,
  numberBody,
  type Operation,
  type SourcePosition,
  type Value,
  verifyBody,
} from "@x/ir";
import { skipArgument } from "./calls";
import type { Context } from "./context";
import { InstructionReader } from "./instructions";
import { LocalNames, type Mutable } from "./locals";
import type { SymbolExtent } from "./outline";
import {
  BANG,
  CLOSE_PAREN,
  COLON,
  COMMA,
  EQUALS,
  HASH,
  isLetter,
  OPEN_PAREN,
  PERCENT,
  QUOTE,
  Scanner,
} from "./scanner";
import { ValueReader } from "./values";

const debugCall = /(?:tail )?(?:call )?void @llvm\.dbg\.(\w+)/y;

/** Reads and checks the body of a function. */
export function readBody(context: Context, fn: IrFunction, extent: SymbolExtent): Body {
  return new BodyReader(context, fn, extent).read();
}

/** Reads a body, or single calls in it. */
export class BodyReader {
  private readonly scanner: Scanner;
  private readonly names: LocalNames;
  private readonly values: ValueReader;
  private readonly instructions: InstructionReader;
  private readonly blocks: Block[] = [];
  /** The instructions that use a value before its definition. */
  private readonly incomplete: Instruction[] = [];
  /** The block being filled; undefined after a terminator. */
  private open: Block | undefined;
  private line: number;

  constructor(
    private readonly context: Context,
    private readonly fn: IrFunction,
    private readonly extent: SymbolExtent,
  ) {
    this.scanner = new Scanner(context.source, extent.bodyStart);
    this.names = new LocalNames(context.source, context.layout.other("unknown"));
    this.values = new ValueReader(context, this.scanner, (name, type, offset) =>
      this.names.use(name, type, offset),
    );
    this.instructions = new InstructionReader(this.values, this.names);
    this.line = context.source.lineAt(extent.bodyStart);
  }

  read(): Body {
    const { scanner, names, extent, blocks } = this;
    const { source } = scanner;
    const { lineStarts } = source;
    for (const argument of this.fn.arguments) {
      names.claim(argument.name);
      names.define(argument, extent.start);
    }
    for (let code = scanner.peek(); scanner.at < extent.bodyEnd; code = scanner.peek()) {
      while (lineStarts[this.line]! <= scanner.at) this.line++;
      this.statement(code);
    }
    if (this.open || blocks.length === 0)
      source.fail(extent.bodyEnd, "the function ends without a terminator such as 'ret'");

    names.checkBlocks();
    for (const { operands } of this.incomplete) {
      for (let k = 0; k < operands.length; k++) operands[k] = names.resolve(operands[k]!);
    }
    for (const block of blocks) {
      for (const binding of block.bindings as Mutable<Binding>[])
        binding.value = names.resolve(binding.value);
    }
    const body: Body = { function: this.fn, blocks, valueCount: 0 };
    numberBody(body);
    const violation = verifyBody(body);
    if (violation) source.fail(lineStarts[violation.instruction.irLine - 1]!, violation.message);
    return body;
  }

  /** Reads one call without its context. A callee that another instruction computes is `undef`. */
  readCallAt(offset: number): Instruction | undefined {
    this.open = createBlock("", 0);
    const { instructions } = this.open;
    this.scanner.at = offset;
    this.statement(this.scanner.peek());
    const [call] = instructions;
    const callee = call?.operands[0];
    if (call && callee && this.names.isEarly(callee)) call.operands[0] = { kind: "undef", type: callee.type };
    return call;
  }

  private statement(code: number): void {
    const { scanner } = this;
    const start = scanner.at;
    if (code === HASH) {
      this.debugRecord(scanner.name(HASH).replace("dbg_", ""), false);
      return;
    }
    let result: string | undefined;
    if (code === PERCENT) {
      result = scanner.name(PERCENT);
      scanner.expect(EQUALS);
    }
    const word = code === QUOTE ? scanner.quotedName() : scanner.word();
    if (result === undefined && scanner.text.charCodeAt(scanner.at) === COLON) {
      if (this.open) scanner.source.fail(start, "the block before this label has no terminator");
      scanner.at++;
      this.openBlock(word, start);
    } else if (!isLetter(word.charCodeAt(0))) {
      scanner.at -= word.length;
      scanner.expected("an instruction");
    } else if (word === "uselistorder") {
      scanner.skipLine();
    } else if (result !== undefined || !this.acceptDebugCall(word, start)) {
      this.instruction(word, result, start);
    }
  }

  private openBlock(name: string | undefined, offset: number): Block {
    this.open = this.names.defineBlock(this.names.claim(name), offset, this.line);
    this.blocks.push(this.open);
    return this.open;
  }

  private instruction(opcode: string, result: string | undefined, start: number): void {
    const { names, values, scanner } = this;
    const block = this.open ?? this.openBlock(undefined, start);
    const { earlyCount } = names;
    const operation = this.instructions.read(opcode);
    const position = this.attachments(operation);
    const type =
      result === undefined && values.type === names.untyped ? this.context.layout.void : values.type;
    if (result !== undefined && type.kind === "void")
      scanner.source.fail(start, `this ${opcode} has no result to name`);
    if (operation.op === "ret" && (operation.operands[0]?.type ?? type) !== this.fn.signature.result) {
      scanner.source.fail(start, `the function returns ${this.fn.signature.result.text}`);
    }
    const name = type.kind === "void" ? "" : names.claim(result);
    const instruction = createInstruction(operation, name, type, values.flags, block, position, this.line);
    if (name !== "") names.define(instruction, start);
    if (names.earlyCount !== earlyCount) this.incomplete.push(instruction);
    block.instructions.push(instruction);
    const { successors } = this.instructions;
    if (successors) {
      block.successors = successors;
      // A copy has no spare room.
      block.instructions = block.instructions.slice();
      this.open = undefined;
    }
  }

  /** Reads `, !name !N` into the operation, and returns the position. */
  private attachments(operation: Mutable<Operation> | undefined): SourcePosition | undefined {
    const { scanner } = this;
    const { metadata, annotations, debug } = this.context;
    let position: SourcePosition | undefined;
    while (scanner.accept(COMMA)) {
      const name = scanner.name(BANG);
      if (scanner.peek() !== BANG) scanner.expected("metadata");
      const value = metadata.readValue(scanner);
      if (name === "dbg") {
        position = debug.position(value);
        continue;
      }
      const node =
        name === "tbaa" || name === "llvm.loop" || name === "range" ? metadata.node(value) : undefined;
      if (!node || !operation) continue;
      if (name === "tbaa" && (operation.op === "load" || operation.op === "store")) {
        operation.tag = annotations.aliasTag(node);
      } else if (name === "range" && operation.op === "load") {
        operation.range = annotations.ranges(node, this.values.type);
      } else if (name === "llvm.loop" && (operation.op === "br" || operation.op === "switch")) {
        operation.loop = annotations.loop(node);
      }
    }
    return position;
  }

  private acceptDebugCall(word: string, start: number): boolean {
    if (word !== "call" && word !== "tail") return false;
    debugCall.lastIndex = start;
    const kind = debugCall.exec(this.scanner.text)?.[1];
    if (kind === undefined) return false;
    this.scanner.at = debugCall.lastIndex;
    this.debugRecord(kind, true);
    return true;
  }

  /** `#dbg_KIND(value, variable, expression, …, position)`, or the call of `llvm.dbg.KIND` that it replaced. */
  private debugRecord(kind: string, isCall: boolean): void {
    const { scanner, values } = this;
    const { metadata, debug, attributes } = this.context;
    const block = this.open ?? this.openBlock(undefined, scanner.at);
    let value: Value | undefined;
    let first = true;
    scanner.expect(OPEN_PAREN);
    const parts = scanner.list(CLOSE_PAREN, () => {
      scanner.acceptWord("metadata");
      const isFirst = first;
      first = false;
      if (scanner.peek() === BANG) return metadata.readValue(scanner);
      if (isFirst) value = values.typedValue();
      else skipArgument(values);
      return undefined;
    });
    // The oldest form of the call has an offset after the value.
    if (isCall && kind === "value" && parts.length === 4) parts.splice(1, 1);
    if (isCall) attributes.readFunctionAttributes(scanner);
    const position = isCall ? this.attachments(undefined) : debug.position(parts.at(-1));
    const variable = metadata.node(parts[1]);
    if (variable?.tag !== "DILocalVariable") return;
    if (metadata.node(parts[2])?.items.length !== 0) value = undefined;
    block.bindings.push({
      kind: kind === "declare" || kind === "addr" ? "address" : "value",
      variable: debug.variable(variable),
      value: value ?? { kind: "undef", type: this.names.untyped },
      position,
    });
  }
}
