import type { Body, Expr, Routine, Statement, Variable } from "./ir";

/** The expressions that a statement evaluates itself. */
export function expressionsOf(statement: Statement): readonly Expr[] {
  switch (statement.kind) {
    case "let":
    case "assign":
      return [statement.value];
    case "store":
      return [
        statement.array,
        statement.index,
        statement.value,
        ...(statement.streams === undefined ? [] : [statement.streams]),
      ];
    case "if":
    case "quads":
    case "while":
    case "require":
      return [statement.condition];
    case "for":
      return [statement.from, statement.to];
    case "prefetch":
      return [statement.array, statement.index];
    case "parallel":
      return [statement.chunks, statement.threads];
    case "allocate":
      return [statement.count];
    case "clear":
    case "trim":
      return [statement.array, statement.count];
    case "free":
      return [statement.array];
    case "move":
      return [statement.array, statement.source, statement.to, statement.from, statement.count];
    case "perform":
      return [statement.call];
    case "nest":
    case "stop":
    case "comment":
      return [];
  }
}

/** The statement with each of its nested bodies replaced. */
export function mapBodies(statement: Statement, map: (body: Body) => Body): Statement {
  if (!("body" in statement)) return statement;
  const body = map(statement.body);
  if ("otherwise" in statement) return { ...statement, body, otherwise: map(statement.otherwise) };
  if (statement.kind === "parallel")
    return { ...statement, body, finish: map(statement.finish), deliver: map(statement.deliver) };
  return { ...statement, body };
}

/** Visits every statement, outer ones first. */
export function forEachStatement(body: Body, visit: (statement: Statement) => void): void {
  for (const statement of body) {
    visit(statement);
    if ("body" in statement) forEachStatement(statement.body, visit);
    if ("otherwise" in statement) forEachStatement(statement.otherwise, visit);
    if (statement.kind === "parallel") forEachStatement([...statement.finish, ...statement.deliver], visit);
  }
}

/** Whether the test holds for the expression or any part of it. */
export function contains(expr: Expr, test: (part: Expr) => boolean): boolean {
  if (test(expr)) return true;
  if (expr.kind === "load") return test(expr.array) || contains(expr.index, test);
  return "operands" in expr && expr.operands.some((operand) => contains(operand, test));
}

export function forEachPart(expr: Expr, visit: (part: Expr) => void): void {
  contains(expr, (part) => {
    visit(part);
    return false;
  });
}

/** The routines that a body calls. They call no others. */
export function routinesOf(body: Body): Routine[] {
  const routines = new Map<string, Routine>();
  forEachStatement(body, (statement) => {
    for (const expr of expressionsOf(statement)) {
      forEachPart(expr, (part) => part.kind === "call" && routines.set(part.routine.name, part.routine));
    }
  });
  return [...routines.values()];
}

/** The variables that a body uses but doesn't declare, and those of them that it assigns. */
export function sharedVariables(body: Body): { used: Variable[]; assigned: Variable[] } {
  const [declared, used, assigned] = [new Set<Expr>(), new Set<Variable>(), new Set<Variable>()];
  forEachStatement(body, (statement) => {
    if (statement.kind === "let") declared.add(statement.variable);
    if (statement.kind === "for") declared.add(statement.counter);
    if (statement.kind === "assign") assigned.add(statement.variable);
    for (const expr of expressionsOf(statement))
      forEachPart(expr, (part) => part.kind === "variable" && used.add(part));
  });
  const outer = (variables: Iterable<Variable>) =>
    [...new Set(variables)].filter((one) => !declared.has(one));
  return { used: outer([...used, ...assigned]), assigned: outer(assigned) };
}
