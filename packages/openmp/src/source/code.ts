import type { SourceLine } from "@x/base";
import { type Directive, hasBlock, parseDirective } from "./directive";
import { isName, nesting, type Span, splitAt, type Token, tokenize } from "./tokens";

/** A directive in the code. Its span runs from the directive to the end of the statement that it applies to. */
export interface Construct extends Directive, Span {
  readonly token: Token;
}

/** A function's definition. Its span runs from the end of the previous declaration to the closing brace. */
export interface Definition extends Span {
  /** `undefined` for one that can be called without naming it: an operator, a constructor or a lambda. */
  readonly name: string | undefined;
}

const NOT_A_CALL =
  /^(if|for|while|switch|return|sizeof|_Alignof|alignof|typeof|decltype|__\w+__|int|long|float|double)$/;

/**
 * The tokens of a translation unit, with just enough structure to find statements, functions and directives.
 * clang has already accepted the code, so nothing here reports errors.
 */
export class Code {
  readonly tokens: readonly Token[];
  readonly definitions: readonly Definition[];
  readonly constructs: readonly Construct[];
  /** The variables of which each thread has its own. */
  readonly threadLocals: readonly string[];
  /** For each bracket, the index of its partner. */
  private readonly partners: Int32Array;
  private readonly forsByLine = new Map<string, number[]>();
  private readonly definitionsByName = new Map<string | undefined, Definition[]>();
  private readonly callees = new Map<Definition, Definition[]>();

  constructor(lines: readonly SourceLine[]) {
    this.tokens = tokenize(lines);
    this.partners = new Int32Array(this.tokens.length).fill(this.tokens.length);
    const open: number[] = [];
    this.tokens.forEach(({ text, file, line }, at) => {
      if (nesting(text) > 0) open.push(at);
      else if (nesting(text) < 0 && open.length > 0) {
        this.partners[at] = open.pop()!;
        this.partners[this.partners[at]!] = at;
      } else if (text === "for") {
        const key = `${line}:${file}`;
        this.forsByLine.set(key, [...(this.forsByLine.get(key) ?? []), at]);
      }
    });
    this.definitions = this.findDefinitions();
    for (const definition of this.definitions) {
      this.definitionsByName.set(definition.name, [
        ...(this.definitionsByName.get(definition.name) ?? []),
        definition,
      ]);
    }
    this.constructs = this.tokens.flatMap((token, start) => {
      const directive = token.text.startsWith("#") ? parseDirective(token.text) : undefined;
      if (directive === undefined) return [];
      return {
        ...directive,
        token,
        start,
        end: hasBlock(directive) ? this.statementEnd(start + 1) : start + 1,
      };
    });
    this.threadLocals = this.findThreadLocals();
  }

  word(at: number): string {
    return this.tokens[at]?.text ?? "";
  }

  words({ start, end }: Span): string[] {
    return this.tokens.slice(start, end).map(({ text }) => text);
  }

  partner(at: number): number {
    return this.partners[at] ?? this.tokens.length;
  }

  /** The `for` keywords on a line. A file that is included twice has the line in several functions. */
  forsOn(file: string, line: number, functionName: string): readonly number[] {
    const all = this.forsByLine.get(`${line}:${file}`) ?? [];
    const own = all.filter((at) => this.definitionAround(at)?.name === functionName);
    return own.length > 0 ? own : all;
  }

  /** The last keyword of a loop on a line, or else the line's first token. */
  loopOn(file: string, line: number): number | undefined {
    const first = this.tokens.findIndex((token) => token.line === line && token.file === file);
    let found = first;
    for (let at = first; this.tokens[at]?.line === line; at++)
      if (/^(for|while|do)$/.test(this.word(at))) found = at;
    return first < 0 ? undefined : found;
  }

  definitionAround(at: number): Definition | undefined {
    return this.definitions.find(({ start, end }) => start <= at && at < end);
  }

  /** The index after the statement that starts at `start`. */
  statementEnd(start: number): number {
    let at = start;
    while (at < this.tokens.length) {
      const word = this.word(at);
      if (word.startsWith("#")) at++;
      else if (isName(word) && this.word(at + 1) === ":") at += 2;
      else if (word === "for" || word === "while" || word === "switch") at = this.partner(at + 1) + 1;
      else if (word === "if") {
        at = this.statementEnd(this.partner(at + (this.word(at + 1) === "(" ? 1 : 2)) + 1);
        if (this.word(at) !== "else") return at;
        at++;
      } else if (word === "do") return this.partner(this.statementEnd(at + 1) + 1) + 2;
      else if (word === "{") return this.partner(at) + 1;
      else break;
    }
    while (at < this.tokens.length && this.word(at) !== ";" && nesting(this.word(at)) >= 0) {
      at = nesting(this.word(at)) > 0 ? this.partner(at) + 1 : at + 1;
    }
    return this.word(at) === ";" ? at + 1 : at;
  }

  /** The names that a span calls. */
  calls(span: Span): string[] {
    return this.words(span).filter(
      (word, at, words) => words[at + 1] === "(" && isName(word) && !NOT_A_CALL.test(word),
    );
  }

  /** The definitions that running a span may enter, going by their names. */
  reachableFrom(span: Span): Definition[] {
    const unnamed = this.definitionsByName.get(undefined) ?? [];
    const reached = new Set([
      ...this.namedIn(span),
      ...unnamed.filter(({ start, end }) => end <= span.start || start >= span.end),
    ]);
    for (const definition of reached) {
      if (!this.callees.has(definition)) this.callees.set(definition, this.namedIn(definition));
      for (const callee of this.callees.get(definition)!) reached.add(callee);
    }
    return [...reached];
  }

  private namedIn(span: Span): Definition[] {
    return [...new Set(this.words(span))].flatMap((word) => this.definitionsByName.get(word) ?? []);
  }

  private findThreadLocals(): string[] {
    const listed = this.constructs.flatMap(({ name, clauses }) =>
      name === "threadprivate" ? (clauses[0]?.words ?? []) : [],
    );
    const declared = this.tokens.flatMap(({ text }, at) => {
      if (text !== "_Thread_local" && text !== "thread_local" && text !== "__thread") return [];
      const declarators = splitAt(this.words({ start: at, end: this.statementEnd(at) }), ",");
      return declarators.map((words) =>
        words.slice(0, words.findIndex((word) => /^[=[;({]$/.test(word)) >>> 0).findLast(isName),
      );
    });
    return [...listed, ...declared].filter(isName);
  }

  /** A brace opens a function's body if parameters come before it. Namespaces and classes are entered. */
  private findDefinitions(): Definition[] {
    const definitions: Definition[] = [];
    let start = 0;
    let names: string[] = [];
    for (let at = 0; at < this.tokens.length; at++) {
      const word = this.word(at);
      if (word === "(") {
        if (!NOT_A_CALL.test(this.word(at - 1)) && this.word(at - 1) !== "noexcept")
          names.push(this.word(at - 1));
        at = this.partner(at);
      } else if (word === "{" || word === "}" || word === ";" || word.startsWith("#")) {
        if (word === "{" && names.length > 0) {
          const isNamed = names.length === 1 && isName(names[0]) && names[0] !== "operator";
          at = this.partner(at);
          definitions.push({ name: isNamed ? names[0] : undefined, start, end: at + 1 });
        }
        start = at + 1;
        names = [];
      }
    }
    return definitions;
  }
}
