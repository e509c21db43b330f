// Writes the user's statements in a new place, after the definitions that they need there.

import { decline } from "../../refusal";
import {
  type Access,
  accessesOf,
  type Counter,
  type Definition,
  type Fragment,
  type Reference,
  type Scalar,
  type Statement,
} from "../nest";
import type { Code, Writer } from "./writer";

/** What the text of a statement must be told about its new place. */
export interface Surroundings {
  /** Declared in an enclosing block. */
  readonly declared: ReadonlySet<Definition | Scalar | Counter>;
  /** The text to put for an access, if not its own. */
  replacement?(access: Access): string | undefined;
  /** The declaration of a counter that no loop has declared. */
  declarationOf?(counter: Counter): string | undefined;
}

/** One block of generated code. */
export class Block {
  readonly code: (readonly string[])[] = [];
  readonly declared: Set<Definition | Scalar | Counter>;

  constructor(
    private readonly writer: Writer,
    private readonly surroundings: Surroundings,
  ) {
    this.declared = new Set(surroundings.declared);
  }

  /**
   * Adds statements, and declares the private scalars that are still missing.
   * @param depth How many of their guards are already tested.
   */
  addRun(run: readonly Statement[], depth = 0): this {
    for (let index = 0; index < run.length; ) {
      const statement = run[index]!;
      const guard = statement.guards[depth];
      const count =
        guard === undefined
          ? 1
          : [...run.slice(index).map(({ guards }) => guards[depth] === guard), false].indexOf(false);
      const [own, later] = [run.slice(index, index + count), run.slice(index + count)];
      const missing = this.#missingScalars(own);
      if (guard === undefined) this.#addStatement(statement, missing);
      else {
        const tested = guard.condition.references.flatMap(({ target }) =>
          target.kind === "access" ? [target] : [],
        );
        for (const scalar of missing)
          if ([...tested, ...accessesOf(...later)].some(({ array }) => array === scalar))
            this.declare(scalar);
        const head = `if (${this.textOf(guard.condition).join(" ")})`;
        const inner = new Block(this.writer, { ...this.surroundings, declared: this.declared });
        this.code.push(this.writer.under(head, inner.addRun(own, depth + 1).statements()));
      }
      index += count;
    }
    return this;
  }

  declare(scalar: Scalar): void {
    this.declared.add(scalar);
    this.code.push([`${scalar.type.text} ${scalar.name};`]);
  }

  /** The code as the body of a loop or a branch. A lone declaration needs braces, which an empty statement forces. */
  statements(): Code {
    return this.declared.size > this.surroundings.declared.size && this.code.length === 1
      ? [...this.code, []]
      : this.code;
  }

  /** A fragment's lines. The declarations that it needs are added first. */
  textOf({ text, references }: Fragment): string[] {
    const replaced = references.flatMap((reference) => {
      const replacement =
        reference.target.kind === "access" ? this.surroundings.replacement?.(reference.target) : undefined;
      if (replacement !== undefined && !reference.isReplaceable)
        decline("a macro or a call hides a variable that needs a copy for each lane");
      return replacement === undefined ? [] : [{ ...reference, replacement }];
    });
    const isGone = ({ start, end }: Reference): boolean =>
      replaced.some((each) => each.start <= start && end <= each.end);
    for (const reference of references) if (!isGone(reference)) this.need(reference.target);
    let [result, done] = ["", 0];
    for (const { start, end, replacement } of replaced.toSorted((a, b) => a.start - b.start)) {
      // A macro may use its argument twice.
      if (start >= done) result += text.slice(done, start) + replacement;
      done = Math.max(done, end);
    }
    return dedented(result + text.slice(done), this.writer.style.step);
  }

  #missingScalars(statements: readonly Statement[]): Scalar[] {
    const scalars = accessesOf(...statements).flatMap(({ array }) =>
      array.kind === "scalar" && array.home.length > 0 ? [array] : [],
    );
    return [...new Set(scalars)].filter((scalar) => !this.declared.has(scalar));
  }

  #addStatement({ code, declares, comments }: Statement, missing: readonly Scalar[]): void {
    const isDeclaration = declares !== undefined && missing.includes(declares.scalar);
    for (const scalar of missing) if (scalar !== declares?.scalar) this.declare(scalar);
    if (isDeclaration) this.declared.add(declares.scalar);
    const [first, ...rest] = this.textOf(code);
    const above = comments.flatMap((comment) =>
      comment.split(/\r\n?|\n/).map((line, index) => (index === 0 ? line : ` ${line.trim()}`)),
    );
    this.code.push([...above, isDeclaration ? `${declares.specifiers} ${first}` : first!, ...rest]);
  }

  /** Declares a counter or a definition, unless that is done. */
  need(target: Reference["target"]): void {
    if (target.kind === "access" || target.kind === "inner" || this.declared.has(target)) return;
    const declaration =
      target.kind === "counter"
        ? [this.surroundings.declarationOf?.(target) ?? []].flat()
        : this.textOf(target.declaration);
    if (declaration.length === 0) return;
    this.declared.add(target);
    this.code.push(declaration);
  }
}

/** Text as lines that are indented relative to the first, whose own indentation is not known. */
function dedented(text: string, step: string): string[] {
  const [first, ...rest] = text.split(/\r\n?|\n/);
  const common = Math.min(...rest.filter((line) => line.trim() !== "").map((line) => line.search(/\S/)));
  const isLevel = first!.endsWith(";") || rest.some((line) => /^(}|else\b)/.test(line.slice(common)));
  return [
    first!,
    ...rest.map((line) => (line.trim() === "" ? "" : (isLevel ? "" : step) + line.slice(common))),
  ];
}
