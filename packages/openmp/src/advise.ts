import type { FunctionReport, LoopReport } from "@x/loop-report";
import type { AdvisedFunction, AdvisedLoop, Sources } from "./advice";
import { hasRequirements, withoutHiddenNames } from "./hidden-names";
import { type Proposal, refusal, writePragma } from "./pragma/write";
import { checkDirective } from "./races/check";
import { Code, type Construct } from "./source/code";
import { isLoopDirective } from "./source/directive";
import { linesOf, wordsOf } from "./source/tokens";

const NOTHING: Proposal = { pragma: null, advice: [] };

/** A pragma that must itself be next to its loop, or one that the preprocessor may have hidden. */
const LOOP_PRAGMA =
  /^\s*#\s*pragma\s+(omp|acc|(no)?unroll|ivdep|simd|vector|clang\s+loop|GCC\s+(ivdep|unroll|novector))\b/;

/**
 * Adds to each loop of one translation unit its pragma and advice or, if it has a directive, the check for races.
 * It withdraws requirements whose names are hidden in a way that only the source shows. `sources` may be just the text of the file that holds the loops.
 */
export function advise(functions: readonly FunctionReport[], sources: Sources | string): AdvisedFunction[] {
  const unit = new Unit(typeof sources === "string" ? { read: () => sources } : sources);
  return functions.map((owner) => ({
    ...owner,
    loops: owner.loops.map((loop) => adviseLoop(unit, loop, owner)),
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

function adviseLoop(unit: Unit, found: LoopReport, owner: FunctionReport): AdvisedLoop {
  const isFree = ({ verdict }: LoopReport): boolean => verdict === "parallel" || verdict === "conditional";
  if (!isFree(found) && !unit.mayHaveDirectives && !hasRequirements(found)) return { ...found, ...NOTHING };
  const code = unit.code(found.file);
  const fors = code.forsOn(found.file, found.line, owner.name);
  const neighbours = owner.loops.filter(({ file, line }) => file === found.file && line === found.line);
  // Tokens have no columns, so loops that share a line are matched by their order.
  const rank = neighbours.indexOf(found);
  const start = fors.length === neighbours.length || rank === 0 ? fors[rank] : undefined;
  const place = hasRequirements(found) ? (start ?? code.loopOn(found.file, found.line)) : undefined;
  const loop = place === undefined ? found : withoutHiddenNames(code, place, found);
  const construct = start === undefined ? undefined : directiveBefore(code, start);
  if (construct !== undefined)
    return { ...loop, ...NOTHING, directive: checkDirective(code, construct, loop, owner.loops) };
  return { ...loop, ...(isFree(loop) ? propose(unit, loop, fors) : NOTHING) };
}

function directiveBefore(code: Code, start: number): Construct | undefined {
  let first = start;
  while (code.word(first - 1).startsWith("#")) first--;
  return code.constructs.findLast(
    (construct) => first <= construct.start && construct.start < start && isLoopDirective(construct),
  );
}

function propose(unit: Unit, loop: LoopReport, fors: readonly number[]): Proposal {
  const lines = unit.text(loop.file);
  const text = lines?.[loop.line - 1];
  if (lines === undefined || text === undefined) return NOTHING;
  const [before, after] = splitAtColumn(text, loop.column);
  // A loop made of `goto` is no statement, and so has no end.
  if (loop.end === undefined || /^(while|do)\b/.test(after))
    return refusal("rewrite", "for OpenMP, write it as a counted `for` loop");
  const rank = wordsOf(before).filter((word) => word === "for").length;
  const isUnambiguous =
    before.trim() === "" || wordsOf(text).filter((word) => word === "for").length === fors.length;
  if (!/^for\b/.test(after) || !isUnambiguous || fors[rank] === undefined)
    return refusal("macro", "it is inside a macro");
  const proposal = writePragma(unit.code(loop.file), fors[rank], loop);
  const neighbour = before.trim() === "" ? pragmaAbove(lines, loop.line) : undefined;
  if (proposal.pragma === null || neighbour === undefined) return proposal;
  return {
    ...proposal,
    advice: [...proposal.advice, { kind: "caution", message: `it already has \`${neighbour.trim()}\`` }],
  };
}

function pragmaAbove(lines: readonly string[], line: number): string | undefined {
  for (
    let at = line - 2;
    at >= 0 && (/^\s*(#|\/\/|$)/.test(lines[at]!) || lines[at - 1]?.endsWith("\\"));
    at--
  ) {
    if (LOOP_PRAGMA.test(lines[at]!)) return lines[at];
  }
  return undefined;
}

/** Cuts a line before a column of a report, which counts UTF-8 bytes from 1. */
export function splitAtColumn(line: string, column: number): [before: string, after: string] {
  const bytes = new TextEncoder().encode(line).subarray(0, Math.max(column - 1, 0));
  const { length } = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  return [line.slice(0, length), line.slice(length)];
}
