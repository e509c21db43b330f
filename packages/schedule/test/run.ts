// An interpreter for generated loops, and the order that a tree asks for, by enumeration.

import { Budget, floorDiv, max, min } from "@x/base";
import { scopOf } from "@x/testing";
import { createModel, originalOrder } from "../src";

export const ample = () => new Budget(50_000_000);

export function problemOf(outline, context?) {
  const scop = scopOf(outline);
  const model = createModel({ ...scop, context }, ample());
  return { ...scop, model, original: originalOrder(model, scop.nests) };
}

function evaluate({ affine, floors }, values) {
  let total = affine.evaluate((name) => values[name] ?? fail(`${name} is not in scope`));
  for (const { coefficient, numerator, divisor, nonnegative } of floors) {
    const top = evaluate(numerator, values);
    total += coefficient * (nonnegative ? top / divisor : floorDiv(top, divisor));
  }
  return total;
}

function fail(message) {
  throw new Error(message);
}

function limit(bound, values) {
  if (bound.kind === "value") return evaluate(bound.value, values);
  return bound.operands.map((operand) => limit(operand, values)).reduce(bound.kind === "min" ? min : max);
}

/** The instances in the order in which they run. With `backwards`, parallel loops run from last to first. */
export function trace(node, values, backwards = false) {
  switch (node.kind) {
    case "call":
      return [`${node.statement}[${node.arguments.map((value) => evaluate(value, values))}]`];
    case "block":
      return node.children.flatMap((child) => trace(child, values, backwards));
    case "mark":
      return trace(node.body, values, backwards);
    case "if": {
      const holds = ({ kind, value }) =>
        kind === "zero" ? evaluate(value, values) === 0n : evaluate(value, values) >= 0n;
      const chosen = node.conditions.every(holds) ? node.body : node.otherwise;
      return chosen ? trace(chosen, values, backwards) : [];
    }
    default: {
      if (node.variable in values) fail(`${node.variable} is declared twice`);
      const turns = [];
      const [lower, upper] = [limit(node.lower, values), limit(node.upper, values)];
      for (let at = node.step > 0n ? lower : upper; lower <= at && at <= upper; at += node.step)
        turns.push(trace(node.body, { ...values, [node.variable]: at }, backwards));
      if (node.trips !== undefined && node.trips !== BigInt(turns.length)) fail("the trip count is wrong");
      return (backwards && node.parallel ? turns.reverse() : turns).flat();
    }
  }
}

export const label = ({ name, coordinates }) => `${name}[${coordinates}]`;

function timeIn(tree, name, values) {
  if (tree.kind === "leaf") return [];
  if (tree.kind === "sequence") {
    const place = tree.filters.findIndex(({ statements }) => statements.includes(name));
    return [BigInt(place), ...timeIn(tree.filters[place].child, name, values)];
  }
  const own = (tree.members ?? []).map((member) => evaluate(member.values[name], values));
  return [...own, ...timeIn(tree.child, name, values)];
}

/** Each instance's time under a tree. */
export function timesOf(statements, tree, parameters) {
  const entries = statements.flatMap(({ name, iterators, domain }) =>
    domain.points(parameters).map((point) => {
      const values = Object.fromEntries(iterators.map((iterator, k) => [iterator, point.coordinates[k]]));
      return [label(point), timeIn(tree, name, { ...parameters, ...values })];
    }),
  );
  return new Map(entries);
}

export function isBefore(a, b) {
  const k = a.findIndex((value, index) => value !== b[index]);
  return k >= 0 && a[k] < b[k];
}

export function nodesOf(node) {
  const children = node.children ?? [node.body, node.otherwise].filter(Boolean);
  return [node, ...children.flatMap(nodesOf)];
}
