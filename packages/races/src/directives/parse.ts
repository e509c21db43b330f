// The grammar of directives and clauses in OpenMP 5.2, with the older spellings that it deprecates.

import type { Clause, Directive, Operand } from "./directive";
import { closing, isName, spell, split, type Token } from "./tokens";

/** A directive's own words, without its place in a program. */
export type ParsedDirective = Pick<
  Directive,
  "leaves" | "clauses" | "operands" | "association" | "collapse" | "unmodelled"
>;

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

const LOOP_LEAVES = words("for simd distribute taskloop loop");
const COMBINABLE = words("target teams parallel master masked sections for simd distribute taskloop loop");
const BLOCKS = words("single section critical atomic ordered task taskgroup scope");
const STANDALONE = words("barrier taskwait taskyield flush nothing error");
const DECLARATIONS = words("threadprivate declare begin end requires assumes allocate groupprivate");
const UNMODELLED_STANDALONE = words("cancel cancellation scan depobj interop");

/** Clauses that change neither values nor what may run at the same time. */
const INERT = words(`
  proc_bind allocate aligned nontemporal simdlen hint priority affinity device device_type dist_schedule uses_allocators
  use_device_ptr use_device_addr to from at severity message fail weak`);
const FLAGS = words(`
  nowait untied mergeable read write update capture compare seq_cst acq_rel acquire release relaxed threads simd
  default defaultmap order bind grainsize num_tasks`);
const INTEGERS = words("num_threads num_teams thread_limit safelen filter");
const COPIES = words("private firstprivate lastprivate reduction linear copyin copyprivate");
const NAMED = words("shared map is_device_ptr has_device_addr");
const DEPENDENCES = words("in out inout mutexinoutset inoutset");

/** How a language writes the items of a list. */
export interface ItemSyntax {
  /** Opens a subscript or a section. */
  readonly bracket: string;
  /** An expression that has the item's address. */
  firstElement(item: readonly Token[]): Token[];
  /** How many times the size of that the item takes. */
  count(item: readonly Token[]): string;
}

const C_ITEMS: ItemSyntax = {
  bracket: "[",
  firstElement,
  count: (item) =>
    lengthsOf(item)
      .map((length) => `(${length})`)
      .join(" * ") || "1",
};

class Parser {
  readonly clauses: Clause[] = [];
  readonly operands: Operand[] = [];
  collapse = 1;
  unmodelled: string | undefined;

  constructor(readonly syntax: ItemSyntax) {}

  operand(kind: Operand["kind"], tokens: readonly Token[], subscripts?: number): Operand {
    const operand = { index: this.operands.length, kind, text: spell(tokens), subscripts };
    this.operands.push(operand);
    return operand;
  }

  /** `a[i][0:n]` stands for the variable `a`. */
  variable(kind: "variable" | "address", item: readonly Token[]): Operand {
    const { bracket } = this.syntax;
    const open = item.findIndex(({ text }) => text === bracket);
    let subscripts = 0;
    for (let at = open; item[at]?.text === bracket; at = closing(item, at) + 1) subscripts++;
    return this.operand(kind, open < 0 ? item : item.slice(0, open), subscripts);
  }

  add(name: string, argument: readonly Token[]): void {
    const parts = split(argument, ":");
    const list = split(parts.at(-1)!, ",").filter((item) => item.length > 0);
    const before = parts.length > 1 ? split(parts[0]!, ",").map(spell) : [];
    const add = (modifiers: readonly string[], items: readonly Operand[] = [], value?: Operand) =>
      void this.clauses.push({ name, modifiers, items, value });
    if (INERT.has(name)) return;
    if (FLAGS.has(name)) add([...before, ...list.map(spell)]);
    else if (INTEGERS.has(name) && list[0]) add(before, [], this.operand("value", list[0]));
    else if (name === "if" || name === "final") add(before, [], this.operand("truth", parts.at(-1)!));
    else if (name === "schedule" && list[0])
      add([spell(list[0]), ...before], [], list[1] && this.operand("value", list[1]));
    else if (name === "collapse" || name === "ordered") this.depth(name, argument);
    else if (name === "linear") this.linear(parts);
    else if (name === "doacross" || (name === "depend" && /^(source|sink)$/.test(spell(parts[0]!))))
      this.doacross(spell(parts[0]!), list);
    else if (name === "depend" && before.length === 1 && DEPENDENCES.has(before[0]!)) {
      if (list.some((item) => spell(item) === "omp_all_memory")) this.unmodelled ??= "omp_all_memory";
      else
        add(
          before,
          list.map((item) => this.operand("address", this.syntax.firstElement(item))),
        );
    } else if (COPIES.has(name)) {
      if (name === "reduction" && before.length > 1 && before[0] !== "default") this.unmodelled ??= before[0];
      add(
        before.slice(-1),
        list.map((item) => this.variable("variable", item)),
      );
    } else if (NAMED.has(name)) {
      const isPlain = (item: readonly Token[]) =>
        item[0]!.text !== "this" &&
        isName(item[0]!.text) &&
        [undefined, this.syntax.bracket].includes(item[1]?.text);
      add(
        before,
        list.filter(isPlain).map((item) => this.variable("address", item)),
      );
      if (name === "map") this.transfers(before.join(" "), list);
    } else this.unmodelled ??= name === "depend" ? `depend(${before[0]})` : name;
  }

  /** Each item of a `map` is also a clause `transfer`: its first element, and the number of its elements. */
  transfers(modifiers: string, list: readonly Token[][]): void {
    if (modifiers.includes("(")) {
      this.unmodelled ??= `map(${modifiers})`;
      return;
    }
    const type = /\b(tofrom|to|from|alloc)\b/.exec(modifiers)?.[0] ?? "tofrom";
    for (const item of list) {
      this.clauses.push({
        name: "transfer",
        modifiers: [type, spell(item)],
        items: [this.operand("variable", this.syntax.firstElement(item))],
        value: this.operand("value", [{ text: this.syntax.count(item), start: -1 }]),
      });
    }
  }

  depth(name: string, argument: readonly Token[]): void {
    const depth = argument.length === 0 ? 0 : sumOf(argument);
    if (depth === undefined) this.unmodelled ??= `${name}(${spell(argument)})`;
    else if (name === "collapse") this.collapse = Math.max(depth, 1);
    else this.clauses.push({ name, modifiers: [String(depth)], items: [] });
  }

  /** `linear(a, b: 2)`, `linear(val(a): 2)` or `linear(a: val, step(2))`. */
  linear([list = [], modifiers = []]: readonly Token[][]): void {
    const inner = (tokens: readonly Token[], name: string) =>
      tokens[0]?.text === name && tokens[1]?.text === "(" ? tokens.slice(2, -1) : tokens;
    const step = split(modifiers, ",").find((part) => part.length > 0 && spell(part) !== "val");
    this.clauses.push({
      name: "linear",
      modifiers: [],
      items: split(inner(list, "val"), ",").map((item) => this.variable("variable", item)),
      value: step && this.operand("value", inner(step, "step")),
    });
  }

  doacross(kind: string, vector: readonly Token[][]): void {
    const isPrevious = vector[0]?.[0]?.text === "omp_cur_iteration";
    const terms = kind === "source" || isPrevious ? [] : vector;
    this.clauses.push({
      name: "doacross",
      modifiers: [kind],
      items: terms.flatMap((term) => [this.operand("value", term), this.operand("value", term.slice(0, 1))]),
    });
  }
}

/** The value of small integers that are added up, with or without parentheses. */
function sumOf(tokens: readonly Token[]): number | undefined {
  const text = spell(tokens).replace(/[\s()]/g, "");
  return /^\d+(\+\d+)*$/.test(text)
    ? text.split("+").reduce((sum, term) => sum + Number(term), 0)
    : undefined;
}

/** Of `a[i:n][2][:]`, these are `n` and the length of `a[i][2]`. */
function lengthsOf(item: readonly Token[]): string[] {
  const lengths: string[] = [];
  for (let at = 0; at < item.length; at++) {
    if (item[at]!.text !== "[") continue;
    const [array, end] = [spell(firstElement(item.slice(0, at))), closing(item, at)];
    const [lower, length] = split(item.slice(at + 1, end), ":").map(spell);
    if (length !== undefined)
      lengths.push(length || `sizeof (${array}) / sizeof (${array})[0] - (${lower || 0})`);
    at = end;
  }
  return lengths;
}

/** `a[i:n][:m]` becomes `a[i][0]`. */
function firstElement(item: readonly Token[]): Token[] {
  const result: Token[] = [];
  for (let at = 0; at < item.length; at++) {
    result.push(item[at]!);
    if (item[at]!.text !== "[") continue;
    const end = closing(item, at);
    const [lower] = split(item.slice(at + 1, end), ":");
    result.push(...(lower!.length > 0 ? lower! : [{ text: "0", start: -1 }]));
    at = end - 1;
  }
  return result;
}

/** The directive's name, and how many tokens it takes. */
function leavesOf(tokens: readonly Token[]): [leaves: string[], length: number] {
  const [first = "", second, third] = tokens.map(({ text }) => text);
  if (first === "target" && /^(data|update)$/.test(second ?? "")) return [[`target ${second}`], 2];
  if (first === "target" && third === "data") return [[`target ${second} data`], 3];
  let length = 1;
  while (COMBINABLE.has(first) && COMBINABLE.has(tokens[length]?.text ?? "")) length++;
  return [tokens.slice(0, length).map(({ text }) => text), length];
}

function associationOf(leaves: readonly string[], clauses: readonly Clause[]): Directive["association"] {
  const leaf = leaves.at(-1)!;
  if (DECLARATIONS.has(leaf)) return "declaration";
  if (LOOP_LEAVES.has(leaf)) return "loop";
  const isStandalone =
    STANDALONE.has(leaf) ||
    UNMODELLED_STANDALONE.has(leaf) ||
    /^target (update|\w+ data)$/.test(leaf) ||
    clauses.some(({ name }) => name === "doacross");
  return isStandalone ? "none" : "block";
}

/**
 * Reads what follows `omp`. The name of a `critical` construct becomes a clause `name`.
 * @param counters Gives the variables, declared elsewhere, that count the first `depth` loops after it.
 */
export function parseDirective(
  tokens: readonly Token[],
  counters: (depth: number) => readonly Token[] = () => [],
  syntax = C_ITEMS,
): ParsedDirective {
  const [leaves, length] = leavesOf(tokens);
  const leaf = leaves[0] ?? "";
  const parser = new Parser(syntax);
  const isKnown = [COMBINABLE, BLOCKS, STANDALONE].some((set) => set.has(leaf)) || leaf.startsWith("target ");
  for (let at = length; isKnown && at < tokens.length; at++) {
    const { text } = tokens[at]!;
    const open = text === "(" ? at : at + 1;
    const end = tokens[open]?.text === "(" ? closing(tokens, open) : at;
    const argument = tokens.slice(open + 1, end);
    if (text === "(") parser.clauses.push({ name: "name", modifiers: [spell(argument)], items: [] });
    else if (text !== ",") parser.add(text, argument);
    if (text !== ",") at = end;
  }
  const { clauses, operands, collapse } = parser;
  const association = associationOf(leaves, clauses);
  if (association === "loop") {
    const ordered = Number(clauses.find(({ name }) => name === "ordered")?.modifiers[0] ?? 0);
    const items = counters(Math.max(collapse, ordered)).map((name) => parser.variable("variable", [name]));
    clauses.push({ name: "counters", modifiers: [], items });
  }
  return { leaves, clauses, operands, association, collapse, unmodelled: isKnown ? parser.unmodelled : leaf };
}
