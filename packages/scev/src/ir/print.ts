import { typeRange } from "@x/base";
import {
  asWritten,
  formatInstruction,
  formatLabel,
  formatOperand,
  type Instruction,
  type IrFunction,
  type Loop as IrLoop,
} from "@x/ir";
import type { Count, Counts } from "../count/exit";
import { type Expr, isInvariant, type Loop, reading, type Signedness } from "../expression";
import { print, typeName } from "../text/print";
import { contains } from "../traverse";
import { ScalarEvolution } from "./evolution";

/**
 * The text of LLVM 22's `print<scalar-evolution>` for a function as it is written.
 * @param textOf An instruction's line, by default an approximation of it.
 */
export function printScalarEvolution(
  fn: IrFunction,
  textOf: (instruction: Instruction) => string = formatInstruction,
): string {
  const code = asWritten(fn);
  const evolution = new ScalarEvolution(code);
  const name = formatOperand(fn);
  const lines = [
    `Printing analysis 'Scalar Evolution Analysis' for function '${fn.name}':`,
    `Classifying expressions for: ${name}`,
  ];
  for (const block of code.body.blocks) {
    for (const instruction of block.instructions) {
      if (
        instruction.op === "icmp" ||
        instruction.op === "fcmp" ||
        evolution.expressionOf(instruction) === undefined
      )
        continue;
      lines.push(
        `  ${textOf(instruction).trim()}`,
        describe(evolution, instruction, code.loops.loopOf(block)),
      );
    }
  }
  lines.push(`Determining loop execution counts for: ${name}`);
  const innerFirst = (loop: IrLoop): IrLoop[] => [...loop.children.flatMap(innerFirst), loop];
  for (const loop of code.loops.roots.toReversed().flatMap(innerFirst))
    lines.push(...describeLoop(evolution, loop));
  return `${lines.join("\n")}\n`;
}

function describe(evolution: ScalarEvolution, instruction: Instruction, loop: IrLoop | undefined): string {
  const expr = evolution.expressionOf(instruction)!;
  const range = (signedness: Signedness): string => {
    const { min, max } = evolution.rangeOf(instruction, signedness);
    const type = typeRange(expr.width, signedness);
    if (min > max) return "empty-set";
    if (min === type.min && max === type.max) return "full-set";
    return `[${reading(min, expr.width, "signed")},${reading(max + 1n, expr.width, "signed")})`;
  };
  const text = print(expr, (node) => (node === expr ? flagsOf(evolution, instruction, expr) : ""));
  const line = `  -->  ${text} U: ${range("unsigned")} S: ${range("signed")}`;
  if (loop === undefined) return line;

  const last = evolution.exitValueOf(instruction, loop);
  const outward = (each: IrLoop | undefined): IrLoop[] =>
    each === undefined ? [] : [each, ...outward(each.parent)];
  const inward = (each: IrLoop): IrLoop[] => each.children.flatMap((child) => [child, ...inward(child)]);
  const dispositions = [...outward(loop), ...inward(loop)]
    .map((each) => evolution.loopOf(each))
    .map((each) => `${each.name}: ${disposition(expr, each)}`);
  return `${line}\t\tExits: ${last === undefined ? "<<Unknown>>" : print(last)}\t\tLoopDispositions: { ${dispositions.join(", ")} }`;
}

/** The flags that hold for this value, wherever it is not poison. */
function flagsOf(evolution: ScalarEvolution, instruction: Instruction, expr: Expr): string {
  const facts = evolution.factsAt(instruction.block);
  const holds = (signedness: Signedness): boolean => {
    const operands = expr.operands.map((operand) => facts.integer(operand, signedness));
    return evolution.integerOf(instruction, signedness) === expr.context.withOperands(expr, operands);
  };
  return `${holds("unsigned") ? "<nuw>" : ""}${!expr.isPointer && holds("signed") ? "<nsw>" : ""}`;
}

function disposition(expr: Expr, loop: Loop): string {
  if (isInvariant(expr, loop)) return "Invariant";
  const isErratic = (node: Expr): boolean =>
    !isInvariant(node, loop) &&
    (node.kind === "unknown" || (node.kind === "recurrence" && node.loop !== loop));
  return contains(expr, isErratic) ? "Variant" : "Computable";
}

function countText({ expression }: Count): string {
  return expression.kind === "constant" ? `${typeName(expression)} ${print(expression)}` : print(expression);
}

function describeLoop(evolution: ScalarEvolution, loop: IrLoop): string[] {
  const counts = evolution.backedgeCount(loop);
  const { exact, symbolicMax, constantMax, exits } = counts;
  const prefix = `Loop ${formatLabel(loop.header)}: `;
  const several = exits.length === 1 ? "" : "<multiple exits> ";
  const perExit = (label: string, kind: keyof Counts & ("exact" | "symbolicMax")): string[] =>
    (exits.length > 1 ? exits : []).map((exit) => {
      const count = exit[kind];
      return `  ${label} for ${exit.block.name}: ${count === undefined ? "***COULDNOTCOMPUTE***" : countText(count)}`;
    });
  const constant = symbolicMax &&
    constantMax !== undefined && {
      ...symbolicMax,
      expression: evolution.context.constant(constantMax, symbolicMax.expression.width),
    };
  return [
    `${prefix}${several}${exact ? `backedge-taken count is ${countText(exact)}` : "Unpredictable backedge-taken count."}`,
    ...perExit("exit count", "exact"),
    `${prefix}${constant ? `constant max backedge-taken count is ${countText(constant)}` : "Unpredictable constant max backedge-taken count. "}`,
    `${prefix}${symbolicMax ? `symbolic max backedge-taken count is ${countText(symbolicMax)}` : "Unpredictable symbolic max backedge-taken count. "}`,
    ...perExit("symbolic max exit count", "symbolicMax"),
    ...(exact ? [`${prefix}Trip multiple is ${evolution.tripMultiple(loop)}`] : []),
  ];
}
