// The place of a loop in the AST, and what generated code may say there.

import {
  ancestors,
  contains,
  type Declaration,
  declare,
  descendants,
  functionOf,
  isImplicit,
  type Node,
  partsOf,
  type TranslationUnit,
  type Type,
  textOf,
} from "@x/source";
import { refuse } from "../refusal";
import type { Code, VariableUse } from "../survey/code";
import { FreshNames } from "../text/fresh-names";
import { type Style, styleAt } from "../text/lines";
import { flawless } from "./flaws";
import type { Flaw, Vocabulary } from "./guard";

const PRIMARY =
  /^(DeclRefExpr|MemberExpr|IntegerLiteral|ParenExpr|ArraySubscriptExpr|CallExpr|CXXMemberCallExpr)$/;

/** A loop statement in its translation unit. */
export class Site implements Vocabulary {
  readonly asReal = "(double)";
  readonly style: Style;
  readonly fresh: FreshNames;
  /** The loop and all that is in it. */
  readonly nodes: readonly Node[];

  constructor(
    readonly unit: TranslationUnit,
    readonly loop: Node,
  ) {
    this.style = styleAt(loop);
    this.fresh = new FreshNames(unit, loop);
    this.nodes = descendants(loop);
  }

  flawOf({ text, variables, records }: Code): Flaw | undefined {
    const macro = this.macroIn(text);
    if (macro !== undefined) return { name: macro, problem: "is a macro" };
    const hidden = variables.find((use) => this.#resolve(use, this.loop) === undefined);
    if (hidden !== undefined) return { name: hidden.identifier, problem: "means something else" };
    const incomplete = records.find((name) => this.#isIncomplete(name));
    return incomplete === undefined ? undefined : { name: incomplete, problem: "is not yet defined" };
  }

  accept(code: Code): string {
    const text = flawless(code, this);
    this.fresh.reserve(text);
    return text;
  }

  literal(value: number): string {
    return `${value}`;
  }

  /** A word of generated code that the preprocessor would replace. */
  macroIn(code: string): string | undefined {
    for (const [, name, call] of code.matchAll(/\b([A-Za-z_]\w*)\b(\s*\()?/g)) {
      const macro = this.unit.macroAt(name!, this.loop);
      const isReplaced =
        macro !== undefined && macro.body !== name && (!macro.takesArguments || call !== undefined);
      if (isReplaced && !name!.startsWith("loopscope_")) return name;
    }
    return undefined;
  }

  /** The declaration of a variable that the loop uses, and that its name must mean in the body and in a directive. */
  variable(use: VariableUse): Declaration {
    const declaration =
      this.macroIn(use.identifier) === undefined ? this.#resolve(use, partsOf(this.loop).body) : undefined;
    return (
      declaration ??
      refuse(
        "rewrite",
        `declare ${use.identifier} inside the loop, without \`static\`: a clause can't name it`,
      )
    );
  }

  /** Those of some variables that the loop names, and that a clause can copy. */
  copyable(uses: readonly VariableUse[]): string[] {
    return uses.flatMap((use) => {
      const declaration =
        this.macroIn(use.identifier) === undefined ? this.#resolve(use, this.loop) : undefined;
      const isNamed =
        declaration !== undefined && isCopyable(declaration) && this.usesOf(declaration).length > 0;
      return isNamed && this.#resolve(use, partsOf(this.loop).body) === declaration ? use.identifier : [];
    });
  }

  /** The locals that only the loop's first clause reads, as `n` in `for (i = n - 1; i >= 0; i--)`. The IR has those before the loop. */
  startingInputs(): string[] {
    const { init } = partsOf(this.loop);
    const isInput = (declaration: Declaration): boolean =>
      declaration.storage === "automatic" &&
      isCopyable(declaration) &&
      this.macroIn(declaration.name) === undefined &&
      this.unit.lookup(declaration.name, partsOf(this.loop).body) === declaration &&
      declaration.nodes.every((node) => functionOf(node) === functionOf(this.loop)) &&
      this.usesOf(declaration).every(
        (use) => contains(init!, use) && use.parent!.details.castKind === "LValueToRValue",
      );
    return this.loop.kind === "ForStmt" && init
      ? variablesIn(init)
          .filter(isInput)
          .map(({ name }) => name)
      : [];
  }

  /** The places in the loop that name a variable. */
  usesOf(declaration: Declaration): Node[] {
    return this.unit.usesOf(declaration).filter((use) => contains(this.loop, use));
  }

  /** Whether `for (int i = …` is an error, as it is in C89. */
  get isC89(): boolean {
    return this.unit.language === "c" && this.unit.macroAt("__STDC_VERSION__", this.loop) === undefined;
  }

  /** What comes before `calloc` and `free`: nothing where `<stdlib.h>` declares them, and else what needs no header. */
  allocatorPrefix(): string {
    const isTaken = ["calloc", "free"].some(
      (name) => this.unit.lookup(name, this.loop) ?? this.unit.macroAt(name, this.loop),
    );
    return isTaken || this.unit.macroAt("EXIT_FAILURE", this.loop) === undefined ? "__builtin_" : "";
  }

  /** The declaration of a new variable, without qualifiers. Refuses a type that has no name. */
  declare(type: Type, name: string): string {
    return declare(this.typeName(type), name);
  }

  /** A type without its own qualifiers, by the user's name for it where that is sure to be in scope. */
  typeName(type: Type): string {
    const name = type.spelled.replace(/^(const|volatile) (?!.*\*)/, "");
    const typedef = /^\w+$/.test(name) ? this.unit.lookup(name, this.loop) : undefined;
    const isStandard =
      /^(std::)?(size|ptrdiff|u?int\d+)_t$/.test(name) &&
      (this.unit.language === "c" || name.startsWith("std::"));
    const isSame =
      /^Type(def|Alias)Decl$/.test(typedef?.kind ?? "") && typedef!.type?.canonical === type.unqualified;
    const text = isStandard || isSame ? name : type.unqualified;
    if (/\((unnamed|anonymous|lambda)/.test(text) || this.macroIn(text))
      refuse("rewrite", `give the type ${type.spelled} a name`);
    return this.unit.language === "c++" ? text.replace("_Bool", "bool") : text.replace(/^bool$/, "_Bool");
  }

  #resolve({ identifier, line, symbol }: VariableUse, at: Node): Declaration | undefined {
    const name = identifier.replace(/.*::/, "");
    const isIt = (declaration: Declaration | undefined): declaration is Declaration => {
      if (declaration?.storage === undefined) return false;
      const isOnLine = line === undefined || declaration.nodes.some((node) => spans(node, line));
      if (declaration.storage === "automatic") return symbol === undefined && isOnLine;
      if (isStaticLocal(declaration)) return symbol !== undefined && line !== undefined && isOnLine;
      return line === undefined && [symbol, `_${symbol}`].includes(declaration.linkageName ?? name);
    };
    if (name === identifier) return [this.unit.lookup(name, at)].find(isIt);
    // A qualified name is right if the loop uses it too, or it was declared earlier outside any class. An `extern` in a
    // block doesn't bring it into its namespace.
    const isInNamespace = (node: Node) => node.parent?.kind !== "DeclStmt" && this.#comesFirst(node);
    const isQualifiable = ({ nodes }: Declaration) =>
      nodes.some(isInNamespace) || !nodes.some(({ parent }) => parent?.kind === "DeclStmt");
    const named = this.unit
      .nodes()
      .filter((node) => node.name === name && isIt(node.declaration) && isQualifiable(node.declaration));
    return named.find(
      (node) =>
        contains(this.loop, node) ||
        (node.kind === "VarDecl" && this.#comesFirst(node) && !/Record/.test(node.parent!.kind)),
    )?.declaration;
  }

  #isIncomplete(name: string): boolean {
    const { children } = this.unit.root;
    const tags = children.flatMap((node) =>
      node.kind === "TypedefDecl" && node.name === name ? (/\w+$/.exec(node.type!.unqualified) ?? []) : [],
    );
    const definitions = children
      .flatMap((top) => descendants(top, ({ kind }) => /^(Namespace|LinkageSpec)Decl$/.test(kind)))
      .filter(
        (node) =>
          node.details.completeDefinition === true && (node.name === name || tags.includes(node.name!)),
      );
    return (
      definitions.length > 0 &&
      !definitions.some((node) => this.#comesFirst(node) || contains(node, this.loop))
    );
  }

  /** Whether a declaration comes before the loop in the translation unit. */
  #comesFirst(node: Node): boolean {
    const [ours, theirs] = [this.loop, node].map((each) => [each, ...ancestors(each)].reverse()) as [
      Node[],
      Node[],
    ];
    const fork = ours.findIndex((each, depth) => each !== theirs[depth]);
    const { children } = ours[fork - 1]!;
    return children.indexOf(theirs[fork]!) < children.indexOf(ours[fork]!);
  }
}

function isCopyable({ type, nodes }: Declaration): boolean {
  return /^(integer|floating|pointer)$/.test(type?.kind ?? "") && nodes[0]!.details.constexpr !== true;
}

function spans({ range }: Node, line: number): boolean {
  return (
    range !== undefined &&
    range.file.positionAt(range.start).line <= line &&
    line <= range.file.positionAt(range.end).line
  );
}

function isStaticLocal({ nodes }: Declaration): boolean {
  return nodes[0]?.parent?.kind === "DeclStmt" && nodes[0].details.storageClass !== "extern";
}

/** An expression without the conversions that the compiler adds. Its parentheses stay. */
export function asWritten(expression: Node): Node {
  let node = expression;
  while (
    isImplicit(node) ||
    (node.kind === "CXXConstructExpr" && node.children.length === 1 && isSameText(node, node.children[0]!))
  )
    node = node.children.at(-1)!;
  return node;
}

function isSameText(a: Node, b: Node): boolean {
  return a.range?.start === b.range?.start && a.range?.end === b.range?.end;
}

/** An expression's text on one line, if it can be copied. */
export function expressionText(node: Node): string | undefined {
  const text = node.isExact && node.range !== undefined ? textOf(node.range) : undefined;
  return text === undefined || /\/\/|\\|["']/.test(text)
    ? undefined
    : text.replace(/;$/, "").replace(/\s*[\r\n]\s*/g, " ");
}

/** The same, as an operand of any operator. */
export function operandText(node: Node): string | undefined {
  const text = expressionText(node);
  return text === undefined || PRIMARY.test(asWritten(node).kind) ? text : `(${text})`;
}

/** Whether a node is an assignment, an increment or a decrement. Its target is {@link targetOf}. */
export function isAssignment({ operator }: Node): boolean {
  return operator !== undefined && /^(\+\+|--|([-+*/%&|^]|<<|>>)?=)$/.test(operator);
}

/** The operands of an operator, whether or not it is overloaded. */
export function operandsOf(node: Node): readonly Node[] {
  return node.kind === "CXXOperatorCallExpr" ? node.children.slice(1) : node.children;
}

/** What an assignment changes. */
export function targetOf(assignment: Node): Node {
  return operandsOf(assignment)[0]!;
}

/** The variables that an expression names. */
export function variablesIn(expression: Node): Declaration[] {
  return descendants(expression).flatMap(({ kind, declaration }) =>
    kind === "DeclRefExpr" && declaration!.storage !== undefined ? [declaration!] : [],
  );
}
