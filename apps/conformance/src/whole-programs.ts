// Analyses generated programs file by file, and tests what is said of each against a run of it.
import type { Compiler } from "@x/clang";
import type { IrFunction, Module } from "@x/ir";
import { analyzeFunction, type FunctionAnalysis } from "@x/loop-analysis";
import { describeFunction } from "@x/loop-report";
import { combineSummaries, ProgramKnowledge, summarizeModule } from "@x/program";
import { auditProgram, compileC, generateProgram, joinPrograms, type KernelClaims } from "@x/testing";

/** Summaries and facts must survive the cache. */
const throughJson = <T>(data: T): T => JSON.parse(JSON.stringify(data));

const functionIn = (module: Module, name: string) => module.symbol(name) as IrFunction;

function claimsOf(analysis: FunctionAnalysis): KernelClaims {
  const { prepared, effects } = analysis.facts;
  const loads = prepared.body.blocks
    .flatMap((block) => block.instructions)
    .filter((each) => each.op === "load")
    .filter(
      (load) =>
        load.type.kind === "int" && prepared.original(load)?.op === "load" && !load.position?.inlinedAt,
    )
    .map((load) => ({
      line: load.position!.line,
      column: load.position!.column,
      range: effects.rangeOf(load),
      isUnique: effects.tableFact("unique", load) === "proved",
      isIncreasing: effects.tableFact("increasing", load) === "proved",
    }));
  const argumentRanges = prepared.body.function.arguments.map((argument) => effects.rangeOf(argument));
  return { loops: describeFunction(analysis).loops, loads, argumentRanges };
}

/** Counts of programs, which show what a run has put to the test. */
export const NO_PROGRAMS = {
  /** Their run has no undefined behaviour. Only these count below. */
  defined: 0,
  parallel: 0,
  /** The loop is conditional, and its checks and facts held in some call, or failed in some call. */
  held: 0,
  failed: 0,
  /** Two iterations did conflict. */
  conflicts: 0,
  /** A fact of this kind was proved. */
  ranges: 0,
  unique: 0,
  increasing: 0,
};

interface BatchOptions {
  readonly wholeProgram: boolean;
  readonly compiler?: Compiler;
}

/** Tests the programs of `count` seeds. They share three files, and so four runs of the compiler. */
export async function auditWholePrograms(
  first: number,
  count: number,
  { wholeProgram, compiler }: BatchOptions,
): Promise<{ faults: string[]; counts: typeof NO_PROGRAMS }> {
  const programs = Array.from({ length: count }, (_, index) => generateProgram(first + index));
  const files = joinPrograms(programs);
  const compile = (sources: Record<string, string>) => compileC(sources, { compiler, isKept: false });
  const modules: Module[] = [];
  for (const [name, text] of Object.entries(files)) modules.push(await compile({ [name]: text }));
  const linked = await compile(files);
  const kernels = new Set(programs.map(({ kernel }) => kernel));
  const summaries = modules.map((module) =>
    summarizeModule(module, { isAnalysed: ({ name }) => kernels.has(name) }),
  );
  const facts = combineSummaries(throughJson(summaries), { wholeProgram });
  const place = Object.keys(files).indexOf("kernels.c");
  const knowledge = new ProgramKnowledge(modules[place]!, throughJson(facts[place]!));

  const faults: string[] = [];
  const counts = { ...NO_PROGRAMS };
  for (const { seed, entry, kernel } of programs) {
    const claims = claimsOf(analyzeFunction(functionIn(modules[place]!, kernel), { program: knowledge }));
    const audit = auditProgram(functionIn(linked, entry), functionIn(linked, kernel), claims);
    if (!audit.isDefined) continue;
    faults.push(...new Set(audit.faults.map((fault) => `program ${seed}: ${fault}`)));
    const outer = audit.loops.filter(({ claim }) => claim.depth === 1);
    const { verdict } = claims.loops[0]!;
    const shown = {
      defined: true,
      parallel: verdict === "parallel",
      held: verdict === "conditional" && outer.some(({ checks }) => checks.held > 0),
      failed: verdict === "conditional" && outer.some(({ checks }) => checks.failed > 0),
      conflicts: outer.some(({ conflict }) => conflict !== undefined),
      ranges: claims.loads.some(({ range }) => range) || claims.argumentRanges.some(Boolean),
      unique: claims.loads.some(({ isUnique }) => isUnique),
      increasing: claims.loads.some(({ isIncreasing }) => isIncreasing),
    };
    for (const kind of Object.keys(counts) as (keyof typeof counts)[]) counts[kind] += Number(shown[kind]);
  }
  return { faults, counts };
}
