import type {
  Argument,
  Body,
  Call,
  FunctionAttributes,
  FunctionType,
  InstructionOf,
  IrFunction,
  Module,
  PointerType,
  Subprogram,
  ValueAttributes,
} from "@x/ir";
import { callsIn } from "@x/ir";
import { mayBranchBack } from "./back-branches";
import { readBody } from "./body";
import { readCalls } from "./call-lines";
import type { Context } from "./context";
import { raise } from "./flang/raise";
import { mayExpandToLoops } from "./flang/runtime";
import type { SymbolExtent } from "./outline";
import { AT, BANG, CLOSE_PAREN, OPEN_PAREN, PERCENT, Scanner } from "./scanner";
import { interposableLinkages, readLinkage, readTrailer, type Trailer } from "./symbols";
import { readAddressSpace } from "./types";

interface Header {
  readonly linkage: string;
  readonly type: PointerType;
  readonly signature: FunctionType;
  readonly arguments: readonly Argument[];
  readonly attributes: FunctionAttributes;
  readonly resultAttributes: ValueAttributes;
  readonly end: number;
}

function readHeader(context: Context, start: number): Header {
  const { types, attributes, layout } = context;
  const scanner = new Scanner(context.source, start);
  scanner.word();
  while (scanner.peek() === BANG) {
    scanner.name(BANG);
    context.metadata.readValue(scanner);
  }
  const linkage = readLinkage(scanner) ?? "external";
  const resultAttributes = attributes.readValueAttributes(scanner, () => types.startsType(scanner));
  const result = types.read(scanner);
  scanner.name(AT);
  scanner.expect(OPEN_PAREN);
  const parameters: Argument[] = [];
  let variadic = false;
  let unnamed = 0;
  scanner.list(CLOSE_PAREN, () => {
    variadic = scanner.acceptWord("...");
    if (variadic) return;
    const type = types.read(scanner);
    const own = attributes.readValueAttributes(scanner, () => false);
    const name = scanner.peek() === PERCENT ? scanner.name(PERCENT) : String(unnamed);
    if (name === String(unnamed)) unnamed++;
    parameters.push({ kind: "argument", id: parameters.length, name, type, attributes: own });
  });
  if (!scanner.atLineEnd() && scanner.peekWord().endsWith("unnamed_addr")) scanner.word();
  return {
    linkage,
    type: layout.pointer(scanner.atLineEnd() ? 0 : readAddressSpace(scanner)),
    signature: layout.function(
      result,
      parameters.map((parameter) => parameter.type),
      variadic,
    ),
    arguments: parameters,
    attributes: attributes.readFunctionAttributes(scanner),
    resultAttributes,
    end: scanner.at,
  };
}

/** A function whose header and body are each read when first needed. */
export class LazyFunction implements IrFunction {
  readonly kind = "function";
  readonly name: string;
  readonly defined: boolean;
  readonly #context: Context;
  readonly #extent: SymbolExtent;
  #readHeader: Header | undefined;
  #trailer: Trailer | undefined;
  #body: Body | undefined;
  #mayHaveLoops: boolean | undefined;

  constructor(
    context: Context,
    extent: SymbolExtent,
    readonly module: Module,
  ) {
    this.#context = context;
    this.#extent = extent;
    this.name = extent.name;
    this.defined = extent.bodyStart >= 0;
  }

  get #header(): Header {
    this.#readHeader ??= readHeader(this.#context, this.#extent.start);
    return this.#readHeader;
  }

  get type(): PointerType {
    return this.#header.type;
  }

  get linkage(): string {
    return this.#header.linkage;
  }

  get interposable(): boolean {
    return interposableLinkages.has(this.linkage);
  }

  get signature(): FunctionType {
    return this.#header.signature;
  }

  get arguments(): readonly Argument[] {
    return this.#header.arguments;
  }

  get attributes(): FunctionAttributes {
    return this.#header.attributes;
  }

  get resultAttributes(): ValueAttributes {
    return this.#header.resultAttributes;
  }

  get irLine(): number {
    return this.#context.source.lineAt(this.#extent.start);
  }

  subprogram(): Subprogram | undefined {
    if (!this.defined) return undefined;
    this.#trailer ??= readTrailer(this.#context, this.#header.end, this.#extent.bodyStart - 1);
    const { debug } = this.#trailer;
    return debug && this.#context.debug.subprogram(debug);
  }

  mayHaveLoops(): boolean {
    const { bodyStart, bodyEnd } = this.#extent;
    const mayLoop = (text: string) =>
      mayBranchBack(text) || (this.#context.fortran !== undefined && mayExpandToLoops(text));
    this.#mayHaveLoops ??= this.defined && mayLoop(this.#context.source.text.slice(bodyStart, bodyEnd));
    return this.#mayHaveLoops;
  }

  calls(skips: (callee: IrFunction) => boolean = () => false): Iterable<InstructionOf<Call>> {
    if (!this.defined) return [];
    const body = this.#context.fortran ? this.body() : this.#body;
    return body ? callsIn(body, skips) : readCalls(this.#context, this, this.#extent, skips);
  }

  release(): void {
    this.#body = undefined;
  }

  body(): Body | undefined {
    if (!this.defined || this.#body) return this.#body;
    const { fortran } = this.#context;
    const written = readBody(this.#context, this, this.#extent);
    this.#body = fortran?.raises ? raise(written, fortran) : written;
    return this.#body;
  }
}
