import { InputError } from "@x/base";
import type { Module } from "@x/ir";
import { MAX_LOOP_DEPTH } from "@x/loop-analysis";
import { deepestIn, type LocatedLoop, LoopIndex } from "@x/loop-analysis/internal";
import type { AnalyzeOptions } from "../analyze";
import { NamedNest } from "./nest";

/** A loop, and the whole nest that holds it. */
export interface LocatedNest {
  /** Of the loop's function alone. */
  readonly index: LoopIndex;
  readonly chosen: LocatedLoop;
  readonly root: LocatedLoop;
  readonly nest: NamedNest;
}

/** Throws `InputError` if there is no loop with this id, or its nest has no model. */
export function locateNest(module: Module, id: string, options: AnalyzeOptions): LocatedNest {
  const index = new LoopIndex(module, {
    ...options,
    only: (fn) => id.startsWith(`${fn.name}#`) && options.only?.(fn) !== false,
  });
  const chosen = index.all.find(({ heading }) => heading.id === id);
  if (chosen === undefined) throw new InputError({ message: `there is no loop ${id}` });
  const { facts } = chosen;
  const outline = index.loopsOf(facts.prepared.body.function);
  const { line, column } = chosen.heading;
  const root = outline.slice(0, outline.indexOf(chosen) + 1).findLast(({ heading }) => heading.depth === 1)!;
  if (root.loop === undefined || root.loop.hasIrreducible)
    throw new InputError({
      line,
      column,
      message: "a cycle in this nest can be entered at more than one place",
    });
  if (deepestIn(root.loop) > MAX_LOOP_DEPTH)
    throw new InputError({
      line,
      column,
      message: `this nest is deeper than the limit of ${MAX_LOOP_DEPTH} loops`,
    });

  return { index, chosen, root, nest: new NamedNest(facts, outline, root, options.steps) };
}
