import type { Summaries } from "@x/effects";
import { formatInstruction, type Instruction, type IrFunction } from "@x/ir";
import { instructionPairs, type PairAnswer, type PairLevel } from "./instruction-pairs";

const isScalar = ({ scalar, directions }: PairLevel): boolean => scalar && directions.length === 3;

/** A distance, `S` for a loop that no address depends on, or directions; `p` marks the end that can be peeled. */
function printLevel(level: PairLevel): string {
  const { directions, distance, peelFirst, peelLast } = level;
  const text = distance ?? (isScalar(level) ? "S" : directions.length === 3 ? "*" : directions.join(""));
  return `${peelFirst ? "p" : ""}${text}${peelLast ? "p" : ""}`;
}

function printAnswer(answer: PairAnswer): string {
  if (!("levels" in answer)) return answer.kind;
  const { kind, levels, loopIndependent } = answer;
  const consistent = levels.every((level) => level.distance !== undefined || isScalar(level));
  return `${consistent ? "consistent " : ""}${kind} [${levels.map(printLevel).join(" ")}${loopIndependent ? "|<" : ""}]`;
}

/**
 * LLVM 22's `print<da>` for a function as it is written, without promotion of locals. The text comes in pieces,
 * because it is quadratic in the number of accesses. No answer rests on a run-time assumption.
 *
 * @param textOf How to write an instruction, such as by its line in the file.
 */
export function* printDependences(
  fn: IrFunction,
  textOf: (instruction: Instruction) => string = formatInstruction,
  summaries?: Summaries,
): Generator<string> {
  yield `Printing analysis 'Dependence Analysis' for function '${fn.name}':\n`;
  const texts = new Map<Instruction, string>();
  const text = (instruction: Instruction): string => {
    if (!texts.has(instruction)) texts.set(instruction, textOf(instruction));
    return texts.get(instruction)!;
  };
  for (const { source, sink, answer } of instructionPairs(fn, summaries)) {
    yield `Src:  ${text(source)} --> Dst:  ${text(sink)}\n  da analyze - ${printAnswer(answer)}!\n`;
  }
}
