import { type Expression, invariant } from "./expression";
import { isAbove, type Lattice, type LatticePoint, sparseOperands, synthetic } from "./lattice";
import { type Loop, toLoop } from "./levels";
import { infixSymbols } from "./operators";
import { printSubscript } from "./subscript";

/** An expression in index notation, with every inner operator in brackets. */
export function printExpression(node: Expression): string {
  const inner = (operand: Expression) =>
    operand.kind === "binary" && operand.operator in infixSymbols
      ? `(${printExpression(operand)})`
      : printExpression(operand);
  const call = (name: string, ...operands: Expression[]) =>
    `${name}(${operands.map(printExpression).join(", ")})`;
  switch (node.kind) {
    case "tensor":
      return node.levels.length === 0
        ? node.name
        : `${node.name}(${node.levels.map((level) => printSubscript(level.subscript)).join(",")})`;
    case "absent":
      return "absent";
    case "constant":
      return String(node.value);
    case "invariant":
      return node.name;
    case "index":
      return node.index;
    case "unary":
      return node.operator === "neg"
        ? `-${inner(node.operand)}`
        : call(node.operator === "cast" ? node.type : node.operator, node.operand);
    case "binary": {
      const symbol = infixSymbols[node.operator];
      return symbol === undefined
        ? call(node.operator, node.left, node.right)
        : `${inner(node.left)} ${symbol} ${inner(node.right)}`;
    }
    case "customUnary":
      return call(node.name, node.operand);
    case "customBinary":
      return call(node.name, node.left, node.right);
    case "reduce": {
      const name =
        typeof node.reducer === "string"
          ? { add: "sum", mul: "prod", min: "min", max: "max" }[node.reducer]
          : node.reducer.name;
      return `${name}(${node.index}, ${printExpression(node.operand)})`;
    }
    case "select":
      return call("select", node.operand, node.predicate(invariant("value", { type: node.type })));
  }
}

function printCondition(point: LatticePoint, loop: Loop | string): string {
  return sparseOperands(point, loop).map(printExpression).join(" & ") || `every ${toLoop(loop).index}`;
}

/** One line for each point: the sparse operands that it needs, then its expression. */
export function printLattice(lattice: Lattice, loop: Loop | string): string {
  const conditions = lattice.map((point) => printCondition(point, loop));
  const width = conditions.reduce((widest, condition) => Math.max(widest, condition.length), 0);
  return lattice
    .map((point, at) => `${conditions[at]!.padEnd(width)}  ->  ${printExpression(point.expression)}`)
    .join("\n");
}

/** The Hasse diagram of an optimised lattice: `[upper, lower]` for each two points with none between them. */
export function latticeEdges(lattice: Lattice, loop: Loop | string): [number, number][] {
  const points = lattice.map((point) => ({
    ...point,
    operands: [...sparseOperands(point, loop), synthetic],
  }));
  return points.flatMap((upper, from) => {
    const below = points.filter((point) => isAbove(upper, point));
    const covered = below.filter((lower) => !below.some((between) => isAbove(between, lower)));
    return covered.map((lower): [number, number] => [from, points.indexOf(lower)]);
  });
}

/** The Hasse diagram in Graphviz's DOT language. */
export function latticeToDot(lattice: Lattice, loop: Loop | string): string {
  const label = (point: LatticePoint) =>
    JSON.stringify(`${printCondition(point, loop)}\n${printExpression(point.expression)}`);
  return [
    "digraph lattice {",
    "  node [shape=box];",
    ...lattice.map((point, at) => `  p${at} [label=${label(point)}];`),
    ...latticeEdges(lattice, loop).map(([upper, lower]) => `  p${upper} -> p${lower};`),
    "}",
  ].join("\n");
}
