import type { DataLayout, Type } from "@x/ir";
import { limits } from "./limits";
import {
  CLOSE_BRACE,
  CLOSE_BRACKET,
  CLOSE_PAREN,
  COMMA,
  GREATER,
  isDigit,
  isLetter,
  isNameCode,
  LESS,
  OPEN_BRACE,
  OPEN_BRACKET,
  OPEN_PAREN,
  PERCENT,
  Scanner,
  STAR,
} from "./scanner";

const floatNames = ["half", "bfloat", "float", "double", "x86_fp80", "fp128", "ppc_fp128"] as const;
const otherNames = ["label", "metadata", "token", "x86_mmx", "x86_amx"];
/** A name for anything but a struct is spelled out, which could double the length at each level. */
const MAX_SPELLING = 100_000;
const LETTER_A = 97;
const LETTER_I = 105;

/** Reads types. A named type is read when it is first needed for more than a pointer to it. */
export class TypeReader {
  private readonly keywords = new Map<string, Type>();
  private readonly named = new Map<string, Type>();

  constructor(
    readonly layout: DataLayout,
    private readonly definitions: ReadonlyMap<string, number>,
  ) {
    this.keywords.set("void", layout.void).set("ptr", layout.pointer());
    for (const name of floatNames) this.keywords.set(name, layout.float(name));
    for (const name of otherNames) this.keywords.set(name, layout.other(name));
  }

  /** Whether a type comes next, rather than an attribute or a flag. */
  startsType(scanner: Scanner): boolean {
    const code = scanner.peek();
    if (!isLetter(code))
      return code === PERCENT || code === OPEN_BRACE || code === OPEN_BRACKET || code === LESS;
    if (code === LETTER_I && isDigit(scanner.text.charCodeAt(scanner.at + 1))) return true;
    const word = scanner.peekWord();
    return this.keywords.has(word) || word === "target";
  }

  isNamedType(name: string): boolean {
    return this.definitions.has(name);
  }

  read(scanner: Scanner): Type {
    const code = scanner.peek();
    const start = scanner.at;
    const simple = isLetter(code) ? this.readKeyword(scanner) : undefined;
    if (simple) {
      const next = scanner.peekInLine();
      if (next !== STAR && next !== OPEN_PAREN && next !== LETTER_A) return simple;
    } else if (code === PERCENT) {
      const named = this.named.get(scanner.name(PERCENT));
      if (named && scanner.peekInLine() === COMMA) return named;
    } else if (code === OPEN_BRACE || code === OPEN_BRACKET || code === LESS) {
      scanner.skipGroup();
    } else {
      scanner.expected("a type");
    }
    return this.readWhole(scanner, start, simple);
  }

  /**
   * The scanner is past the first part of a type that begins at `start`. A typed pointer is known by its end, so
   * its pointee, which may be recursive, is never read.
   */
  private readWhole(scanner: Scanner, start: number, simple: Type | undefined): Type {
    const baseEnd = scanner.at;
    let pointer: Type | undefined;
    let pointerEnd = baseEnd;
    for (let next = scanner.peekInLine(); ; next = scanner.peekInLine()) {
      if (next === OPEN_PAREN) {
        scanner.skipGroup();
        continue;
      }
      const space = next === LETTER_A ? readAddressSpace(scanner) : undefined;
      if (space === undefined && next !== STAR) break;
      scanner.accept(STAR);
      pointer = this.layout.pointer(space);
      pointerEnd = scanner.at;
    }
    scanner.at = start;
    const base = pointer ?? simple ?? scanner.source.nested(start, () => this.readCompound(scanner));
    scanner.at = pointerEnd;
    if (scanner.peekInLine() !== OPEN_PAREN) return base;
    return scanner.source.nested(start, () => this.readParameters(scanner, base));
  }

  private readKeyword(scanner: Scanner): Type {
    const { text, at } = scanner;
    if (text.charCodeAt(at) === LETTER_I && isDigit(text.charCodeAt(at + 1))) {
      scanner.at++;
      const bits = scanner.natural();
      if (bits < 1 || bits > limits.integerBits || isNameCode(text.charCodeAt(scanner.at))) {
        scanner.source.fail(at, `an integer type must have from 1 to ${limits.integerBits} bits`);
      }
      return this.layout.int(bits);
    }
    if (scanner.acceptWord("ptr")) return this.layout.pointer();
    const word = scanner.word();
    const type = this.keywords.get(word);
    if (type) return type;
    if (word === "target" && scanner.peek() === OPEN_PAREN) {
      scanner.skipGroup();
      return this.layout.other(text.slice(at, scanner.at));
    }
    scanner.at = at;
    return scanner.expected("a type");
  }

  private readParameters(scanner: Scanner, result: Type): Type {
    scanner.expect(OPEN_PAREN);
    const listed = scanner.list(CLOSE_PAREN, () =>
      scanner.acceptWord("...") ? undefined : this.read(scanner),
    );
    const parameters = listed.filter((type) => type !== undefined);
    return this.layout.function(result, parameters, parameters.length < listed.length);
  }

  private readCompound(scanner: Scanner, name?: string): Type {
    if (scanner.peek() === PERCENT) return this.readNamed(scanner);
    if (scanner.accept(OPEN_BRACKET)) {
      const length = this.readLength(scanner);
      const element = this.read(scanner);
      scanner.expect(CLOSE_BRACKET);
      return this.layout.array(element, length);
    }
    const angled = scanner.accept(LESS);
    let type: Type;
    if (scanner.accept(OPEN_BRACE)) {
      const fields = scanner.list(CLOSE_BRACE, () => this.read(scanner));
      type = this.layout.struct(fields, { packed: angled, name });
    } else {
      const scalable = scanner.acceptWord("vscale");
      if (scalable) scanner.expectWord("x");
      const length = this.readLength(scanner);
      if (length === 0n || length >= 2n ** 32n)
        scanner.fail("a vector must have from 1 to 2^32 - 1 elements");
      type = this.layout.vector(this.read(scanner), length, scalable);
    }
    if (angled) scanner.expect(GREATER);
    return type;
  }

  private readLength(scanner: Scanner): bigint {
    if (!isDigit(scanner.peek())) scanner.expected("a length");
    const length = scanner.integer();
    scanner.expectWord("x");
    return length;
  }

  private readNamed(scanner: Scanner): Type {
    const start = scanner.at;
    const name = scanner.name(PERCENT);
    let type = this.named.get(name);
    if (type) return type;
    const offset =
      this.definitions.get(name) ?? scanner.source.fail(start, `the type %${name} is not defined`);
    const definition = new Scanner(scanner.source, offset);
    const code = definition.peek();
    if (definition.acceptWord("opaque")) type = this.layout.other(`%${name}`);
    else if (code === OPEN_BRACE || code === LESS) type = this.readCompound(definition, name);
    else type = this.read(definition);
    if (type.text.length > MAX_SPELLING) scanner.source.fail(start, `the type %${name} is too large`);
    this.named.set(name, type);
    return type;
  }
}

/** Reads `addrspace(N)`, if it comes next. */
export function readAddressSpace(scanner: Scanner): number | undefined {
  if (!scanner.acceptWord("addrspace")) return undefined;
  scanner.expect(OPEN_PAREN);
  const space = scanner.natural();
  scanner.expect(CLOSE_PAREN);
  return space;
}
