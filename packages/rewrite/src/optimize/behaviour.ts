// Answers the lifter's questions about behaviour from the IR.

import { isFree } from "@x/effects";
import { isCall, type Loop, outermostPosition } from "@x/ir";
import type { LocatedLoop } from "@x/loop-analysis/internal";
import type { Declaration, Node } from "@x/source";
import { decline } from "../refusal";
import type { Host, LocalUse } from "./lift/host";

/** @param loops All those of the nest's function. */
export function behaviourOf(
  { facts, loop }: LocatedLoop & { readonly loop: Loop },
  loops: readonly LocatedLoop[],
  nest: Node,
): Pick<Host, "useOf" | "isPure"> {
  const { file } = nest.range!;
  /** Where the source has the calls whose inlined code touches memory. */
  const impure: number[] = [];
  for (const block of loop.blocks) {
    for (const instruction of block.instructions) {
      const effect = facts.effects.effectOf(instruction);
      if (isFree(effect)) continue;
      if (effect.obstacle !== undefined) decline(effect.obstacle.message);
      if (isCall(instruction) || instruction.position === undefined)
        decline("it calls a function that touches memory, or may not return");
      if (instruction.position.inlinedAt === undefined) continue;
      const { line, column } = outermostPosition(instruction.position);
      impure.push(file.indexAt(line, column) ?? decline("a call has no place in the source"));
    }
  }
  const useOf = (variable: Declaration, statement: Node): LocalUse | undefined => {
    const [own, twin] = loops.filter(
      ({ heading }) => file.indexAt(heading.line, heading.column) === statement.range!.start,
    );
    if (own?.loop === undefined || twin !== undefined)
      return decline("one of its loops never runs, or shares a macro with another", statement);
    const [use, other] = facts.prepared
      .scalarsOf(own.loop)
      .filter(
        ({ local }) =>
          local.name === variable.name && !local.inlined && isDeclaredOn(variable, local.variable?.line),
      );
    if (use === undefined || other !== undefined) return undefined;
    return { isPrivate: use.written && !use.readBeforeWritten && !use.liveAfter, isLiveAfter: use.liveAfter };
  };
  const isPure = ({ range, children: [callee] }: Node): boolean =>
    range !== undefined &&
    !impure.some(
      (index) => range.start <= index && index < Math.max(callee!.range?.end ?? range.end, range.start + 1),
    );
  return { useOf, isPure };
}

function isDeclaredOn({ nodes }: Declaration, line: number | undefined): boolean {
  return nodes.some(
    ({ range }) =>
      range !== undefined &&
      line !== undefined &&
      range.file.positionAt(range.start).line <= line &&
      line <= range.file.positionAt(range.end).line,
  );
}
