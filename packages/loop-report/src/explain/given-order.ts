import { floorDiv } from "@x/base";
import type { Moment } from "@x/polyhedral-validate";
import type { Position } from "../report";
import type { NamedNest } from "./nest";
import type { Timing } from "./reorder";
import type { GivenOrder, IterationPoint, IterationSpace, StatementOrder } from "./types";

function holds({ from, to }: StatementOrder, { line, column }: Position): boolean {
  const compare = (other: Position): number => line - other.line || column - other.column;
  return compare(from) >= 0 && compare(to) < 0;
}

function momentOf({ isCounted, time }: StatementOrder, { iterations, coordinates }: IterationPoint): Moment {
  const around = iterations.length - isCounted.length;
  const values = isCounted.map((counts, level) => (counts ? iterations : coordinates)[around + level]!);
  return time.map((terms) => {
    const floors = terms.map(({ factors, constant, divisor }) => {
      const sum = factors.reduce(
        (total, factor, level) => total + BigInt(factor) * values[level]!,
        BigInt(constant),
      );
      return floorDiv(sum, BigInt(divisor));
    });
    return { value: floors.reduce((a, b) => a + b, 0n), isParallel: false };
  });
}

/** Times a run by an order that knows statements only by their places in the source. */
export function timingOf(nest: NamedNest, order: GivenOrder, { points }: IterationSpace): Timing {
  const { facts } = nest.region;
  const [root, { depth }] = [...nest.loops].find(([, { id }]) => id === order.loop)!;
  const ofInstruction = new Map<number, StatementOrder>();
  const ofStretch = new Map(
    root.blocks.map((block) => [nest.stretches.get(block), new Set<StatementOrder>()]),
  );
  for (const instruction of root.blocks.flatMap((block) => block.instructions)) {
    // A phi, and the test of an inner loop, may have the position of a statement of another depth.
    const own = [...nest.loops].findLast(([loop]) => loop.contains(instruction.block))![1];
    const position = nest.describer.places.of(instruction.position);
    const statement = order.statements.find(
      (each) =>
        position !== undefined && holds(each, position) && each.isCounted.length === own.depth - depth + 1,
    );
    if (statement === undefined) continue;
    ofInstruction.set(facts.orderOf(instruction), statement);
    ofStretch.get(nest.stretches.get(instruction.block))!.add(statement);
  }
  const byIteration = new Map(points.map((point) => [`${point.loop} ${point.iterations}`, point]));
  return {
    around: depth - 1,
    isMoved: ({ stretch }) => ofStretch.has(stretch),
    ofPoint: (point) =>
      [...(ofStretch.get(point.stretch) ?? [])].map((statement) => momentOf(statement, point)),
    ofOccurrence({ instruction, loop, iterations }) {
      const [statement, point] = [ofInstruction.get(instruction), byIteration.get(`${loop} ${iterations}`)];
      return statement === undefined || point === undefined ? [] : [momentOf(statement, point)];
    },
  };
}
