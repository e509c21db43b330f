import type { SourceLine } from "@x/base";
import type { DirectiveCheck, FunctionReport, LoopReport } from "@x/loop-report";
import { Code, type Construct } from "../source/code";
import { isLoopDirective } from "../source/directive";
import { linesOf } from "../source/tokens";
import { checkDirective } from "./check";

/** The code that a report was made from. Files are named as in the report. */
export interface Sources {
  /** A file's text as the user wrote it, or `undefined` if it can't be had. */
  readonly read: (file: string) => string | undefined;
  /** The preprocessed translation unit. Without it, macros and other files' declarations are not seen. */
  readonly lines?: readonly SourceLine[];
}

/**
 * Adds the check for races to each loop of one translation unit that has a directive. `sources` may be just the text
 * of the file that holds the loops.
 */
export function checkDirectives<Fn extends FunctionReport>(
  functions: readonly Fn[],
  sources: Sources | string,
): Fn[] {
  const unit = new Unit(typeof sources === "string" ? { read: () => sources } : sources);
  return functions.map((owner) => ({
    ...owner,
    loops: owner.loops.map((loop) => {
      const directive = unit.mayHaveDirectives ? checkLoop(unit, loop, owner) : undefined;
      return directive === undefined ? loop : { ...loop, directive };
    }),
  }));
}

/** Reads and tokenises files when they are first needed. */
class Unit {
  private readonly texts = new Map<string, readonly string[] | undefined>();
  private readonly codes = new Map<string, Code>();
  /** Without preprocessed lines, this is known only after tokenising. */
  readonly mayHaveDirectives: boolean;

  constructor(private readonly sources: Sources) {
    this.mayHaveDirectives = sources.lines?.some(({ text }) => text.includes("pragma omp")) ?? true;
  }

  text(file: string): readonly string[] | undefined {
    if (!this.texts.has(file)) this.texts.set(file, this.sources.read(file)?.split(/\r\n|\r|\n/));
    return this.texts.get(file);
  }

  code(file: string): Code {
    const key = this.sources.lines === undefined ? file : "";
    if (!this.codes.has(key))
      this.codes.set(key, new Code(this.sources.lines ?? linesOf(file, this.text(file)?.join("\n") ?? "")));
    return this.codes.get(key)!;
  }
}

function checkLoop(unit: Unit, loop: LoopReport, owner: FunctionReport): DirectiveCheck | undefined {
  const code = unit.code(loop.file);
  const fors = code.forsOn(loop.file, loop.line, owner.name);
  const neighbours = owner.loops.filter(({ file, line }) => file === loop.file && line === loop.line);
  // Tokens have no columns, so loops that share a line are matched by their order.
  const rank = neighbours.indexOf(loop);
  const start = fors.length === neighbours.length || rank === 0 ? fors[rank] : undefined;
  const construct = start === undefined ? undefined : directiveBefore(code, start);
  return construct && checkDirective(code, construct, loop, owner.loops);
}

function directiveBefore(code: Code, start: number): Construct | undefined {
  let first = start;
  while (code.word(first - 1).startsWith("#")) first--;
  return code.constructs.findLast(
    (construct) => first <= construct.start && construct.start < start && isLoopDirective(construct),
  );
}
