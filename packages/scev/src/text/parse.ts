import { NULL_NAME } from "../algebra/casts";
import type { Context } from "../context";
import type { Expr, Extremum, Loop, Signedness } from "../expression";
import { Facts } from "../facts";
import { readSyntax, type Syntax, syntaxError } from "./syntax";

/** What the text leaves out. */
export interface ParseOptions {
  /** What the names stand for: unknowns, or a function from a name to any expression. Others are invariant integers. */
  readonly names?: readonly Expr[] | ((name: string, width: number) => Expr | undefined);
  /** The loops that recurrences may name. */
  readonly loops?: readonly Loop[];
  /** The width of an expression in which nothing else settles it. Default: 64. */
  readonly width?: number;
}

/** A written `<nsw>` or `<nuw>`. */
export interface NoWrap {
  readonly expr: Expr;
  readonly signedness: Signedness;
}

/** An expression, and beside it the flags that were written in it. */
export interface Parsed {
  readonly expr: Expr;
  /** A flag on an operation that folds into another is left out: it may not be true of the result. */
  readonly noWrap: readonly NoWrap[];
  /** The same flags, as facts to reason with. */
  readonly facts: Facts;
}

/** Reads LLVM's notation, as {@link print} writes it. Bad text throws an `InputError` with its column. */
export function parse(
  context: Context,
  text: string,
  { names = [], loops = [], width = 64 }: ParseOptions = {},
): Parsed {
  const noWrap: NoWrap[] = [];
  const lookUp = (name: string, expected: number): Expr | undefined =>
    typeof names === "function"
      ? names(name, expected)
      : names.find((each) => each.kind === "unknown" && each.name === name);

  const widths = new Map<Syntax, number | undefined>();
  /** The width that the node settles by itself. A name takes part only if it has one whatever is expected. */
  const ownWidth = (node: Syntax): number | undefined => {
    if (node.kind === "number") return node.width;
    if (node.kind === "cast") return node.to;
    if (node.kind === "name") {
      const found = lookUp(node.name, width)?.width;
      return found === lookUp(node.name, width === 1 ? 2 : 1)?.width ? found : undefined;
    }
    if (!widths.has(node))
      widths.set(
        node,
        node.operands.map(ownWidth).find((each) => each !== undefined),
      );
    return widths.get(node);
  };

  const build = (node: Syntax, expected: number): Expr => {
    const fail = (message: string): never => {
      throw syntaxError(text, node.column, message);
    };
    const actual = ownWidth(node) ?? expected;
    if (actual !== expected) fail(`this has ${actual} bits, where ${expected} are expected`);
    if (node.kind === "number") return context.constant(node.value, expected);
    if (node.kind === "name") {
      return (
        lookUp(node.name, expected) ??
        (node.name === NULL_NAME ? context.nullPointer(expected) : context.unknown(node.name, expected))
      );
    }
    const operands =
      node.kind === "cast"
        ? [build(node.operand, node.from ?? ownWidth(node.operand) ?? node.to)]
        : node.operands.map((operand) => build(operand, expected));
    const loop = node.kind === "chain" ? loops.find(({ name }) => name === node.loop) : undefined;
    if (node.op === "recurrence" && node.kind === "chain" && loop === undefined)
      fail(`there is no loop ${node.loop}`);
    let expr: Expr;
    try {
      expr = apply(context, node.op, operands, expected, loop);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return fail(error.message);
    }
    if (node.kind === "chain" && isAsWritten(expr, node.op, operands)) {
      if (node.flags.includes("<nsw>")) noWrap.push({ expr, signedness: "signed" });
      if (node.flags.includes("<nuw>")) noWrap.push({ expr, signedness: "unsigned" });
    }
    return expr;
  };

  const root = readSyntax(text);
  const expr = build(root, ownWidth(root) ?? width);
  const facts = noWrap.reduce((more, flag) => more.assumingNoWrap(flag.expr, flag.signedness), Facts.from());
  return { expr, noWrap, facts };
}

function isAsWritten(expr: Expr, op: string, operands: readonly Expr[]): boolean {
  const kind = op === "+" ? "add" : op === "*" ? "mul" : op;
  const order = (list: readonly Expr[]): string => {
    const ids = list.map(({ id }) => id);
    return String(op === "recurrence" ? ids : ids.sort());
  };
  return expr.kind === kind && order(expr.operands) === order(operands);
}

function apply(
  context: Context,
  op: string,
  operands: readonly Expr[],
  width: number,
  loop: Loop | undefined,
): Expr {
  const first = operands[0]!;
  switch (op) {
    case "+":
      return context.add(...operands);
    case "*":
      return context.mul(...operands);
    case "/u":
      return context.udiv(first, operands[1]!);
    case "recurrence":
      return context.recurrence(operands, loop!);
    case "trunc":
      return context.truncate(first, width);
    case "zext":
      return context.zeroExtend(first, width);
    case "sext":
      return context.signExtend(first, width);
    case "ptrtoint":
      return context.resize(first, "unsigned", width);
    default:
      return context.extremum(op as Extremum["kind"], ...operands);
  }
}
