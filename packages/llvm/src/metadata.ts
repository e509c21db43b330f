import {
  BANG,
  BAR,
  CLOSE_BRACE,
  CLOSE_PAREN,
  COLON,
  COMMA,
  isDigit,
  OPEN_BRACE,
  OPEN_PAREN,
  QUOTE,
  Scanner,
} from "./scanner";
import type { Source } from "./source";

/** A reference `!7` is the number 7. Strings, keywords and integers are text. `null` is undefined. */
export type MetadataValue = number | string | MetadataNode | undefined;

/** `!Tag(field: value, …)`, or with an empty tag `!{item, …}`. */
export interface MetadataNode {
  readonly tag: string;
  readonly fields: ReadonlyMap<string, MetadataValue>;
  readonly items: readonly MetadataValue[];
  readonly offset: number;
}

const noFields: ReadonlyMap<string, MetadataValue> = new Map();

/** Reads metadata nodes when they are first asked for. Each is one object. */
export class MetadataReader {
  private readonly nodes = new Map<number, MetadataNode>();

  constructor(
    readonly source: Source,
    readonly offsets: readonly (number | undefined)[],
  ) {}

  /** The node that a value is or refers to. */
  node(value: MetadataValue): MetadataNode | undefined {
    if (typeof value !== "number") return typeof value === "object" ? value : undefined;
    let node = this.nodes.get(value);
    if (node) return node;
    const scanner = new Scanner(this.source, this.offsets[value]!);
    const read = this.readValue(scanner);
    node = typeof read === "object" ? read : scanner.fail("expected a metadata node");
    this.nodes.set(value, node);
    return node;
  }

  /** The node that a field refers to. */
  child(node: MetadataNode, field: string): MetadataNode | undefined {
    return this.node(node.fields.get(field));
  }

  /** Reads a value without following references, though it checks that they are defined. */
  readValue(scanner: Scanner): MetadataValue {
    if (scanner.peek() !== BANG) {
      scanner.acceptWord("distinct");
      if (scanner.peek() === QUOTE) return scanner.string();
      if (scanner.peek() !== BANG) return readPlain(scanner);
    }
    const offset = scanner.at++;
    const code = scanner.peek();
    if (code === QUOTE) return scanner.string();
    if (!isDigit(code)) return this.readNested(scanner, offset);
    const id = scanner.natural();
    if (this.offsets[id] === undefined)
      this.source.fail(offset, `!${id} is not defined; is the file cut short?`);
    return id;
  }

  private readNested(scanner: Scanner, offset: number): MetadataNode {
    return this.source.nested(offset, () => this.readNode(scanner, offset));
  }

  private readNode(scanner: Scanner, offset: number): MetadataNode {
    if (scanner.accept(OPEN_BRACE)) {
      return {
        tag: "",
        fields: noFields,
        items: scanner.list(CLOSE_BRACE, () => this.readValue(scanner)),
        offset,
      };
    }
    const tag = scanner.word();
    const fields = new Map<string, MetadataValue>();
    const items: MetadataValue[] = [];
    scanner.expect(OPEN_PAREN);
    scanner.list(CLOSE_PAREN, () => {
      const start = scanner.at;
      const field = scanner.word();
      if (scanner.accept(COLON)) {
        fields.set(field, this.readValue(scanner));
      } else {
        scanner.at = start;
        items.push(this.readValue(scanner));
      }
    });
    return { tag, fields, items, offset };
  }
}

/** A keyword, a number, `flag | flag`, or a typed constant such as `i64 4`, of which the last word is kept. */
function readPlain(scanner: Scanner): string | undefined {
  let text = scanner.word();
  for (
    let code = scanner.peek();
    code !== COMMA && code !== CLOSE_PAREN && code !== CLOSE_BRACE;
    code = scanner.peek()
  ) {
    if (scanner.accept(BAR)) {
      text += `|${scanner.word()}`;
    } else {
      text = scanner.word();
      if (text === "") scanner.skipToken();
    }
  }
  return text === "null" ? undefined : text;
}

export function textField(node: MetadataNode, field: string): string | undefined {
  const value = node.fields.get(field);
  return typeof value === "string" ? value : undefined;
}

/** A field that holds a natural number. */
export function numberField(node: MetadataNode, field: string): number | undefined {
  const value = Number(textField(node, field));
  return Number.isSafeInteger(value) && value >= 0 ? value : undefined;
}

export function hasFlag(node: MetadataNode, flag: string): boolean {
  return textField(node, "flags")?.split("|").includes(flag) ?? false;
}

export function integerItem(value: MetadataValue): bigint | undefined {
  if (value === "true" || value === "false") return value === "true" ? 1n : 0n;
  return typeof value === "string" && /^-?\d{1,20000}$/.test(value) ? BigInt(value) : undefined;
}

/** Computes `make(node)` once for each node. */
export function perNode<Result>(make: (node: MetadataNode) => Result): (node: MetadataNode) => Result {
  const results = new Map<MetadataNode, Result>();
  return (node) => {
    const known = results.get(node);
    if (known !== undefined) return known;
    if (!results.has(node)) results.set(node, make(node));
    return results.get(node) as Result;
  };
}
