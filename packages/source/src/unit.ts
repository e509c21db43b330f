import { entryOf, InputError, once } from "@x/base";
import { buildTree } from "./build";
import { type DumpFilter, DumpReader, type RawNode } from "./dump";
import { type Range, SourceFile } from "./file";
import { skipBlanks } from "./layout";
import { type Macro, markedFiles, type Pragma, Preprocessor } from "./macros";
import { haveSameUserText, preambleOf } from "./preamble";
import { type FileFinder, isStatement, Locator } from "./ranges";
import { Scopes } from "./scopes";
import { ancestors, type Declaration, descendants, isFunction, isImplicit, isLoop, type Node } from "./tree";

/** What runs clang on one translation unit, as `frontEndOf` in `@x/clang` gives it. */
export interface FrontEnd {
  /** The file that was compiled. */
  readonly file: string;
  readonly language: "c" | "c++";
  /** What clang prints when it is also given `args`. With `onOutput`, that gets it instead, piece by piece. */
  inspect(args: readonly string[], onOutput?: (piece: string) => void): Promise<string>;
  /** The same front end, which first reads a precompiled header of this text. Absent if clang can't keep one. */
  withPreamble?(text: string): Pick<FrontEnd, "inspect">;
  isSystemFile(file: string): boolean;
  /** If the dump calls the file `<stdin>`, the bytes that clang read before its first character, in place of any byte-order mark. */
  readonly inputOffset: number;
}

/** How to get at the user's files, and how much of them to read. */
export interface ReadOptions {
  /** The name to give a file that clang names so. By default the same. */
  readonly pathOf?: (file: string) => string;
  /** A file's content, by the name that `pathOf` gave it. */
  readonly read: (path: string) => string | Uint8Array | undefined;
  /** Whether a function's body is needed, by its symbol. Some that aren't are read anyway. By default all are. */
  readonly wantsBody?: (linkageName: string) => boolean;
}

/** A position in debug information: lines and byte columns count from 1. */
export interface DebugPosition {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** What clang printed of the user's own part of a translation unit. It is plain data, and can go to another thread. */
export interface Syntax {
  readonly language: "c" | "c++";
  readonly mainFile: string;
  readonly inputOffset: number;
  readonly declarations: readonly RawNode[];
  readonly preprocessed: string;
  /** The path of each file that clang names. */
  readonly paths: ReadonlyMap<string, string>;
  /** The content of each of the user's files. */
  readonly contents: ReadonlyMap<string, string | Uint8Array | undefined>;
}

/**
 * Reads the user's own part of a translation unit.
 * @example
 * ```ts
 * import { frontEndOf } from "@x/clang";
 * import { findCompiler } from "@x/clang/node";
 * import { partsOf, readTranslationUnit, textOf } from "@x/source";
 *
 * const text = "void f(int *a) {\n  while (*a) a++;\n}";
 * const [compiler, input] = [findCompiler(), { file: "f.c", text }];
 * const frontEnd = frontEndOf(compiler, input, await compiler.compile(input));
 * const unit = await readTranslationUnit(frontEnd, { read: () => text });
 * const [loop] = unit.loopsAt({ file: "f.c", line: 2, column: 3 });
 * console.log(textOf(partsOf(loop!).body.range!)); // → a++;
 * ```
 */
export async function readTranslationUnit(
  frontEnd: FrontEnd,
  options: ReadOptions,
): Promise<TranslationUnit> {
  return new TranslationUnit(await readSyntax(frontEnd, options));
}

/** The half of {@link readTranslationUnit} that runs clang. */
export async function readSyntax(frontEnd: FrontEnd, options: ReadOptions): Promise<Syntax> {
  const { pathOf = (file) => file, read, wantsBody = () => true } = options;
  const { file, language, inputOffset } = frontEnd;
  const paths = new Map<string, string>();
  const contents = new Map<string, string | Uint8Array | undefined>();
  const keepsFile = (name: string): boolean => {
    const path = entryOf(paths, name, () => pathOf(name === STANDARD_INPUT ? file : name));
    const isUsers = () => name === STANDARD_INPUT || !(/^<.*>$/.test(name) || frontEnd.isSystemFile(name));
    if (!contents.has(path)) contents.set(path, isUsers() ? read(path) : undefined);
    return contents.get(path) !== undefined;
  };
  const preprocessed = await frontEnd.inspect(PREPROCESS);
  for (const name of markedFiles(preprocessed)) keepsFile(name);
  const declarations = await readDeclarations(frontEnd, preprocessed, { keepsFile, keepsBody: wantsBody });
  return {
    language,
    mainFile: pathOf(file),
    inputOffset,
    declarations,
    preprocessed,
    paths,
    contents,
  };
}

const STANDARD_INPUT = "<stdin>";
const PREPROCESS = ["-E", "-dD", "-dI"];

async function readDeclarations(
  frontEnd: FrontEnd,
  preprocessed: string,
  filter: DumpFilter,
): Promise<readonly RawNode[]> {
  const dumpWith = async (clang: Pick<FrontEnd, "inspect">) => {
    const dump = new DumpReader(filter);
    await clang.inspect(["-fsyntax-only", "-Xclang", "-ast-dump=json"], (piece) => dump.write(piece));
    return dump.declarations();
  };
  const preamble = frontEnd.withPreamble && preambleOf(preprocessed);
  if (preamble === undefined) return dumpWith(frontEnd);
  const quick = frontEnd.withPreamble!(preamble);
  try {
    // A test such as `#ifndef M_PI` may go the other way once the headers come first.
    if (haveSameUserText(preprocessed, await quick.inspect(PREPROCESS))) return await dumpWith(quick);
  } catch (error) {
    // A header may need what the user declares before it, or may not bear being included twice.
    if (!(error instanceof InputError)) throw error;
  }
  return dumpWith(frontEnd);
}

/** The user's own declarations in one translation unit, and the ways to find them. */
export class TranslationUnit {
  /** Its children are the top-level declarations. */
  readonly root: Node;
  readonly language: "c" | "c++";
  /** The path of the file that was compiled. The others are headers. */
  readonly mainFile: string;
  readonly #files = new Map<string, SourceFile>();
  readonly #preprocessor: Preprocessor;
  readonly #scopes: Scopes;
  #lastSearched: Node | undefined;

  constructor({ language, mainFile, inputOffset, declarations, preprocessed, paths, contents }: Syntax) {
    for (const [path, content] of contents)
      if (content !== undefined) this.#files.set(path, new SourceFile(path, content));
    const fileNamed: FileFinder = (name) => {
      const file = this.#files.get(paths.get(name) ?? name);
      const mark = file?.text.startsWith("\uFEFF") ? file.byteAt(1) : 0;
      return file && { file, skippedBytes: name === STANDARD_INPUT ? inputOffset - mark : 0 };
    };
    this.language = language;
    this.mainFile = mainFile;
    this.#preprocessor = new Preprocessor(preprocessed, (name) => paths.get(name) ?? name);
    this.root = buildTree(declarations, new Locator(fileNamed, this.#preprocessor));
    this.#scopes = new Scopes(this.root);
  }

  /** Every node, parents first. */
  readonly nodes: () => readonly Node[] = once(() => descendants(this.root));

  /** Every function that has a body here, with the patterns and instances of templates, and lambdas. */
  readonly functions: () => readonly Node[] = once(() =>
    this.nodes().filter(
      (node) => isFunction(node) && node.children.some(({ kind }) => /^(Compound|CXXTry)Stmt$/.test(kind)),
    ),
  );

  readonly #bySymbol = once(() => {
    const named = this.functions().map((node) => [String(node.details.mangledName), node] as const);
    return new Map([...named.map(([symbol, node]) => [withoutVariant(symbol), node] as const), ...named]);
  });
  readonly #loops = once(() =>
    indexBy(this.nodes().filter(isLoop), ({ range }) => `${range?.file.path}:${range?.start}`),
  );
  readonly #uses = once(() =>
    indexBy(
      this.nodes().filter(({ kind }) => kind === "DeclRefExpr" || kind === "MemberExpr"),
      (node) => node.declaration,
    ),
  );

  /** The pragmas of all files, in the order in which the compiler meets them. */
  get pragmas(): readonly Pragma[] {
    return this.#preprocessor.pragmas;
  }

  /** One of the user's files. */
  file(path: string): SourceFile | undefined {
    return this.#files.get(path);
  }

  /** The definition of the function that has this symbol in the IR. */
  functionNamed(linkageName: string): Node | undefined {
    // On Mach-O and 32-bit Windows, the dump adds the prefix that the linker sees.
    const symbols = [linkageName, withoutVariant(linkageName)].flatMap((symbol) => [symbol, `_${symbol}`]);
    return symbols.map((symbol) => this.#bySymbol().get(symbol)).find((node) => node !== undefined);
  }

  /** The loops that start at a position: one for a template's pattern and each instance, and all those of one macro. */
  loopsAt({ file, line, column }: DebugPosition): readonly Node[] {
    return this.#loops().get(`${file}:${this.file(file)?.indexAt(line, column)}`) ?? [];
  }

  /** The expressions that refer to a declaration. */
  usesOf(declaration: Declaration): readonly Node[] {
    return this.#uses().get(declaration) ?? [];
  }

  /**
   * The expressions below `within` to which clang's debug information gives this position, outermost first. It places
   * an operator at its sign, a member at its name, anything else at its start, and all of a macro at the macro's name.
   */
  expressionsAt({ file, line, column }: DebugPosition, within: Node): Node[] {
    const index = this.file(file)?.indexAt(line, column);
    return this.#nodesAround(file, index, within).filter(
      (node) =>
        /(Expr|Operator|Literal)$/.test(node.kind) && !isImplicit(node) && debugIndexOf(node) === index,
    );
  }

  /** What a position in debug information stands for: the target of an assignment, an element, a member or a call. */
  accessAt(position: DebugPosition): Range | undefined {
    const index = this.file(position.file)?.indexAt(position.line, position.column) ?? -1;
    const holds = ({ range }: Node) =>
      range?.file.path === position.file && range.start <= index && index < range.end;
    this.#lastSearched =
      this.#lastSearched && holds(this.#lastSearched) ? this.#lastSearched : this.root.children.find(holds);
    const nodes = this.#lastSearched ? this.expressionsAt(position, this.#lastSearched) : [];
    const isAccess = ({ kind }: Node) =>
      /^(ArraySubscript|Member|DeclRef|(CXX\w+)?Call)Expr$|^(Unary|CompoundAssign|Binary)Operator$/.test(
        kind,
      );
    const node = nodes.find(isAccess);
    const isInfix =
      node?.operator !== undefined &&
      /^(\+\+|--|([-+*/%&|^]|<<|>>)?=)$/.test(node.operator) &&
      node.range!.start !== index;
    const access = isInfix ? node.children[Number(node.kind === "CXXOperatorCallExpr")] : node;
    const range = access?.range;
    return range && { ...range, end: range.end - Number(range.file.text[range.end - 1] === ";") };
  }

  /** The innermost statement below `within` that holds a position. */
  statementAt({ file, line, column }: DebugPosition, within: Node): Node | undefined {
    return this.#nodesAround(file, this.file(file)?.indexAt(line, column), within).findLast(isStatement);
  }

  /** What a name means just before a statement. `undefined` if the user's files don't declare it there. */
  lookup(name: string, statement: Node): Declaration | undefined {
    return this.#scopes.lookup(name, statement);
  }

  /** The macro that a name stands for at the start of a node. */
  macroAt(name: string, node: Node): Macro | undefined {
    const range = [node, ...ancestors(node)].find((each) => each.range !== undefined)?.range;
    return (
      range && this.#preprocessor.macroAt(name, range.file.path, range.file.positionAt(range.start).line)
    );
  }

  /** Whether a name is a macro anywhere, in system headers too. */
  isEverMacro(name: string): boolean {
    return this.#preprocessor.isEverDefined(name);
  }

  #nodesAround(file: string, index: number | undefined, within: Node): Node[] {
    if (index === undefined) return [];
    const holds = ({ range }: Node) => range?.file.path === file && range.start <= index && index < range.end;
    return descendants(within, (node) => node.range === undefined || holds(node)).filter(holds);
  }
}

/** The dump names only one variant of a constructor or destructor. */
function withoutVariant(symbol: string): string {
  return symbol.replace(/([CD])[012](?=[EI])/g, "$1");
}

function debugIndexOf(node: Node): number | undefined {
  const { kind, range, children, operator, details, name } = node;
  if (range === undefined) return undefined;
  const after = (child: Node | undefined) =>
    child?.range === undefined || child.range.end >= range.end
      ? range.start
      : skipBlanks(range.file.text, child.range.end);
  if (/^(Binary|CompoundAssign)Operator$/.test(kind) || details.isPostfix === true) return after(children[0]);
  if (kind === "CXXOperatorCallExpr" && operator !== "[]" && operator !== "()")
    return children[0]?.range?.start;
  if (kind === "CXXMemberCallExpr" || kind === "ArraySubscriptExpr") {
    let base = children[0]!;
    while (isImplicit(base)) base = base.children.at(-1)!;
    return kind === "CXXMemberCallExpr" ? debugIndexOf(base) : range.start;
  }
  const isNameWritten = kind === "MemberExpr" && range.file.text.endsWith(name ?? "", range.end);
  return isNameWritten ? range.end - (name ?? "").length : range.start;
}

function indexBy<Key>(nodes: readonly Node[], keyOf: (node: Node) => Key): Map<Key, Node[]> {
  const index = new Map<Key, Node[]>();
  for (const node of nodes) entryOf(index, keyOf(node), () => []).push(node);
  return index;
}
