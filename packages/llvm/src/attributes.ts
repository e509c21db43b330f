import {
  type FunctionAttributes,
  intersectEffects,
  type MemoryAccess,
  type MemoryEffects,
  unknownAttributes,
  type ValueAttributes,
} from "@x/ir";
import {
  CLOSE_PAREN,
  COLON,
  COMMA,
  EQUALS,
  HASH,
  isDigit,
  isLetter,
  OPEN_BRACE,
  OPEN_PAREN,
  QUOTE,
  Scanner,
} from "./scanner";
import type { TypeReader } from "./types";

export const noAttributes: ValueAttributes = {};
/** The commonest set by far, so it is shared. */
const onlyNoundef: ValueAttributes = { noundef: true };

const accesses: readonly MemoryAccess[] = ["none", "read", "write", "readwrite"];

function everywhere(access: MemoryAccess): MemoryEffects {
  return { argument: access, inaccessible: access, errno: access, other: access };
}

/** The attributes that LLVM 16 replaced with `memory(...)`. */
const legacyEffects = new Map<string, MemoryEffects>([
  ["readnone", everywhere("none")],
  ["readonly", everywhere("read")],
  ["writeonly", everywhere("write")],
  ["argmemonly", { ...everywhere("none"), argument: "readwrite" }],
  ["inaccessiblememonly", { ...everywhere("none"), inaccessible: "readwrite" }],
  [
    "inaccessiblemem_or_argmemonly",
    { ...everywhere("none"), argument: "readwrite", inaccessible: "readwrite" },
  ],
]);

/** Words that end the attributes in a function's header. */
const headerClauses = new Set([
  "section",
  "partition",
  "comdat",
  "gc",
  "prefix",
  "prologue",
  "personality",
  "to",
]);

/** What is known when both sets of attributes hold. */
export function joinValueAttributes(a: ValueAttributes, b: ValueAttributes): ValueAttributes {
  if (a === b || b === noAttributes) return a;
  return a === noAttributes ? b : { ...b, ...a };
}

/** Reads the attributes of values and functions. */
export class AttributeReader {
  private readonly groups = new Map<number, FunctionAttributes>();
  private readonly joined = new Map<FunctionAttributes, Map<FunctionAttributes, FunctionAttributes>>();

  constructor(
    private readonly types: TypeReader,
    private readonly groupOffsets: ReadonlyMap<number, number>,
  ) {}

  /** Reads attributes until `ends` holds. Those that we don't model, calling conventions included, are dropped. */
  readValueAttributes(scanner: Scanner, ends: (scanner: Scanner) => boolean): ValueAttributes {
    let attributes = noAttributes;
    for (let code = scanner.peek(); code === QUOTE || isLetter(code); code = scanner.peek()) {
      if (code === QUOTE) readStringAttribute(scanner);
      else if (scanner.acceptWord("noundef")) attributes = joinValueAttributes(attributes, onlyNoundef);
      else if (ends(scanner)) break;
      else attributes = joinValueAttributes(attributes, this.readValueAttribute(scanner));
    }
    return attributes;
  }

  private readValueAttribute(scanner: Scanner): ValueAttributes {
    const word = scanner.word();
    switch (word) {
      case "noalias":
      case "nocapture":
      case "nonnull":
      case "nest":
      case "returned":
      case "signext":
      case "zeroext":
        return { [word]: true };
      case "readnone":
      case "readonly":
      case "writeonly":
        return { access: legacyEffects.get(word)!.other };
      case "align":
        return {
          align:
            scanner.peek() === OPEN_PAREN
              ? inParentheses(scanner, () => scanner.natural())
              : scanner.natural(),
        };
      case "dereferenceable":
        return { dereferenceable: inParentheses(scanner, () => scanner.integer()) };
      case "byval":
      case "sret":
        return { [word]: inParentheses(scanner, () => this.types.read(scanner).size) };
      case "range":
        return inParentheses(scanner, () => {
          const type = this.types.read(scanner);
          const bits = type.kind === "int" ? type.bits : scanner.fail("a range needs an integer type");
          const low = BigInt.asIntN(bits, scanner.integer());
          scanner.expect(COMMA);
          return { range: { low, high: BigInt.asIntN(bits, scanner.integer()) } };
        });
      default: {
        const start = scanner.at;
        if (scanner.text.charCodeAt(start) === OPEN_PAREN) scanner.skipGroup();
        else if (word === "cc") scanner.natural();
        return word === "captures" && scanner.text.slice(start, scanner.at) === "(none)"
          ? { nocapture: true }
          : noAttributes;
      }
    }
  }

  /** Reads the attributes and groups that follow a parameter list on its line, or that fill a group. */
  readFunctionAttributes(scanner: Scanner, inGroup = false): FunctionAttributes {
    let attributes = unknownAttributes;
    let memory = unknownAttributes.memory;
    let flags: Set<string> | undefined;
    for (;;) {
      const code = inGroup ? scanner.peek() : scanner.peekInLine();
      if (code === HASH && !inGroup) {
        scanner.at++;
        attributes = this.join(attributes, this.group(scanner, scanner.natural()));
        continue;
      }
      if (code !== QUOTE && (!isLetter(code) || headerClauses.has(scanner.peekWord()))) break;
      flags ??= new Set();
      if (code === QUOTE) {
        const [key, value] = readStringAttribute(scanner);
        if (value !== "false") flags.add(key);
        continue;
      }
      const word = scanner.word();
      const effects = word === "memory" ? readMemory(scanner) : legacyEffects.get(word);
      if (effects) memory = intersectEffects(memory, effects);
      else flags.add(word);
      const next = scanner.peekInLine();
      if (next === EQUALS) scanner.at++;
      if (next === EQUALS || next === OPEN_PAREN || isDigit(next)) scanner.skipToken();
    }
    return flags ? this.join(attributes, { memory, flags }) : attributes;
  }

  /** What is known when both sets of attributes hold. */
  join(a: FunctionAttributes, b: FunctionAttributes): FunctionAttributes {
    if (a === b || b === unknownAttributes) return a;
    if (a === unknownAttributes) return b;
    const withA = this.joined.get(a) ?? new Map<FunctionAttributes, FunctionAttributes>();
    let both = withA.get(b);
    if (!both) {
      both = { memory: intersectEffects(a.memory, b.memory), flags: new Set([...a.flags, ...b.flags]) };
      this.joined.set(a, withA.set(b, both));
    }
    return both;
  }

  /** As in LLVM, a group that is never defined is empty. */
  private group(user: Scanner, id: number): FunctionAttributes {
    let attributes = this.groups.get(id);
    if (attributes) return attributes;
    const offset = this.groupOffsets.get(id);
    if (offset === undefined) return unknownAttributes;
    const scanner = new Scanner(user.source, offset);
    scanner.expect(OPEN_BRACE);
    attributes = this.readFunctionAttributes(scanner, true);
    this.groups.set(id, attributes);
    return attributes;
  }
}

function inParentheses<Result>(scanner: Scanner, read: () => Result): Result {
  scanner.expect(OPEN_PAREN);
  const result = read();
  scanner.expect(CLOSE_PAREN);
  return result;
}

function readStringAttribute(scanner: Scanner): [key: string, value: string | undefined] {
  const key = scanner.string();
  return [key, scanner.peekInLine() === EQUALS && scanner.accept(EQUALS) ? scanner.string() : undefined];
}

/** `memory(read, argmem: readwrite)`: the entry without a location covers all that aren't named. */
function readMemory(scanner: Scanner): MemoryEffects {
  scanner.expect(OPEN_PAREN);
  const entries = scanner.list(CLOSE_PAREN, (): [string, MemoryAccess] => {
    const first = scanner.word();
    const [location, word] = scanner.accept(COLON) ? [first, scanner.word()] : ["", first];
    return [
      location,
      accesses.find((access) => access === word) ?? scanner.fail(`'${word}' is not a kind of access`),
    ];
  });
  const named = new Map(entries);
  const other = named.get("") ?? "none";
  const at = (location: string) => named.get(location) ?? other;
  const touchesTarget = entries.some(
    ([location, access]) => location.startsWith("target") && access !== "none",
  );
  return {
    argument: at("argmem"),
    inaccessible: touchesTarget ? "readwrite" : at("inaccessiblemem"),
    errno: at("errnomem"),
    other,
  };
}
