import { abs, Polynomial } from "@x/base";
import { addMultiple, affine, type Floor, keyOf, type QuasiAffine, times } from "../quasi-affine";
import type { Bound, Condition, LoopNode } from "./ast";

function operandText(value: QuasiAffine, prefix: string): string {
  const text = printValue(value, prefix);
  return /^\w+$/.test(text) ? text : `(${text})`;
}

function floorText({ numerator, divisor, nonnegative }: Floor, prefix: string): string {
  return nonnegative
    ? `(${operandText(numerator, prefix)} / ${divisor})`
    : `${prefix}floord(${printValue(numerator, prefix)}, ${divisor})`;
}

/**
 * A value as C. Positive terms come first, and the constant last of its sign.
 * @param prefix Goes before the names `min`, `max` and `floord`.
 */
export function printValue({ affine, floors }: QuasiAffine, prefix = ""): string {
  const terms = [
    ...floors.map((floor) => ({ coefficient: floor.coefficient, text: floorText(floor, prefix) })),
    ...affine.monomials.map(({ coefficient, factors: [text = ""] }) => ({ coefficient, text })),
  ];
  const first = terms.findIndex(({ coefficient }) => coefficient > 0n);
  const parts = [...terms.splice(Math.max(first, 0), 1), ...terms].map(({ coefficient, text }, k) => {
    const sign = coefficient < 0n ? (k === 0 ? "-" : " - ") : k === 0 ? "" : " + ";
    const size = abs(coefficient);
    return sign + (text === "" ? size : size === 1n ? text : `${size} * ${text}`);
  });
  return parts.join("") || "0";
}

/** A bound plus a constant, as {@link printValue} writes it. */
export function printBound(bound: Bound, added = 0n, prefix = ""): string {
  if (bound.kind === "value") return printValue(addMultiple(bound.value, 1n, affine(added)), prefix);
  const operands = bound.operands.map((operand) => printBound(operand, added, prefix));
  return operands.reduce((a, b) => `${prefix}${bound.kind}(${a}, ${b})`);
}

/** A condition, as {@link printValue} writes it. */
export function printCondition({ kind, value }: Condition, prefix = ""): string {
  const valueText = (each: QuasiAffine): string => printValue(each, prefix);
  const [floor] = value.floors;
  if (kind === "zero" && floor !== undefined && abs(floor.coefficient) === floor.divisor) {
    const rest = times({ ...value, floors: value.floors.slice(1) }, floor.coefficient > 0n ? -1n : 1n);
    if (keyOf(rest) === keyOf(floor.numerator)) return `${operandText(rest, prefix)} % ${floor.divisor} == 0`;
  }
  const left: QuasiAffine = {
    affine: Polynomial.sum(
      value.affine.monomials.filter((term) => term.coefficient > 0n && term.factors.length > 0),
    ),
    floors: value.floors.filter(({ coefficient }) => coefficient > 0n),
  };
  if (keyOf(left) === "0") {
    const constant = affine(value.affine.constantTerm);
    return `${valueText(addMultiple(constant, -1n, value))} ${kind === "zero" ? "==" : "<="} ${valueText(constant)}`;
  }
  return `${valueText(left)} ${kind === "zero" ? "==" : ">="} ${valueText(addMultiple(left, -1n, value))}`;
}

function under(head: string, body: LoopNode, braced = false): string[] {
  const lines = linesOf(body).map((line) => `  ${line}`);
  return braced || body.kind === "block" ? [`${head} {`, ...lines, "}"] : [head, ...lines];
}

function linesOf(node: LoopNode): string[] {
  switch (node.kind) {
    case "call":
      return [`${node.statement}(${node.arguments.map((value) => printValue(value)).join(", ")});`];
    case "block":
      return node.children.flatMap(linesOf);
    case "mark":
      return under(`/* ${node.name.replaceAll("*/", "* /")} */`, node.body, true);
    case "if": {
      const head = `if (${node.conditions.map((each) => printCondition(each)).join(" && ")})`;
      if (node.otherwise === undefined) return under(head, node.body, node.body.kind === "if");
      return [...under(head, node.body, true).slice(0, -1), ...under("} else", node.otherwise, true)];
    }
    case "for": {
      const { variable, lower, upper, step, body } = node;
      const sign = step > 0n ? "+" : "-";
      const next = abs(step) === 1n ? variable + sign + sign : `${variable} ${sign}= ${abs(step)}`;
      const test = step > 0n ? `< ${printBound(upper, 1n)}` : `>= ${printBound(lower)}`;
      const head = `for (long ${variable} = ${printBound(step > 0n ? lower : upper)}; ${variable} ${test}; ${next})`;
      const [first, ...rest] = under(head, body, body.kind === "if" && body.otherwise !== undefined);
      return [node.parallel ? `${first} // parallel` : first!, ...rest];
    }
  }
}

/** The loops as C, given `min`, `max`, `floord` for a quotient rounded down, and a function for each statement. */
export function printLoops(node: LoopNode): string {
  return linesOf(node).join("\n");
}
