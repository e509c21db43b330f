// Whether a loop's text may be edited at all, and whether what stands around it lets it run on threads.

import {
  ancestors,
  contains,
  type DebugPosition,
  type Declaration,
  descendants,
  functionOf,
  isFunction,
  isLoop,
  isStatement,
  type Node,
  type Pragma,
  partsOf,
  type Span,
  type TranslationUnit,
  templateRoleOf,
  textOf,
  withoutComments,
} from "@x/source";
import { refuse } from "../refusal";
import type { ThreadNeeds } from "../survey/threads";

/** A pragma that must be next to its loop. */
const LOOP_PRAGMA =
  /^(omp|acc|(no)?unroll|ivdep|simd|(no)?vector|loop\b|clang\s+loop|GCC\s+(ivdep|unroll|novector))/;

/** The OpenMP directives that have no statement of their own. */
const STANDALONE = /^omp\s+(barrier|flush|taskwait|taskyield|threadprivate|declare|requires|cancel)/;

/**
 * The statement of a loop that the IR places at a position. Refuses one whose text can't be replaced, or that was not
 * analysed in full.
 * @param symbol Its function's name in the IR.
 */
export function editableLoop(unit: TranslationUnit, symbol: string, position: DebugPosition): Node {
  const owner = unit.functionNamed(symbol);
  const extent = owner?.range ?? refuse("macro", "its source is not at hand");
  if (extent.file.layout().directives.some(({ name, start }) => name === "line" && start < extent.end))
    refuse("macro", "a `#line` comes before it, so its place in the file is not certain");
  const [loop, twin] = unit.loopsAt(position).filter((each) => functionOf(each) === owner);
  if (loop === undefined) return refuse("rewrite", "for OpenMP, write it as a counted `for` loop");
  const range = loop.range!;
  if (
    twin !== undefined ||
    !/^(for|while|do)\b/.test(textOf(range)) ||
    unit.macroAt(/\w+/.exec(textOf(range))![0], loop) ||
    !loop.isExact
  )
    refuse("macro", "it is inside a macro");
  const directive = range.file
    .layout()
    .directives.find((each) => isWithin(each, range) && each.name !== "pragma");
  if (directive !== undefined)
    refuse("macro", `it holds an \`#${directive.name}\`, so it may differ in another configuration`);
  const neighbour = pragmasBefore(unit, loop).find((text) => LOOP_PRAGMA.test(text));
  if (neighbour !== undefined) refuse("region", `it already has \`#pragma ${neighbour}\``);
  if (loop.parent!.kind === "AttributedStmt" || !followsStatement(loop))
    refuse("region", "an attribute or a macro comes just before it, and may be a pragma of its own");
  // A lambda is `constexpr` whenever it can be, which matters only if it is called where a constant is needed.
  const isConstant = ({ kind, details, parent }: Node) =>
    /^(StaticAssertDecl|ConstantExpr)$/.test(kind) ||
    ((details.constexpr === true || details.immediate === true) && parent?.parent?.kind !== "LambdaExpr");
  const lambda = ancestors(loop).find(({ kind }) => kind === "LambdaExpr");
  const holder = lambda && ancestors(lambda).find(({ kind }) => kind === "VarDecl")?.declaration;
  if ([loop, ...(holder ? unit.usesOf(holder) : [])].flatMap(ancestors).some(isConstant))
    refuse("rewrite", "move the loop out of the constexpr function");
  const deduced = descendants(loop).find(
    ({ declaration }) => declaration !== undefined && hasDeducedLength(declaration),
  );
  if (deduced !== undefined)
    refuse("rewrite", `spell out the type of ${deduced.name}: clang crashes on it in an OpenMP loop`);
  // The text also holds what `if constexpr` discards in this instance.
  for (const each of unit.loopsAt(position)) if (templateRoleOf(each) === "pattern") checkBody(each);
  return loop;
}

/** As in `auto rows = (double (*)[n])data;`. */
function hasDeducedLength({ type, nodes }: Declaration): boolean {
  const words = /^[^=]*\b(auto|__auto_type|decltype|(__)?typeof(__)?)\b/;
  return (
    /\[[^\]\d]/.test(type?.canonical ?? "") && nodes.some(({ range }) => range && words.test(textOf(range)))
  );
}

function isWithin(inner: Span, outer: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** From the end of whatever comes before a statement in its parent, or from the parent's start, to the statement. */
function gapBefore(statement: Node): Span {
  const { parent, range } = statement;
  const earlier = parent!.children.slice(0, parent!.children.indexOf(statement));
  const ends = earlier.flatMap((each) =>
    each.range?.file === range!.file && each.range.end <= range!.start ? each.range.end : [],
  );
  return {
    start: Math.max(parent!.range?.file === range!.file ? parent!.range.start : 0, ...ends.slice(-8)),
    end: range!.start,
  };
}

/** Whether nothing but punctuation, comments and directives comes between a statement and what the AST has before it. */
function followsStatement(statement: Node): boolean {
  const { file } = statement.range!;
  const { start, end } = gapBefore(statement);
  // What is between two directives may have been skipped.
  const last = file.layout().directives.findLast((each) => isWithin(each, { start, end }));
  const text = withoutComments(file.text.slice(last?.end ?? start, end)).trim();
  const isInBlock = statement.parent!.kind === "CompoundStmt";
  return isInBlock ? /^[{};\s]*$/.test(text) : /^$|:$|^[;\s]*(\)|\belse|\bdo)$|^for[(;\s]+\)$/.test(text);
}

/** The pragmas just before a statement, in this configuration and in others. */
function pragmasBefore(unit: TranslationUnit, statement: Node): string[] {
  const { file } = statement.range!;
  const gap = gapBefore(statement);
  const written = file.layout().directives.filter((each) => each.name === "pragma" && isWithin(each, gap));
  const [first, last] = [file.positionAt(gap.start).line, file.positionAt(gap.end).line];
  const seen = unit.pragmas.filter(
    (each) => each.file === file.path && first <= each.line && each.line <= last,
  );
  return [...written.map(({ argument }) => argument), ...seen.map(({ text }) => text)];
}

function holds({ range }: Node, { file, line }: Pragma): boolean {
  return (
    range?.file.path === file &&
    range.file.positionAt(range.start).line <= line &&
    line <= range.file.positionAt(range.end).line
  );
}

/** The pragmas on the lines of a statement. */
export function pragmasIn(unit: TranslationUnit, statement: Node): Pragma[] {
  return unit.pragmas.filter((pragma) => holds(statement, pragma));
}

/** Refuses a loop that is inside an OpenMP construct, runs one, or is the serial version of one. */
export function checkDirectives(
  unit: TranslationUnit,
  loop: Node,
  { callees }: Pick<ThreadNeeds, "callees">,
): void {
  const directives = unit.pragmas.filter(({ text }) => /^(omp|acc)\b/.test(text));
  if (directives.length === 0) return;
  const name = ({ text }: Pick<Pragma, "text">) =>
    `\`${text
      .split(/[^a-z]+/)
      .slice(0, 2)
      .join(" ")}\``;
  const isGoverned = (statement: Node) =>
    pragmasBefore(unit, statement).find((text) => /^(omp|acc)\b/.test(text) && !STANDALONE.test(text));
  const around = ancestors(loop)
    .filter((each) => each.range !== undefined && isStatement(each))
    .map(isGoverned)
    .find(Boolean);
  if (around !== undefined) refuse("region", `it is inside an ${name({ text: around })}`);
  const run = [loop, ...callees.flatMap((symbol) => unit.functionNamed(symbol) ?? [])];
  const inner = directives.find((pragma) => run.some((node) => holds(node, pragma)));
  if (inner !== undefined) refuse("region", `it runs the ${name(inner)} on line ${inner.line}`);
  const ownCopies = directives.flatMap(
    ({ text }) => /^omp\s+threadprivate\b(.*)/.exec(text)?.[1]?.match(/\w+/g) ?? [],
  );
  const own = run
    .flatMap((node) => descendants(node))
    .find((node) => node.declaration?.storage === "static" && ownCopies.includes(node.name!));
  if (own !== undefined) refuse("region", `each thread has its own ${own.name}: copy it to a local first`);
  const isVersion = (branch: Node) => {
    const choice = branch.parent!;
    const earlier =
      choice.children.at(-2) === branch || choice.details.hasElse !== true
        ? choice.parent!.children[choice.parent!.children.indexOf(choice) - 1]
        : choice.children.at(-2);
    const isFallback =
      choice.details.hasElse === true ||
      choice.children[0]!.operator === "!" ||
      choice.children[0]!.children[0]?.operator === "!";
    return (
      isFallback &&
      earlier !== undefined &&
      directives.some((pragma) => /^omp\s+parallel/.test(pragma.text) && holds(earlier, pragma))
    );
  };
  if ([loop, ...ancestors(loop)].some((each) => each.parent?.kind === "IfStmt" && isVersion(each)))
    refuse("region", "it is the serial version of a parallel loop");
}

/** Refuses a loop whose body is no structured block, or holds what a compiler won't move into a function of its own. */
export function checkBody(loop: Node): void {
  const nodes = descendants(partsOf(loop).body, (node) => !isFunction(node));
  const labels = new Set(
    nodes.flatMap(({ kind, details }) => (kind === "LabelStmt" ? [details.declId] : [])),
  );
  const targetOf = (node: Node, isTarget: (above: Node) => boolean) => ancestors(node).find(isTarget);
  const isSwitch = ({ kind }: Node) => kind === "SwitchStmt";
  for (const node of nodes) {
    const { kind, details } = node;
    const leaves =
      /^(Return|Coreturn|IndirectGoto)Stmt$|^Co(await|yield)Expr$|^CXXThrowExpr$/.test(kind) ||
      (kind === "BreakStmt" && targetOf(node, (above) => isLoop(above) || isSwitch(above)) === loop) ||
      (kind === "GotoStmt" && !labels.has(details.targetLabelDeclId));
    const word = /break|return|goto|throw|await|yield/.exec(kind.toLowerCase())?.[0];
    if (leaves) refuse("rewrite", `for OpenMP, remove the \`${word}\` that leaves the loop`);
    if (/^(Case|Default)Stmt$/.test(kind) && !contains(loop, targetOf(node, isSwitch)!))
      refuse("rewrite", "a `switch` jumps into it");
    // Each of these names the function that it is in.
    if (
      kind === "CallExpr" &&
      /^__builtin_(va_start|frame_address|return_address)$/.test(node.name ?? node.declaration?.name ?? "")
    )
      refuse("rewrite", `it calls ${node.declaration?.name}`);
  }
  const binding = descendants(loop).find(
    ({ declaration, parent }) =>
      declaration?.kind === "BindingDecl" &&
      parent !== undefined &&
      !declaration.nodes.some((each) => contains(partsOf(loop).body, each)),
  );
  if (binding !== undefined)
    refuse(
      "rewrite",
      `clang refuses the structured binding ${binding.name} in an OpenMP loop: copy it to a variable`,
    );
  const entering =
    labels.size > 0 &&
    descendants(functionOf(loop)!, (node) => node !== loop).some(({ details }) =>
      labels.has(details.targetLabelDeclId ?? details.labelDeclId),
    );
  if (entering) refuse("rewrite", "a `goto` jumps into it");
}

/** Whether a statement's text means the same if it is written twice in one function. */
export function canRepeat(statement: Node): boolean {
  const isUnique = ({ kind, declaration, details }: Node) =>
    kind === "LabelStmt" ||
    (kind === "VarDecl" && declaration!.storage !== "automatic" && details.storageClass !== "extern");
  return !descendants(statement).some(isUnique) && !textOf(statement.range!).includes("__COUNTER__");
}

/** Why files that the run hasn't seen may give a loop another meaning. Undefined if none can. */
export function unseenUsersOf(
  unit: TranslationUnit,
  loop: Node,
  restsOnCallers: boolean,
): string | undefined {
  const { file } = loop.range!;
  if (file.path === unit.mainFile && !/\.(h|hh|hpp|hxx|h\+\+|inc|inl|tcc|ipp)$/i.test(file.path))
    return undefined;
  if (templateRoleOf(loop) !== undefined)
    return "it is in a template in a header, of which other files may have other instances";
  const isOwn = (name: string) =>
    file
      .layout()
      .directives.some(
        (each) => each.name === "define" && each.argument.startsWith(name) && !isConditional(each),
      );
  const isConditional = (span: Span) =>
    file.layout().conditionals.filter((each) => isWithin(span, each)).length > 1;
  const varies = descendants(functionOf(loop)!).some(({ origin, range, declaration }) => {
    const macro =
      origin === "macro-body" && range !== undefined ? /^\w+/.exec(textOf(range))?.[0] : undefined;
    const isFileVariable = declaration?.storage === "static" && declaration.type?.isConst !== true;
    const isIncluders = declaration?.nodes.some(
      (each) => each.range?.file.path === unit.mainFile && each.range.file !== file,
    );
    return isFileVariable || isIncluders || (macro !== undefined && unit.isEverMacro(macro) && !isOwn(macro));
  });
  return varies || restsOnCallers
    ? "it is in a header, and other files that include it may give it another meaning"
    : undefined;
}
