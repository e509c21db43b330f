// The place of a `do` construct in its file, and what generated code may say there.

import {
  constructsIn,
  type Declared,
  type DoConstruct,
  type FortranScope,
  isAssignment,
  type ProgramUnit,
  type Statement,
  skeletonOf,
} from "@x/flang";
import { flawless } from "../plan/flaws";
import type { Flaw, Vocabulary } from "../plan/guard";
import { refuse } from "../refusal";
import { type Code, FORTRAN_AS_REAL } from "../survey/code";
import type { FortranText } from "./source";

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
    const { names } = this.source;
    const own = this.source.scopeOf(this.unit);
    const declaredIn = (scopes: readonly FortranScope[]) =>
      scopes.flatMap((scope) => names.entryIn([scope], name) ?? []);
    const inner = declaredIn(this.constructs.length > 0 && own !== undefined ? constructsIn(own) : []);
    // An associate name has no storage of its own.
    if (inner.length > 0)
      return inner.length + declaredIn(names.chainOf(own)).length === 1 && inner[0]!.symbol.bytes
        ? inner[0]
        : undefined;
    const found = names.lookUp(own, name);
    return found?.symbol.name === name ? found : undefined;
  }

  /** Whether a name is free to mean an intrinsic procedure. */
  isIntrinsic(name: string): boolean {
    return this.source.names
      .chainOf(this.source.scopeOf(this.unit))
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
    return flawless(code, this);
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
