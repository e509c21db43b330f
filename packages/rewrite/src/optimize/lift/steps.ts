// Finds the pointers and indices that a nest moves in steps, as in `*p++` or `at += stride`.

import { ancestors, type Declaration, isLoop, type Node } from "@x/source";
import { countingOf, mentionsVariable } from "./counting";
import { stripped, variableOf } from "./syntax";

/** `variable += sign · amount`. Without an amount, it is one. */
export interface Step {
  readonly variable: Declaration;
  readonly sign: 1n | -1n;
  readonly amount: Node | undefined;
}

export function stepOf(node: Node): Step | undefined {
  const { kind, operator = "", children } = node;
  const variable = kind.endsWith("Operator") ? variableOf(children[0]) : undefined;
  if (variable === undefined) return undefined;
  const sum = operator === "=" ? stripped(children[1]!) : undefined;
  const isSum = sum?.kind === "BinaryOperator" && variableOf(sum.children[0]) === variable;
  const written = isSum ? `${sum.operator}=` : operator;
  if (!/^(\+\+|--|[-+]=)$/.test(written)) return undefined;
  const amount = (isSum ? sum : node).children[1];
  if (mentionsVariable(amount, variable)) return undefined;
  return { variable, sign: written.startsWith("+") ? 1n : -1n, amount };
}

/** The nodes around one, as far as the nearest loop. */
function withinLoop(node: Node): Node[] {
  const around = ancestors(node);
  return around.slice(0, around.findIndex(isLoop));
}

function isInAddress(use: Node): boolean {
  return withinLoop(use).some(
    ({ kind, operator, type }) =>
      kind === "ArraySubscriptExpr" ||
      operator === "[]" ||
      (kind === "BinaryOperator" && type?.kind === "pointer"),
  );
}

/**
 * The steps of a variable, if they are unconditional and it is a pointer or an index that no loop tests.
 * @param nodes All those of the nest.
 */
export function stepsOf(variable: Declaration, assignments: readonly Node[], nodes: readonly Node[]): Node[] {
  const steps = assignments.filter((node) => stepOf(node) !== undefined);
  if (steps.length === 0) return [];
  const { kind } = variable.type!;
  const isAddress =
    kind === "pointer" ||
    (kind === "integer" && nodes.some((node) => node.declaration === variable && isInAddress(node)));
  const isTested = nodes.some(
    (node) => isLoop(node) && mentionsVariable(countingOf(node).condition, variable),
  );
  const isConditional = steps
    .flatMap(withinLoop)
    .some(
      ({ kind, operator }) =>
        /^IfStmt$|ConditionalOperator$/.test(kind) || operator === "&&" || operator === "||",
    );
  return isAddress && !isTested && !isConditional ? steps : [];
}
