import {
  type Condition,
  constant,
  type Expression,
  type Nest,
  type Statement,
  unshare,
  type Variable,
} from "./syntax";

/** A smaller nest that still `fails`: no single simplification of it does. */
export function shrinkNest(nest: Nest, fails: (candidate: Nest) => boolean): Nest {
  for (const body of smallerBlocks(nest.body)) {
    const used = new Set<Variable>();
    if (!isWellScoped(body, new Set([...nest.parameters, ...nest.globals]), used)) continue;
    const candidate = {
      name: nest.name,
      parameters: nest.parameters.filter((parameter) => used.has(parameter)),
      globals: nest.globals.filter((global) => used.has(global)),
      body: unshare(body),
    };
    if (fails(candidate)) return shrinkNest(candidate, fails);
  }
  return nest;
}

function* smallerBlocks(block: readonly Statement[]): Generator<Statement[]> {
  for (const k of block.keys()) yield block.toSpliced(k, 1);
  for (const [k, statement] of block.entries()) {
    if (statement.kind === "for" && !/"(break|continue)"/.test(JSON.stringify(statement.body))) {
      yield block.toSpliced(k, 1, statement.start, ...statement.body);
    }
    for (const smaller of smallerStatements(statement)) yield block.with(k, smaller);
  }
}

function* smallerStatements(node: Statement): Generator<Statement> {
  switch (node.kind) {
    case "for":
      for (const body of smallerBlocks(node.body)) yield { ...node, body };
      if (node.test.kind === "logical") yield { ...node, test: node.test.left };
      else
        for (const right of smallerExpressions(node.test.right))
          yield { ...node, test: { ...node.test, right } };
      for (const value of smallerExpressions(node.start.value!))
        yield { ...node, start: { ...node.start, value } };
      break;
    case "if":
      if (node.body.kind === "assign") yield node.body;
      for (const test of smallerConditions(node.test)) yield { ...node, test };
      for (const body of smallerStatements(node.body)) yield { ...node, body };
      break;
    case "assign":
      if (node.operator) yield { ...node, operator: undefined };
      for (const value of smallerExpressions(node.value)) yield { ...node, value };
      for (const target of smallerExpressions(node.target))
        if (target.kind === "element") yield { ...node, target };
      break;
    case "declare":
      for (const value of node.value ? smallerExpressions(node.value) : []) yield { ...node, value };
  }
}

function* smallerConditions(node: Condition): Generator<Condition> {
  if (node.kind === "logical") yield* [node.left, node.right];
  else {
    for (const left of smallerExpressions(node.left)) yield { ...node, left };
    for (const right of smallerExpressions(node.right)) yield { ...node, right };
  }
}

function* smallerExpressions(node: Expression): Generator<Expression> {
  if (node.kind !== "constant" || node.value !== 0) yield constant(0);
  switch (node.kind) {
    case "element":
      if (node.as) yield { ...node, as: undefined };
      for (const [k, subscript] of node.subscripts.entries()) {
        for (const smaller of smallerExpressions(subscript))
          yield { ...node, subscripts: node.subscripts.with(k, smaller) };
      }
      break;
    case "binary":
      yield* [node.left, node.right];
      for (const left of smallerExpressions(node.left)) yield { ...node, left };
      if (!/[/%]/.test(node.operator))
        for (const right of smallerExpressions(node.right)) yield { ...node, right };
      break;
    case "cast":
      yield node.operand;
      for (const operand of smallerExpressions(node.operand)) yield { ...node, operand };
      break;
    case "choice":
      yield* [node.yes, node.no];
  }
}

/** Whether every variable is declared before it is used. Collects them in `used`. */
function isWellScoped(node: unknown, declared: Set<unknown>, used: Set<Variable>): boolean {
  if (typeof node !== "object" || node === null) return true;
  if ("name" in node) return !("type" in node) || (used.add(node as Variable) && declared.has(node));
  if ("kind" in node && node.kind === "declare" && "variable" in node) declared.add(node.variable);
  return Object.values(node).every((child) => isWellScoped(child, declared, used));
}
