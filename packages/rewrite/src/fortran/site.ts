// The place of a `do` construct in its file, and what generated code may say there.

import {
  type DoConstruct,
  type FortranScope,
  type FortranSymbol,
  isAssignment,
  type ProgramUnit,
  type Statement,
  skeletonOf,
} from "@x/flang";
import type { Flaw, Vocabulary } from "../plan/guard";
import { refuse } from "../refusal";
import { type Code, FORTRAN_AS_REAL } from "../survey/code";
import type { FortranText } from "./source";

/** A variable as it is declared. */
export interface Declared {
  readonly symbol: FortranSymbol;
  readonly scope: FortranScope;
}

/** The constructs that bring in names of their own. */
const OPENS_SCOPE = /^([\w$]+:)?(block$|associate\(|select(type|rank)\()/;

/** A loop in its program unit. */
export class FortranSite implements Vocabulary {
  readonly unit: ProgramUnit;
  /** From the `do` to its end. */
  readonly statements: readonly Statement[];
  /** Those of its unit's body that come before it. */
  readonly before: readonly Statement[];
  readonly after: readonly Statement[];
  /** The statements that open the `block`, `associate` and `select` constructs around it. */
  readonly constructs: readonly Statement[];
  readonly asReal: string = FORTRAN_AS_REAL;

  constructor(
    readonly source: FortranText,
    readonly loop: DoConstruct,
  ) {
    this.unit =
      source.units.find(({ body }) => body.includes(loop.start)) ??
      refuse("macro", "its source is not at hand");
    const { body } = this.unit;
    const [first, last] = [body.indexOf(loop.start), body.indexOf(loop.end!)];
    if (last < 0) refuse("macro", "its end is not in the same file, or depends on the preprocessor");
    this.before = body.slice(0, first);
    this.statements = body.slice(first, last + 1);
    this.after = body.slice(last + 1);
    const open: Statement[] = [];
    for (const statement of this.before) {
      const skeleton = keywordsOf(statement);
      if (OPENS_SCOPE.test(skeleton) || /^([\w$]+:)?selectcase\(/.test(skeleton)) open.push(statement);
      else if (/^end(block|associate|select)/.test(skeleton)) open.pop();
    }
    this.constructs = open.filter((statement) => OPENS_SCOPE.test(keywordsOf(statement)));
  }

  /** What a name means here. Undefined if nothing does, if a `use` renames it, or if a construct may hide it. */
  lookup(name: string): Declared | undefined {
    const scopes = this.source.scopesOf(this.unit);
    const declaredIn = (scope: FortranScope): Declared[] =>
      scope.symbols.flatMap((symbol) =>
        symbol.name === name && !symbol.isFromHost ? { symbol, scope } : [],
      );
    const inConstructs = ({ children }: FortranScope): Declared[] =>
      children.flatMap((scope) =>
        scope.kind === "construct" ? [...declaredIn(scope), ...inConstructs(scope)] : [],
      );
    const inner = this.constructs.length > 0 && scopes.length > 0 ? inConstructs(scopes[0]!) : [];
    const outer = scopes.flatMap(declaredIn);
    // An associate name has no storage of its own.
    if (inner.length > 0)
      return inner.length + outer.length === 1 && inner[0]!.symbol.bytes ? inner[0] : undefined;
    let [found] = outer;
    while (found?.symbol.use !== undefined) {
      const { use } = found.symbol;
      const module = this.source.scopes.find((scope) => scope.kind === "module" && scope.name === use.module);
      found = module && use.name === name ? declaredIn(module)[0] : undefined;
    }
    return found;
  }

  /** Whether a name is free to mean an intrinsic procedure. */
  isIntrinsic(name: string): boolean {
    return this.source
      .scopesOf(this.unit)
      .every(({ symbols }) =>
        symbols.every((each) => each.name !== name || each.attributes.includes("intrinsic")),
      );
  }

  flawOf({ text, variables }: Code): Flaw | undefined {
    const names = variables.map(({ identifier }) => identifier.toLowerCase());
    const calls = [...text.matchAll(/(?<![\w$%])([a-z][\w$]*)\(/gi)].map(([, name]) => name!.toLowerCase());
    const hidden =
      names.find((name) => this.lookup(name)?.symbol.kind !== "variable") ??
      calls.find((name) => !names.includes(name) && !this.isIntrinsic(name));
    return hidden === undefined ? undefined : { name: hidden, problem: "means something else" };
  }

  accept(code: Code): string {
    const flaw = this.flawOf(code);
    if (flaw !== undefined)
      refuse("rewrite", `it would need ${flaw.name} before the loop, but that ${flaw.problem} there`);
    return code.text;
  }

  /** A default integer has 32 bits. */
  literal(value: number): string {
    return value < 2 ** 31 ? `${value}` : value.toExponential().replace("e+", "d");
  }
}

/** A statement's skeleton, or nothing for one that can't start with a keyword. */
export function keywordsOf(statement: Statement): string {
  return statement.kind === "code" && !isAssignment(statement) ? skeletonOf(statement.compact) : "";
}
