import type { Block, IrreducibleCycle, Loop, Prepared } from "@x/ir";
import { isWritten, Places, type Position } from "./places";

/** Where a loop is in the source. */
export interface Heading {
  /** `function#n`, counting the function's loops from 1. */
  readonly id: string;
  readonly parent: string | null;
  readonly depth: number;
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** Where the loop statement ends. */
  readonly end?: Position;
}

/** A loop that the user wrote, and its place in the report. */
export interface OutlinedLoop {
  /** A cycle with several entries has no `Loop`. */
  readonly loop: Loop | undefined;
  readonly places: Places;
  readonly heading: Heading;
}

/** The loops of a function in source order, each before those inside it. */
export function outlineLoops({ loops, body }: Prepared, irFile: string): OutlinedLoop[] {
  const name = nameOf(body.function);
  const outline: OutlinedLoop[] = [];
  const firstPosition = (block: Block) => block.instructions.find(({ position }) => position?.line)?.position;
  const ownCycles = loops.irreducible.filter(({ entries }) => entries[0]!.inlinedFrom === undefined);
  const ofCycle = ({ entries }: IrreducibleCycle) => ({
    loop: undefined,
    places: new Places(firstPosition(entries[0]!), entries[0]!, irFile),
  });
  const writtenBelow = (parent: Loop | undefined): Omit<OutlinedLoop, "heading">[] => [
    ...(parent?.children ?? loops.roots).flatMap((loop) =>
      isWritten(loop)
        ? [{ loop, places: new Places(loop.position, loop.header, irFile) }]
        : writtenBelow(loop),
    ),
    ...ownCycles.filter((cycle) => cycle.parent === parent).map(ofCycle),
  ];
  const visit = (parent: OutlinedLoop | undefined): void => {
    const children = writtenBelow(parent?.loop).sort(
      ({ places: a }, { places: b }) => a.start.line - b.start.line || a.start.column - b.start.column,
    );
    for (const { loop, places } of children) {
      const end = places.of(loop?.metadata?.end);
      const id = `${name}#${outline.length + 1}`;
      const heading = {
        id,
        parent: parent?.heading.id ?? null,
        depth: (parent?.heading.depth ?? 0) + 1,
        file: places.file,
        ...places.start,
        ...(end && { end }),
      };
      outline.push({ loop, places, heading });
      if (loop !== undefined) visit(outline.at(-1));
    }
  };
  visit(undefined);
  return outline;
}

/** A function's name in the source. */
export function nameOf(fn: Prepared["body"]["function"]): string {
  return fn.subprogram()?.qualifiedName ?? fn.name;
}

/** A loop with more levels of loops in and around it is not analysed. */
export const MAX_LOOP_DEPTH: number = 32;

/** The depth of the deepest loop in it, or any depth past the limit. */
export function deepestIn(loop: Loop): number {
  return loop.depth > MAX_LOOP_DEPTH
    ? loop.depth
    : loop.children.reduce((depth, child) => Math.max(depth, deepestIn(child)), loop.depth);
}
