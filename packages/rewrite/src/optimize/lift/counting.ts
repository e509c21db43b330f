// Which parts of a loop's text do its counting, whether it is a `for` with commas or a `while`.

import { type Declaration, descendants, initializerOf, type Node, partsOf } from "@x/source";
import { assignedBy, assignmentsIn, statementsIn, stripped, variableOf } from "./syntax";

/** A loop as `before…; for (start; condition; increment, after…) body…`. */
export interface Counting {
  readonly before: readonly Node[];
  /** The declaration or the assignment of the variable that the condition tests. */
  readonly start: Node | undefined;
  readonly condition: Node | undefined;
  readonly increment: Node | undefined;
  readonly after: readonly Node[];
  readonly body: readonly Node[];
}

export function mentionsVariable(node: Node | undefined, variable: Declaration | undefined): boolean {
  return (
    node !== undefined &&
    variable !== undefined &&
    descendants(node).some(({ declaration }) => declaration === variable)
  );
}

/** The variable that a declaration or an assignment gives a value, and that value. */
export function settingOf(node: Node | undefined): { variable: Declaration; value: Node } | undefined {
  if (node === undefined) return undefined;
  const isAssignment = node.kind === "BinaryOperator" && node.operator === "=";
  const variable = node.kind === "VarDecl" ? node.declaration : variableOf(assignedBy(node));
  const value = node.kind === "VarDecl" ? initializerOf(node) : isAssignment ? node.children[1] : undefined;
  return variable && value && { variable, value };
}

/** The operands of commas, or the variables of a declaration. */
function itemsOf(list: Node | undefined): readonly Node[] {
  if (list === undefined) return [];
  if (list.kind === "DeclStmt") return list.children;
  const node = stripped(list);
  return node.kind === "BinaryOperator" && node.operator === "," ? node.children.flatMap(itemsOf) : [node];
}

/** The earlier statement of the same block that gives a tested variable the value that it has at the loop. */
function startBefore(loop: Node, condition: Node | undefined): Node | undefined {
  const siblings = loop.parent?.kind === "CompoundStmt" ? loop.parent.children : [];
  const earlier = siblings.slice(0, siblings.indexOf(loop)).flatMap(itemsOf);
  const assigned = assignmentsIn([loop]);
  return earlier.findLast((item, place) => {
    const setting = settingOf(item);
    if (!setting || !assigned.has(setting.variable) || !mentionsVariable(condition, setting.variable))
      return false;
    const between = earlier.slice(place + 1);
    return (
      !between.some((each) => mentionsVariable(each, setting.variable)) &&
      ![...assignmentsIn(between).keys()].some((variable) => mentionsVariable(setting.value, variable))
    );
  });
}

export function countingOf(loop: Node): Counting {
  const { init, condition, increment, body } = partsOf(loop);
  const statements = statementsIn(body);
  if (loop.kind !== "ForStmt" && loop.kind !== "WhileStmt")
    return { before: [], start: undefined, condition, increment, after: [], body: statements };
  const [firsts, steps] = [itemsOf(init), itemsOf(increment)];
  const assigned = assignmentsIn([...steps, ...(condition ? [condition] : [])]);
  const isCounter = (item: Node): boolean => {
    const variable = settingOf(item)?.variable;
    return firsts.length === 1 || (mentionsVariable(condition, variable) && assigned.has(variable!));
  };
  const start = init === undefined ? startBefore(loop, condition) : firsts.find(isCounter);
  const variable = settingOf(start)?.variable;
  const isStep = (node: Node | undefined): node is Node =>
    node !== undefined && variable !== undefined && variableOf(assignedBy(node)) === variable;
  const last = statements.at(-1);
  // A `continue` would skip the step.
  const endsBody =
    increment === undefined && isStep(last) && !descendants(body).some(({ kind }) => kind === "ContinueStmt");
  const step = endsBody ? last : (steps.find(isStep) ?? steps[0]);
  return {
    before: firsts.filter((item) => item !== start),
    start,
    condition,
    increment: step,
    after: steps.filter((item) => item !== step),
    body: endsBody ? statements.slice(0, -1) : statements,
  };
}

/** Whether a statement or a declaration only starts the count of a later loop of its block. */
export function startsLaterLoop(item: Node): boolean {
  const statement = item.kind === "VarDecl" ? item.parent! : item;
  const siblings = statement.parent?.kind === "CompoundStmt" ? statement.parent.children : [];
  return siblings.some((each) => /^(For|While)Stmt$/.test(each.kind) && countingOf(each).start === item);
}
