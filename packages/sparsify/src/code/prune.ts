import type { Body, Expr, Statement } from "./ir";
import { expressionsOf, forEachPart, mapBodies } from "./walk";

/**
 * The body without the statements that no store or result depends on. Lowering relies on this: it computes
 * positions and presence flags without asking whether anything will read them.
 */
export function prune(body: Body, results: readonly Expr[]): Body {
  const read = new Set(results);
  const kept = new Set<Statement>();
  let changed = true;

  const mark = (statements: Body): boolean => {
    let anyKept = false;
    for (const statement of statements.toReversed()) {
      if (!matters(statement)) continue;
      anyKept = true;
      if (kept.has(statement)) continue;
      kept.add(statement);
      changed = true;
      for (const expr of expressionsOf(statement)) forEachPart(expr, (part) => read.add(part));
    }
    return anyKept;
  };

  const matters = (statement: Statement): boolean => {
    switch (statement.kind) {
      case "let":
      case "assign":
        return read.has(statement.variable);
      case "if":
        return [mark(statement.otherwise), mark(statement.body)].includes(true);
      case "parallel":
        return [mark(statement.deliver), mark(statement.finish), mark(statement.body)].includes(true);
      default:
        return !("body" in statement) || mark(statement.body);
    }
  };

  const sweep = (statements: Body): Body =>
    statements.filter((statement) => kept.has(statement)).map((statement) => mapBodies(statement, sweep));

  while (changed) {
    changed = false;
    mark(body);
  }
  return sweep(body);
}
