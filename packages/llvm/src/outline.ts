import {
  AT,
  BANG,
  CLOSE_BRACE,
  END,
  EQUALS,
  HASH,
  isDigit,
  NEWLINE,
  OPEN_BRACE,
  OPEN_PAREN,
  PERCENT,
  Scanner,
} from "./scanner";
import type { Source } from "./source";

/** Where a global symbol is written. Only a function definition has a body, between its braces. */
export interface SymbolExtent {
  readonly name: string;
  readonly start: number;
  readonly isFunction: boolean;
  readonly bodyStart: number;
  readonly bodyEnd: number;
}

/** The offsets of a file's top-level entities, found without reading their contents. */
export class Outline {
  readonly symbols = new Map<string, SymbolExtent>();
  readonly definitions: SymbolExtent[] = [];
  /** These three give the offset after the `=`. */
  readonly types = new Map<string, number>();
  readonly attributeGroups = new Map<number, number>();
  readonly metadata: (number | undefined)[] = [];
  sourceName: string | undefined;
  dataLayout = "";
  triple = "";

  constructor(source: Source) {
    rejectOtherFormats(source);
    const scanner = new Scanner(source, 0);
    let previous = -1;
    while (scanner.peek() !== END) {
      const start = scanner.at;
      if (this.readEntity(scanner)) {
        previous = start;
        scanner.skipLine();
      } else if (previous < 0 || skipEntity(scanner, previous) <= start) {
        scanner.at = start;
        if (previous >= 0) scanner.expected("a definition, a declaration or metadata");
        source.fail(
          start,
          "this is not LLVM IR text",
          "IR text comes from `clang -S -emit-llvm` or `llvm-dis`.",
        );
      }
    }
    // Comments alone are a valid module, but LLVM never prints one.
    if (previous >= 0) skipEntity(scanner, previous);
    else if (/^\s*($|; ModuleID)/.test(source.text)) source.fail(0, "the file is empty: it holds no LLVM IR");
    this.checkLastReferences(source);
  }

  private readEntity(scanner: Scanner): boolean {
    const start = scanner.at;
    const code = scanner.peek();
    if (code === BANG && isDigit(scanner.text.charCodeAt(start + 1))) {
      scanner.at++;
      const id = scanner.natural();
      if (!scanner.accept(EQUALS)) return false;
      this.metadata[id] = scanner.at;
      return true;
    }
    if (code === AT || code === PERCENT) {
      const name = scanner.name(code);
      if (!scanner.accept(EQUALS)) return false;
      if (code === AT)
        this.addSymbol(scanner, { name, start, isFunction: false, bodyStart: -1, bodyEnd: -1 });
      else if (scanner.acceptWord("type")) this.types.set(name, scanner.at);
      else return false;
      return true;
    }
    const keyword = scanner.word();
    switch (keyword) {
      case "define":
      case "declare":
        this.readFunction(scanner, start, keyword === "define");
        return true;
      case "attributes": {
        scanner.expect(HASH);
        const id = scanner.natural();
        scanner.expect(EQUALS);
        this.attributeGroups.set(id, scanner.at);
        return true;
      }
      case "source_filename":
        scanner.expect(EQUALS);
        this.sourceName = scanner.string();
        return true;
      case "target": {
        const isTriple = scanner.acceptWord("triple");
        if (!isTriple) scanner.expectWord("datalayout");
        scanner.expect(EQUALS);
        this[isTriple ? "triple" : "dataLayout"] = scanner.string();
        return true;
      }
      case "module":
        return scanner.acceptWord("asm");
      default:
        // Named metadata, comdats, summaries and use-list orders carry nothing that we need.
        return /^(![-\w$.\\]+\s*=|\$.*=\s*comdat|\^\d+\s*=|uselistorder)/.test(lineFrom(scanner.text, start));
    }
  }

  private readFunction(scanner: Scanner, start: number, defined: boolean): void {
    const { text } = scanner;
    while (scanner.peek() !== AT) scanner.skipToken();
    const name = scanner.name(AT);
    if (scanner.peek() !== OPEN_PAREN) scanner.expected("'('");
    scanner.skipGroup();
    let bodyStart = -1;
    let bodyEnd = -1;
    if (defined) {
      while (scanner.peek() !== OPEN_BRACE) scanner.skipToken();
      bodyStart = scanner.at + 1;
      // Most bodies hold no brace, so the next one starts a line and is theirs.
      bodyEnd = text.indexOf("}", bodyStart);
      if (bodyEnd < 0 || text.charCodeAt(bodyEnd - 1) !== NEWLINE) {
        scanner.skipGroup();
        bodyEnd = scanner.at - 1;
      }
      scanner.at = bodyEnd;
      scanner.expect(CLOSE_BRACE);
    }
    const extent = { name, start, isFunction: true, bodyStart, bodyEnd };
    this.addSymbol(scanner, extent);
    if (defined) this.definitions.push(extent);
  }

  private addSymbol(scanner: Scanner, extent: SymbolExtent): void {
    if (this.symbols.has(extent.name)) scanner.source.fail(extent.start, `@${extent.name} is defined twice`);
    this.symbols.set(extent.name, extent);
  }

  /** Metadata comes last, so a file that is cut between two lines has lost what its last function refers to. */
  private checkLastReferences(source: Source): void {
    const last = this.definitions.at(-1);
    if (!last) return;
    for (const match of source.text.slice(last.start, last.bodyEnd).matchAll(/;.*|"[^"]*"|!(\d+)/g)) {
      if (match[1] === undefined || this.metadata[Number(match[1])] !== undefined) continue;
      source.fail(last.start + match.index, `${match[0]} is not defined; is the file cut short?`);
    }
  }
}

function lineFrom(text: string, start: number): string {
  const end = text.indexOf("\n", start);
  return text.slice(start, end < 0 ? undefined : end);
}

/** Skips an entity whose brackets may span lines, and returns where it ends. */
function skipEntity(scanner: Scanner, start: number): number {
  scanner.at = start;
  let last = END;
  while (last === EQUALS || !scanner.atLineEnd()) {
    last = scanner.peek();
    scanner.skipToken();
  }
  return scanner.at;
}

function rejectOtherFormats(source: Source): void {
  const head = source.text.slice(0, 64);
  // The magic number is "BC" C0 DE, after a 20-byte header on Apple's targets.
  if (/^([\s\S]{16,20})?BC[\xc0\ufffd]/.test(head)) {
    source.fail(
      0,
      "this is LLVM bitcode, not IR text",
      "Convert it with `llvm-dis`, or compile with `-S -emit-llvm`.",
    );
  }
  if (head.includes("\0")) source.fail(0, "this is a binary or UTF-16 file, not LLVM IR text in UTF-8");
}
