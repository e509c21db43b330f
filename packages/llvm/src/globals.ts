import { entryOf, once } from "@x/base";
import type { Constant, DebugVariable, GlobalAlias, GlobalVariable, IrFunction } from "@x/ir";
import type { Context } from "./context";
import { variableFrom } from "./flang/globals";
import type { SymbolExtent } from "./outline";
import { AT, COMMA, EQUALS, isLetter, OPEN_PAREN, Scanner } from "./scanner";
import { interposableLinkages, readLinkage, readTrailer } from "./symbols";
import { readAddressSpace } from "./types";
import { ValueReader } from "./values";

/** Reads `@name = …`. Initializers may refer to one another, so they wait until they are asked for. */
export function readGlobal(context: Context, { name, start }: SymbolExtent): GlobalVariable | GlobalAlias {
  const { source, metadata, fortran } = context;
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
  const described = (): DebugVariable | undefined => {
    const { debug } = trailer();
    const isWhole = debug && !metadata.child(debug, "expr")?.items.length;
    const node = isWhole ? metadata.child(debug, "var") : undefined;
    return node && context.debug.variable(node);
  };
  const views = new Map<IrFunction | undefined, DebugVariable | undefined>();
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
    association: fortran?.annex && (fortran.isUntargeted(name) ? "exclusive" : "target"),
    variable: (from) =>
      fortran ? entryOf(views, from, () => variableFrom(fortran, name, described(), from)) : described(),
  };
}

/** Reads the aliases that an alias leads to, so that a cycle is refused before anyone follows it. */
function followAliases(value: Constant): void {
  if (value.kind === "alias") value.aliasee();
  else if (value.kind === "expression")
    for (const operand of value.operands) followAliases(operand as Constant);
}
