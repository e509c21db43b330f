// Values and conditions of a loop's model as standard C, or Fortran, that is valid just before the loop.

import { abs, C_SYNTAX, type ExpressionSyntax, once, Polynomial } from "@x/base";
import {
  all,
  between,
  conjuncts,
  type Formula,
  mapForms,
  type Notation,
  printCondition,
  printExactInteger,
  type Spelling,
  type Variable,
} from "@x/domain";
import type { DebugType, Local } from "@x/ir";
import type { AccessPath, Holder, LoopContext } from "@x/loop-analysis";
import { isClosure, isSubscript } from "@x/loop-analysis/internal";
import { Names, printPath } from "@x/loop-report/internal";
import { abbreviationsFor } from "./abbreviations";

/** A variable that generated code names, and how to tell it from others of that name. */
export interface VariableUse {
  /** With its namespaces, if it needs them. */
  readonly identifier: string;
  /** Of a local's declaration, `static` or not. */
  readonly line?: number;
  /** A global's name in the IR. */
  readonly symbol?: string;
}

/** A piece of code, with what its names must mean. Only the AST can tell whether they do. */
export interface Code {
  readonly text: string;
  readonly variables: readonly VariableUse[];
  /** The structs and classes whose members or sizes it needs. */
  readonly records: readonly string[];
}

/** Where `long long` can't hold an expression, its wide variables must lie within the first of these that makes it fit. */
const LIMITS = [10n ** 15n, 10n ** 9n, 10n ** 6n, 10n ** 4n];

/** Makes a product real in Fortran, without an intrinsic that a variable could hide. */
export const FORTRAN_AS_REAL = "1d0 * ";

/** A local, or the variable that it is a member of. */
export function variableOf(local: Local): VariableUse {
  return { identifier: (local.whole ?? local).name, line: local.variable?.line };
}

/** The variable that a holder is, if it is a whole one. */
export function variableIn(holder: Holder): VariableUse | undefined {
  if (holder.kind === "global") {
    const declared = holder.global.variable();
    return {
      identifier: holder.identifier,
      symbol: holder.global.name,
      line: declared?.scope && declared.line,
    };
  }
  return holder.kind === "local" && holder.local.whole === undefined ? variableOf(holder.local) : undefined;
}

/** Writes code for one loop. The methods that return a string are for use within {@link CodeWriter.collect}. */
export class CodeWriter {
  readonly #names: Names;
  readonly #abbreviations = once(() => abbreviationsFor(this.context));
  #variables: VariableUse[] = [];
  #records: string[] = [];

  constructor(
    readonly context: LoopContext,
    readonly language: "c" | "c++" | "fortran",
  ) {
    this.#names = new Names(context.atEntry);
  }

  /** Text, with the names that were written while it was made. */
  collect(write: () => string | undefined): Code | undefined {
    [this.#variables, this.#records] = [[], []];
    const text = write();
    const variables = new Map(this.#variables.map((use) => [use.identifier, use]));
    return text === undefined
      ? undefined
      : { text, variables: [...variables.values()], records: [...new Set(this.#records)] };
  }

  /** Whether the program is sure to make the loads that a value needs, so that it can be computed before the loop. */
  isAvailable(value: Polynomial): boolean {
    return this.loadGuards(value)?.length === 0;
  }

  /** The conditions, in order, under which a value can be computed before the loop. */
  loadGuards(value: Polynomial): Formula[] | undefined {
    const { checks, atEntry } = this.context;
    const guard = checks.loads.guardFor(atEntry.rewrite(value));
    return guard && [...conjuncts(guard)];
  }

  /** A value with a local in place of each formula that one holds. */
  abbreviated(value: Polynomial): Polynomial {
    return value.degree === 0 ? value : this.#abbreviations().shorten(value);
  }

  /** A value in which nothing overflows. */
  integer(value: Polynomial, notation: Notation = this.#notation()): string | undefined {
    const { atEntry, model } = this.context;
    const named = this.abbreviated(atEntry.rewrite(value));
    return withoutInt128(printExactInteger(model.region.terms, named, notation));
  }

  /** A sum of products that is computed in `type`, in which it may wrap around or be rounded. */
  sumIn(type: "double" | "unsigned long long", value: Polynomial): string | undefined {
    const isFortran = this.language === "fortran";
    if (isFortran && type !== "double") return undefined;
    const { monomials } = this.context.atEntry.rewrite(value);
    const ordered = monomials.toSorted((a, b) => Number(a.coefficient < 0n) - Number(b.coefficient < 0n));
    const parts = ordered.map(({ coefficient, factors }, at) => {
      const operands = factors.map((name) => this.integer(Polynomial.variable(name)));
      if (operands.includes(undefined) || abs(coefficient) >= 2n ** 63n) return undefined;
      const product = [
        ...operands.map((each) => grouped(each!)),
        ...(abs(coefficient) > 1n || factors.length === 0 ? [abs(coefficient)] : []),
      ];
      const sign = coefficient < 0n ? (at === 0 ? "-" : " - ") : at === 0 ? "" : " + ";
      return `${sign}${at === 0 || product.length > 1 ? (isFortran ? FORTRAN_AS_REAL : `(${type})`) : ""}${product.join(" * ")}`;
    });
    return parts.includes(undefined) ? undefined : parts.join("") || "0";
  }

  /** A condition in which nothing overflows. It is false where a variable is too large for that. */
  condition(formula: Formula): string | undefined {
    const { terms } = this.context.model.region;
    const named = mapForms(mapForms(formula, this.context.atEntry.rewrite), this.#abbreviations().shorten);
    const found = this.narrowing([named], (notation) =>
      withoutInt128(printCondition(terms, named, notation)),
    );
    return found && conjunction([...found.bounds, found.result], this.context.atEntry.syntax);
  }

  /** Prints with the loosest bounds on wide variables that let it succeed. The bounds must be tested first. */
  narrowing<T>(
    subjects: readonly (Formula | Polynomial)[],
    print: (notation: Notation) => T | undefined,
  ): { result: T; bounds: string[] } | undefined {
    const plain = this.#notation();
    const exact = print(plain);
    if (exact !== undefined) return { result: exact, bounds: [] };
    const { terms } = this.context.model.region;
    const short = subjects.map((each) =>
      each instanceof Polynomial ? this.#abbreviations().shorten(each) : each,
    );
    const operands = terms.support(short, (variable) => plain.spell(variable) === undefined);
    for (const limit of LIMITS) {
      const wide = operands.filter((variable) => {
        const spelling = plain.spell(variable);
        return spelling?.place !== "first" && (spelling?.range?.max ?? 0n) > limit;
      });
      const spell = (variable: Variable): Spelling | undefined => {
        const spelling = plain.spell(variable);
        if (!wide.includes(variable)) return spelling;
        const operand = (spelling!.rereads === undefined ? "" : spelling!.cast) + spelling!.text;
        const text = this.language === "fortran" ? `int(${spelling!.text}, 8)` : `(long long)${operand}`;
        return { text, range: { min: -limit, max: limit } };
      };
      const result = print({ ...plain, spell });
      if (result === undefined) continue;
      const within = all(
        ...wide.map(({ self, range }) => between(range.min! < 0n ? -limit : self, self, limit)),
      );
      const bounds = printCondition(terms, within, plain);
      return bounds === undefined ? undefined : { result, bounds: [bounds] };
    }
    return undefined;
  }

  /** A variable, member or element. Undefined if the function cannot name it, as with another class's private member. */
  holder(holder: Holder): string | undefined {
    const text = this.#names.text(holder);
    if (text === undefined || text !== this.#names.code(holder) || holder.kind === "value") return undefined;
    this.#note(holder);
    return text;
  }

  /** A pointer to what a holder is or points to. */
  address(holder: Holder): string | undefined {
    const { type, isObject } = holder;
    const text = this.holder(holder);
    const object = isObject ? type : type?.kind === "pointer" && type.reference ? type.pointee : undefined;
    if (text === undefined || (isObject ? type?.kind === "array" : object === undefined)) return text;
    // A class may overload `&`.
    const mayOverload = this.language === "c++" && (object?.kind === "struct" || object?.kind === "other");
    return mayOverload ? `__builtin_addressof(${text})` : `&${text}`;
  }

  /** The lvalue that a path leads to. */
  path(path: AccessPath): string | undefined {
    const subscript = (index: Polynomial) => (this.isAvailable(index) ? this.integer(index) : undefined);
    const named = this.#names.named(path, subscript);
    if (named === undefined || named.hidden.length > 0 || path.cast !== undefined) return undefined;
    if (!isClosure(path.root) && this.holder(path.root) === undefined) return undefined;
    this.#notePath(path);
    return printPath(named, subscript);
  }

  /** The name that starts a path: a variable's, or that of a member of a common block. */
  leadingName(path: AccessPath | undefined): string | undefined {
    const named = path && this.#names.named(path, () => "");
    return /^[a-z][\w$]*/i.exec(named?.root || `${named?.steps[0] ?? ""}`)?.[0];
  }

  /** Notes that the code needs a type to be complete. */
  needsType(type: DebugType): void {
    if (type.kind === "struct") this.#records.push(type.name);
  }

  #notation(): Notation {
    const { pointerBits } = this.context.model.region.facts.prepared.body.function.module.target;
    const spell = (variable: Variable): Spelling | undefined => {
      const local = this.#abbreviations().holders.get(variable);
      if (local !== undefined) return { text: this.holder(local)!, range: variable.range };
      const spelling = this.#names.notation.spell(variable);
      const holder = spelling && this.context.atEntry.holderOf(variable);
      const text = holder && (spelling.place === "first" ? this.address(holder) : this.holder(holder));
      if (spelling === undefined || text === undefined) return undefined;
      if (this.language === "fortran") return spelling;
      if (spelling.place === "first")
        return { ...spelling, text: `(long long)${pointerBits === 64 ? "" : "(unsigned long)"}${text}` };
      // `long` has 32 bits on Windows.
      return { ...spelling, cast: spelling.cast?.replace(/(long )?long\)/, "long long)") };
    };
    const name = this.language === "fortran" ? "8" : "long long";
    return { wideTypes: [{ name, bits: 64 }], syntax: this.context.atEntry.syntax, spell };
  }

  #note(holder: Holder): void {
    if (holder.kind === "size") this.#note(holder.end);
    else if (holder.kind === "element") this.#notePath(holder.path);
    else if (holder.kind === "global") this.#variables.push(variableIn(holder)!);
    else if (holder.kind === "local" && holder.local.name !== "this")
      this.#variables.push(variableOf(holder.local));
  }

  #notePath({ root, steps }: AccessPath): void {
    const { atEntry } = this.context;
    this.#note(root);
    for (const [at, step] of steps.entries()) {
      if (isSubscript(step))
        for (const holder of atEntry.holdersIn(atEntry.rewrite(step))) this.#note(holder);
      else if (at === 0 && isClosure(root)) this.#variables.push({ identifier: step.way.at(-1)!.name });
      else this.needsType(step.object);
    }
  }
}

function withoutInt128(text: string | undefined): string | undefined {
  return text?.includes("__int128") ? undefined : text;
}

/** Generated code without what stands in brackets. */
function outermost(code: string): string {
  const shorter = code.replace(/\([^()[\]]*\)|\[[^()[\]]*\]/g, "");
  return shorter === code ? code : outermost(shorter);
}

/** Generated code as an operand of any operator. */
export function grouped(code: string): string {
  return outermost(code).includes(" ") ? `(${code})` : code;
}

/** Generated conditions that must all hold. */
export function conjunction(conditions: readonly string[], { and, or }: ExpressionSyntax = C_SYNTAX): string {
  const parts = [...new Set(conditions)];
  const isLooser = (part: string) => [or, "?"].some((operator) => outermost(part).includes(operator));
  return parts.map((part) => (parts.length > 1 && isLooser(part) ? `(${part})` : part)).join(` ${and} `);
}
