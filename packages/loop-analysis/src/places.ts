import type { Block, Instruction, Loop, SourcePosition } from "@x/ir";

/** A line and column, from 1. The column is 0 when it is not known. */
export interface Position {
  /** Only where it is not the loop's own file. */
  readonly file?: string;
  readonly line: number;
  readonly column: number;
}

/** Whether the user wrote the loop, in this function. */
export function isWritten(loop: Loop): boolean {
  return !loop.inlined && !loop.madeUp;
}

/** Positions as the report of one loop gives them. */
export class Places {
  readonly file: string;
  readonly start: Position;

  /** @param irFile Stands in for the source when there is no debug information. */
  constructor(
    readonly position: SourcePosition | undefined,
    header: Block,
    irFile: string,
  ) {
    this.file = position?.file.name ?? irFile;
    this.start = { line: position?.line ?? header.irLine, column: position?.column ?? 0 };
  }

  /** Code that was inlined into the loop's function counts as being at the call. */
  of(position: SourcePosition | undefined): Position | undefined {
    let own = position;
    while (own?.inlinedAt !== undefined && own.inlinedAt !== this.position?.inlinedAt) own = own.inlinedAt;
    if (own === undefined || own.line === 0) return undefined;
    return {
      ...(own.file.name === this.file ? {} : { file: own.file.name }),
      line: own.line,
      column: own.column,
    };
  }

  at(instruction: Instruction): Position {
    if (this.position === undefined) return { line: instruction.irLine, column: 0 };
    const neighbours = instruction.block.instructions;
    return (
      this.of(instruction.position) ??
      this.of(neighbours.find(({ position }) => position?.line)?.position) ??
      this.start
    );
  }
}
