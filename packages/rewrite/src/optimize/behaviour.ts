// Answers the lifter's questions about behaviour from the IR.

import { isFree } from "@x/effects";
import { intrinsicName, isCall, type Loop, outermostPosition } from "@x/ir";
import type { LocatedLoop } from "@x/loop-analysis/internal";
import { contains, type Declaration, descendants, isLoop, type Node } from "@x/source";
import { decline } from "../refusal";
import { countingOf, mentionsVariable, settingOf } from "./lift/counting";
import type { Host, LocalUse } from "./lift/host";
import { isInlined } from "./lift/inlining";

/**
 * @param loops All those of the nest's function.
 * @param inlined The calls whose bodies the lifter reads for itself.
 */
export function behaviourOf(
  { facts, loop }: LocatedLoop & { readonly loop: Loop },
  loops: readonly LocatedLoop[],
  nest: Node,
  inlined: readonly Node[],
): Pick<Host, "useOf" | "isPure"> {
  const { file } = nest.range!;
  /** Where the source has the calls whose inlined code touches memory. */
  const impure: number[] = [];
  for (const block of loop.blocks) {
    for (const instruction of block.instructions) {
      const effect = facts.effects.effectOf(instruction);
      if (isFree(effect)) continue;
      const place = instruction.position && outermostPosition(instruction.position);
      const index = place && file.indexAt(place.line, place.column);
      if (index !== undefined && inlined.some((call) => isAtCallee(index, call))) continue;
      if (effect.obstacle !== undefined) decline(effect.obstacle.message);
      // A local array or struct gets its first value from these. The lifter reads a written call as a loop, or refuses it.
      const isCopy = isCall(instruction) && /^mem(set|cpy|move)$/.test(intrinsicName(instruction) ?? "");
      if ((isCall(instruction) && !isCopy) || instruction.position === undefined)
        decline("it calls a function that touches memory, or may not return");
      if (instruction.position.inlinedAt === undefined) continue;
      impure.push(index ?? decline("a call has no place in the source"));
    }
  }
  const useOf = (variable: Declaration, statement: Node): LocalUse | undefined => {
    if (isInlined(statement) || variable.nodes.some(isInlined)) return useInHelper(variable, statement);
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
  const isPure = (call: Node): boolean =>
    call.range !== undefined && !impure.some((index) => isAtCallee(index, call));
  return { useOf, isPure };
}

/** Whether a place is one that debug information may give a call. */
function isAtCallee(index: number, { range, children: [callee] }: Node): boolean {
  return range!.start <= index && index < Math.max(callee!.range?.end ?? range!.end, range!.start + 1);
}

/** The IR says nothing of a helper's variables. One is dead after a loop if only loops that count with it use it. */
function useInHelper(variable: Declaration, loop: Node): LocalUse | undefined {
  const block = variable.nodes.find(isInlined)?.parent?.parent;
  if (block === undefined || !contains(block, loop)) return undefined;
  const counts = (each: Node, use: Node): boolean => {
    const { start } = countingOf(each);
    const setting = settingOf(start);
    return (
      setting?.variable === variable &&
      !mentionsVariable(setting.value, variable) &&
      (contains(each, use) || contains(start!, use))
    );
  };
  const nodes = descendants(block);
  const loops = nodes.filter(isLoop);
  const uses = nodes.filter(({ kind, declaration }) => kind === "DeclRefExpr" && declaration === variable);
  return { isPrivate: false, isLiveAfter: !uses.every((use) => loops.some((each) => counts(each, use))) };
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
