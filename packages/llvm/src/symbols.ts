import { once } from "@x/base";
import type {
  Argument,
  Body,
  Constant,
  FunctionAttributes,
  FunctionType,
  GlobalAlias,
  GlobalVariable,
  IrFunction,
  Module,
  PointerType,
  Subprogram,
  ValueAttributes,
} from "@x/ir";
import { mayBranchBack } from "./back-branches";
import { readBody } from "./body";
import type { Context } from "./context";
import type { MetadataNode } from "./metadata";
import type { SymbolExtent } from "./outline";
import { AT, BANG, CLOSE_PAREN, COMMA, EQUALS, isLetter, OPEN_PAREN, PERCENT, Scanner } from "./scanner";
import { readAddressSpace } from "./types";
import { ValueReader } from "./values";

const interposableLinkages = new Set(["weak", "linkonce", "common", "extern_weak"]);
const linkages = new Set([
  ...interposableLinkages,
  ...["private", "internal", "available_externally", "appending", "linkonce_odr", "weak_odr", "external"],
]);

function readLinkage(scanner: Scanner): string | undefined {
  return linkages.has(scanner.peekWord()) ? scanner.word() : undefined;
}

/** Scans the rest of a header or a line for `!dbg` and `align`. */
function readTrailer(
  context: Context,
  start: number,
  end = Infinity,
): { debug?: MetadataNode; align?: number } {
  const scanner = new Scanner(context.source, start);
  const trailer: { debug?: MetadataNode; align?: number } = {};
  while (!scanner.atLineEnd() && scanner.at < end) {
    if (scanner.acceptWord("align")) trailer.align = scanner.natural();
    else if (!scanner.accept(BANG)) scanner.skipToken();
    else if (scanner.acceptWord("dbg"))
      trailer.debug ??= context.metadata.node(context.metadata.readValue(scanner));
  }
  return trailer;
}

/** Reads `@name = …`. Initializers may refer to one another, so they wait until they are asked for. */
export function readGlobal(context: Context, { name, start }: SymbolExtent): GlobalVariable | GlobalAlias {
  const { source, metadata } = context;
  const scanner = new Scanner(source, start);
  scanner.name(AT);
  scanner.expect(EQUALS);
  const written = readLinkage(scanner);
  const words = new Set<string>();
  let space: number | undefined;
  while (!["global", "constant", "alias", "ifunc"].some((word) => words.has(word))) {
    space ??= readAddressSpace(scanner);
    if (!isLetter(scanner.peek())) scanner.expected("'global' or 'constant'");
    words.add(scanner.word());
    if (scanner.peek() === OPEN_PAREN) scanner.skipGroup();
  }
  const valueType = context.types.read(scanner);
  const rest = scanner.at;
  const readerOfRest = () => new ValueReader(context, new Scanner(source, rest));
  const linkage = written ?? "external";
  const type = context.layout.pointer(space);
  const irLine = source.lineAt(start);
  const interposable =
    interposableLinkages.has(linkage) || words.has("ifunc") || words.has("externally_initialized");

  if (words.has("alias") || words.has("ifunc")) {
    const aliasee = once((): Constant => {
      if (words.has("ifunc")) return { kind: "unknown", type };
      const values = readerOfRest();
      values.scanner.expect(COMMA);
      const target = values.constant(context.types.startsType(values.scanner) ? values.readType() : type);
      source.nested(start, () => followAliases(target));
      return target;
    });
    return { kind: "alias", name, type, linkage, interposable, defined: true, irLine, aliasee };
  }
  const defined = written !== "external" && written !== "extern_weak";
  const trailer = once(() => readTrailer(context, rest));
  return {
    kind: "global",
    name,
    type,
    linkage,
    interposable,
    defined,
    irLine,
    valueType,
    constant: words.has("constant"),
    threadLocal: words.has("thread_local"),
    get align() {
      return trailer().align ?? valueType.align;
    },
    initializer: once(() => (defined ? readerOfRest().constant(valueType) : undefined)),
    variable() {
      const { debug } = trailer();
      const isWhole = debug && !metadata.child(debug, "expr")?.items.length;
      const node = isWhole ? metadata.child(debug, "var") : undefined;
      return node && context.debug.variable(node);
    },
  };
}

/** Reads the aliases that an alias leads to, so that a cycle is refused before anyone follows it. */
function followAliases(value: Constant): void {
  if (value.kind === "alias") value.aliasee();
  else if (value.kind === "expression")
    for (const operand of value.operands) followAliases(operand as Constant);
}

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
    const { debug } = readTrailer(this.#context, this.#header.end, this.#extent.bodyStart - 1);
    return debug && this.#context.debug.subprogram(debug);
  }

  mayHaveLoops(): boolean {
    const { bodyStart, bodyEnd } = this.#extent;
    this.#mayHaveLoops ??= this.defined && mayBranchBack(this.#context.source.text.slice(bodyStart, bodyEnd));
    return this.#mayHaveLoops;
  }

  body(): Body | undefined {
    if (this.defined) this.#body ??= readBody(this.#context, this, this.#extent);
    return this.#body;
  }
}
