// Rewrites the nests of one translation unit, outermost first.

import type { Module } from "@x/ir";
import { type LocatedLoop, LoopIndex } from "@x/loop-analysis/internal";
import type { FunctionReport, StatementOrder } from "@x/loop-report";
import { ProgramKnowledge } from "@x/program";
import { ancestors, type Node, type TranslationUnit, templateRoleOf, textOf } from "@x/source";
import type { Hunk } from "../patch/hunks";
import { canRepeat, checkDirectives, editableLoop, pragmasIn, unseenUsersOf } from "../plan/gates";
import { Site } from "../plan/site";
import { decline, Refusal, unlessRefused } from "../refusal";
import { checkThreadState, reachableFunctions } from "../survey/threads";
import { canIndent, replacement } from "../text/lines";
import { behaviourOf } from "./behaviour";
import { SIGNATURE } from "./emit/versions";
import type { Host } from "./lift/host";
import { Inliner } from "./lift/inlining";
import { machineOf } from "./machine";
import { type OpenNest, rewriteNest } from "./nest-rewrite";

/** How to optimise. */
export interface OptimizeOptions {
  /** Use no threads. */
  readonly serial?: boolean;
  /** With 0, the new loops run at every size, and not only where they have enough work. */
  readonly minWork?: number;
  /** The cache of one core, which sets the size of the tiles in a wavefront. By default 512 KB. */
  readonly cacheBytes?: number;
  /** Whether the run has every file that includes the user's headers. */
  readonly wholeProgram?: boolean;
  /** What is known of the program's other files. */
  readonly program?: ProgramKnowledge;
}

/** What became of one nest. It is plain data. */
export interface NestResult {
  /** That of its outermost loop. */
  readonly id: string;
  readonly function: string;
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** What was done, or why nothing was. */
  readonly message: string;
  /** Missing if the nest is left as it is. */
  readonly change?: {
    readonly hunk: Hunk;
    /** The speed-up that the cost model expects. */
    readonly gain: number;
    /** Whether it does more than share the source's loops among threads. */
    readonly reorders: boolean;
    /** Where in the file each loop starts that it shares among threads. */
    readonly threaded?: readonly number[];
    /** For a picture: the new order, with every block and tile 3 wide. Undefined if it depends on a parameter. */
    readonly order?: readonly StatementOrder[] | undefined;
  };
}

/** The functions that have a loop inside another. */
export function functionsWithNests<Report extends FunctionReport>(functions: readonly Report[]): Report[] {
  return functions.filter(({ loops }) => loops.some(({ depth }) => depth > 1));
}

/**
 * Tries each nest of some functions. Where one is left as it is, those inside it are tried in turn.
 * @param functions Their reports, with files named as in `unit`.
 * @param unit With the bodies of the functions that they call.
 */
export function optimizeNests(
  module: Module,
  functions: readonly FunctionReport[],
  unit: TranslationUnit,
  options: OptimizeOptions = {},
): NestResult[] {
  const { program = new ProgramKnowledge(module) } = options;
  const statements = new Map<NestResult, Node>();
  const results = functionsWithNests(functions).flatMap(({ name, linkageName = name, loops }) => {
    const located = new LoopIndex(module, { program, only: (fn) => fn.linkageName === linkageName }).all;
    const visit = (parent: string | null): NestResult[] =>
      loops
        .filter((loop) => loop.parent === parent && loops.some((inner) => inner.parent === loop.id))
        .flatMap((report) => {
          const { id, file, line, column } = report;
          const place = { id, function: name, file, line, column };
          const outcome = attempt(() => {
            const node = editableLoop(unit, linkageName, report);
            const loop = located.find(({ heading }) => heading.id === id)!;
            return { node, ...rewriteLoop(node, loop, located, unit, { ...options, program }) };
          });
          if (typeof outcome === "string")
            return [
              { ...place, message: outcome },
              ...visit(id).filter(({ message }) => message !== outcome),
            ];
          const { node, ...rewritten } = outcome;
          const result = { ...place, ...rewritten };
          statements.set(result, node);
          return [result];
        });
    return visit(null);
  });
  // A template's text serves all its instances.
  const planned = new Set(statements.values());
  return results.map((result) =>
    result.change !== undefined &&
    unit.loopsAt(result).some((each) => templateRoleOf(each) === "instance" && !planned.has(each))
      ? { ...result, change: undefined, message: "another instance of its template can't be rewritten" }
      : result,
  );
}

/** The result of some work on a nest, or why it was refused. */
export function attempt<T extends object>(work: () => T): T | string {
  const outcome = unlessRefused(work);
  if (!(outcome instanceof Refusal)) return outcome;
  const range = outcome.node?.range;
  if (range === undefined) return outcome.message;
  const text = textOf(range);
  const quoted = text.length <= 40 && !/[\r\n`]/.test(text) ? `\`${text}\` on ` : "";
  return `${outcome.message} (${quoted}line ${range.file.positionAt(range.start).line})`;
}

function rewriteLoop(
  node: Node,
  located: LocatedLoop,
  loops: readonly LocatedLoop[],
  unit: TranslationUnit,
  options: OptimizeOptions & { readonly program: ProgramKnowledge },
): Pick<NestResult, "message" | "change"> {
  const opened = openNest([node], [located], loops, unit, { ...options, inlines: true });
  const { lines, summary, gain, reorders, threaded, usesStack, order } = rewriteNest(opened, options);
  const { body } = located.facts.prepared;
  if (usesStack && reachableFunctions(body, located.facts.prepared).includes(body.function))
    decline("its function is recursive, and each call would put the buffers on the stack");
  return { message: summary, change: { hunk: opened.hunkOf(lines), gain, reorders, threaded, order } };
}

/**
 * What it takes to lift a loop, or several in a row, and to replace their text. Refuses those that may not be replaced.
 * @param roots The same loops in the IR.
 * @param loops All those of their function.
 */
export function openNest(
  nodes: readonly Node[],
  roots: readonly LocatedLoop[],
  loops: readonly LocatedLoop[],
  unit: TranslationUnit,
  {
    serial = false,
    wholeProgram = false,
    cacheBytes,
    program,
    inlines,
  }: OptimizeOptions & { readonly program: ProgramKnowledge; readonly inlines?: boolean },
): OpenNest {
  const sites = nodes.map((node) => new Site(unit, node));
  const [site] = sites as [Site];
  const { style, fresh, loop: first } = site;
  const inliner = new Inliner(unit, first, (wanted) => fresh.take(wanted));
  const trees = inlines ? [inliner.run()] : nodes;
  const behaviours = roots.map(({ loop, ...located }, index) => {
    if (loop === undefined || loop.hasIrreducible) return decline("it can be entered at more than one place");
    const node = nodes[index]!;
    checkText(sites[index]!, wholeProgram);
    checkDirectives(unit, node, {
      callees: reachableFunctions(loop, located.facts.prepared).map(({ name }) => name),
    });
    // A new order shows in `errno` and in the floating-point flags even on one thread.
    checkThreadState(
      loop,
      serial
        ? {
            callOf: (call) => program.callOf(call),
            observed: program.observed.filter((state) => state !== "fork"),
          }
        : program,
    );
    if (index > 0) fresh.reserve(textOf(node.range!));
    return behaviourOf({ ...located, loop }, loops, node, inliner.calls);
  });
  const host: Host = {
    ...behaviours[0]!,
    isPure: (call) => behaviours.every(({ isPure }) => isPure(call)),
    unit,
    nest: first,
    machine: machineOf((name) => unit.macroAt(name, first)?.body, cacheBytes),
    typeName: (type) => site.typeName(type),
    freshName: (wanted) => fresh.take(wanted),
  };
  const range = { ...first.range!, end: nodes.at(-1)!.range!.end };
  const [{ heading, facts }] = roots as [LocatedLoop];
  const hunkOf = (lines: readonly string[]): Hunk => ({
    file: range.file.path,
    line: heading.line,
    loops: 1,
    edit: replacement(range.file, range.start, range.end, lines, style),
    pointerBits: facts.prepared.body.function.module.target.pointerBits,
  });
  return { trees, helpers: [...inliner.helpers], host, style, range, hunkOf };
}

/** Refuses text that can't be written twice, or that holds something which the new loops would lose. */
function checkText({ unit, loop, isC89 }: Site, wholeProgram: boolean): void {
  const isGenerated = ({ kind, range }: Node): boolean =>
    kind === "CompoundStmt" &&
    range !== undefined &&
    textOf(range).slice(1).trimStart().startsWith(`/* ${SIGNATURE}`);
  if (ancestors(loop).some(isGenerated)) decline("it is already rewritten");
  if (isC89) decline("the new loops need C99");
  if (!canIndent(loop.range!) || !canRepeat(loop)) decline("its text can't be written twice");
  const [pragma] = pragmasIn(unit, loop);
  if (pragma !== undefined) decline(`it holds \`#pragma ${pragma.text}\``);
  const caution = wholeProgram ? undefined : unseenUsersOf(unit, loop, false);
  if (caution !== undefined) decline(`${caution} (--whole-program says that there are none)`);
}
