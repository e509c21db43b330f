import { analyzeFunction } from "@x/loop-analysis";
import { combineSummaries, ProgramKnowledge, summarizeModule } from "@x/program";
import { auditProgram, compileC, generateProgram, joinPrograms } from "@x/testing";
import { describeFunction } from "../src";

const throughJson = (data) => JSON.parse(JSON.stringify(data));

function claimsOf(analysis) {
  const { prepared, effects } = analysis.facts;
  const loads = prepared.body.blocks
    .flatMap((block) => block.instructions)
    .filter(
      (each) => each.op === "load" && prepared.original(each)?.op === "load" && !each.position?.inlinedAt,
    )
    .filter(({ type }) => type.kind === "int")
    .map((load) => ({
      line: load.position.line,
      column: load.position.column,
      range: effects.rangeOf(load),
      isUnique: effects.tableFact("unique", load) === "proved",
      isIncreasing: effects.tableFact("increasing", load) === "proved",
    }));
  const argumentRanges = prepared.body.function.arguments.map((argument) => effects.rangeOf(argument));
  return { loops: describeFunction(analysis).loops, loads, argumentRanges };
}

/** Analyses generated programs file by file, and runs each as one module. */
export async function auditWholePrograms(first, count, options = {}) {
  const programs = Array.from({ length: count }, (_, index) => generateProgram(first + index));
  const files = joinPrograms(programs);
  const compile = (sources) => compileC(sources, { ...options, isKept: false });
  const modules = await Promise.all(Object.entries(files).map(([name, text]) => compile({ [name]: text })));
  const linked = await compile(files);
  const kernels = new Set(programs.map(({ kernel }) => kernel));
  const summaries = modules.map((module) =>
    summarizeModule(module, { isAnalysed: ({ name }) => kernels.has(name) }),
  );
  const facts = combineSummaries(throughJson(summaries), { wholeProgram: options.wholeProgram ?? true });
  const knowledge = new ProgramKnowledge(modules[1], throughJson(facts[1]));

  const faults = [];
  const counts = {
    defined: 0,
    parallel: 0,
    held: 0,
    failed: 0,
    conflicts: 0,
    ranges: 0,
    unique: 0,
    increasing: 0,
  };
  for (const { seed, entry, kernel } of programs) {
    const claims = claimsOf(
      analyzeFunction(modules[1].symbol(kernel), { program: knowledge, steps: options.steps }),
    );
    const audit = auditProgram(linked.symbol(entry), linked.symbol(kernel), claims);
    if (!audit.isDefined) continue;
    faults.push(...new Set(audit.faults.map((fault) => `program ${seed}: ${fault}`)));
    const outer = audit.loops.filter(({ claim }) => claim.depth === 1);
    const isConditional = claims.loops[0].verdict === "conditional";
    counts.defined++;
    counts.parallel += claims.loops[0].verdict === "parallel";
    counts.held += isConditional && outer.some(({ checks }) => checks.held > 0);
    counts.failed += isConditional && outer.some(({ checks }) => checks.failed > 0);
    counts.conflicts += outer.some(({ conflict }) => conflict !== undefined);
    counts.ranges += claims.loads.some(({ range }) => range) || claims.argumentRanges.some(Boolean);
    counts.unique += claims.loads.some(({ isUnique }) => isUnique);
    counts.increasing += claims.loads.some(({ isIncreasing }) => isIncreasing);
  }
  return { faults, counts };
}
