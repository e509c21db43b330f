import type { LoopReport } from "@x/loop-report";
import { useEffect, useRef } from "preact/hooks";
import type { LoopsState } from "../state";

/** The part of the state that describes one nest, as it is before anything is chosen. */
export const UNSET: Omit<LoopsState, "language" | "source" | "optimize" | "reorderFloats"> = {
  loop: null,
  dependence: 0,
  pair: null,
  values: {},
  overlaps: true,
  axes: null,
  transformations: [],
  redrawn: false,
};

/** The loops of the nest that holds a loop, the outermost first. */
export function nestOf<L extends LoopReport>(loops: readonly L[], id: string | undefined): L[] {
  const at = loops.findIndex((loop) => loop.id === id);
  const start = loops.findLastIndex(({ depth }, index) => depth === 1 && index <= at);
  const end = loops.findIndex(({ depth }, index) => depth === 1 && index > at);
  return at < 0 ? [] : loops.slice(start, end < 0 ? undefined : end);
}

function outlineOf(nest: readonly LoopReport[]): string {
  return JSON.stringify(nest.map(({ id, parent, inductions }) => [id, parent, inductions[0]?.variable]));
}

/**
 * Gives the handler for edits. Sliders, axes and transformations outlive an edit only if it leaves the same nest: it
 * keeps most of the text, and the loops have the same function, order and variables afterwards.
 * @param loops The current text's. Undefined until it is analysed.
 */
export function useEdits(
  state: LoopsState,
  loops: readonly LoopReport[] | undefined,
  update: (part: Partial<LoopsState>) => void,
): (source: string, isReplaced: boolean) => void {
  const shown = useRef<string>();
  const typed = useRef<string>();
  useEffect(() => {
    if (loops === undefined) return;
    const isSelected = state.loop === null || loops.some(({ id }) => id === state.loop);
    const outline = isSelected ? outlineOf(nestOf(loops, state.loop ?? loops[0]?.id)) : "";
    // A link or an example brings its own settings.
    if (typed.current === state.source && outline !== shown.current) update(UNSET);
    shown.current = outline;
    typed.current = undefined;
  }, [loops, state.loop]);
  return (source, isReplaced) => {
    typed.current = source;
    update({ source, ...(isReplaced && UNSET) });
  };
}
