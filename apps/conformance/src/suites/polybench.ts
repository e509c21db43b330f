import { basename, join } from "node:path";
import { findCompiler } from "@x/clang/node";
import { readModule } from "@x/llvm";
import { analyzeModule, type LoopReport } from "@x/loop-report";
import { kernelFiles, readKnownLoops } from "../polybench";
import { requireAll, type Suite } from "../suite";

const RESTRICT = "-DPOLYBENCH_USE_RESTRICT";
const CONFIGURATIONS = [
  { name: "constant bounds", flags: [RESTRICT, "-DPOLYBENCH_USE_SCALAR_LB"], checksAllowed: false },
  { name: "parametric shapes", flags: [RESTRICT, "-DPOLYBENCH_USE_C99_PROTO"], checksAllowed: false },
  { name: "as it comes", flags: [], checksAllowed: true },
];

/** How many of the known reductions must be named. */
const REDUCTIONS = 36;

/** A report in the words of the table, apart from its checks. */
function answerOf({ verdict, requires }: LoopReport): string {
  if (verdict !== "conditional") return verdict;
  return ["reduction", "private"].find((kind) => requires.some((entry) => entry.kind === kind)) ?? "parallel";
}

function describe({ verdict, requires, reasons }: LoopReport): string {
  const needs = requires.map((entry) =>
    entry.kind === "check" ? entry.expression : `${entry.kind} ${entry.variable}`,
  );
  return [verdict, ...needs, ...reasons.map(({ message }) => message)].join("; ");
}

export const suite: Suite = {
  name: "PolyBench/C: verdicts against traced runs",
  async run({ corpus, polybench }) {
    if (!polybench) return { kind: "skipped", reason: "needs --polybench" };
    const known = readKnownLoops(corpus);
    const total = (truth: string) => known.filter((loop) => loop.truth === truth).length;
    const paths = kernelFiles(polybench);
    const compiler = findCompiler();
    const requirements: Record<string, boolean> = {};
    const table: Record<string, Record<string, string | number>> = {};
    for (const { name, flags, checksAllowed } of CONFIGURATIONS) {
      const right: Record<string, number> = { parallel: 0, reduction: 0, private: 0, carried: 0 };
      let [wrong, checked, found] = [0, 0, 0];
      for (const path of paths) {
        const { ir } = await compiler.compile({
          file: path,
          flags: [...flags, `-I${join(polybench, "utilities")}`],
        });
        const only = (fn: { name: string }) => fn.name.startsWith("kernel_");
        const loops = analyzeModule(readModule(ir), { only }).flatMap((fn) => fn.loops);
        for (const { file, line, truth } of known.filter((loop) => loop.file === basename(path))) {
          const loop = loops.find((candidate) => candidate.line === line);
          if (!loop) continue;
          found++;
          const answer = answerOf(loop);
          const hasCheck = loop.requires.some(({ kind }) => kind === "check");
          checked += Number(hasCheck);
          if (answer === truth && (checksAllowed || !hasCheck)) {
            right[truth]!++;
            continue;
          }
          // The table holds for one size, so a check may rightly free a loop that it calls carried.
          const isWrong =
            !hasCheck &&
            truth !== "parallel" &&
            (answer === "parallel" || (truth === "carried" && loop.verdict === "conditional"));
          wrong += Number(isWrong);
          console.log(
            `${isWrong ? "WRONG " : ""}${name}: ${file}:${line} is ${truth}, not ${describe(loop)}`,
          );
        }
      }
      const scores = Object.entries(right).map(([truth, count]) => [truth, `${count}/${total(truth)}`]);
      table[name] = { ...Object.fromEntries(scores), "with a check": checked, wrong };
      requirements[`${name}: every loop reported`] = found === known.length;
      requirements[`${name}: no wrong verdict`] = wrong === 0;
      requirements[`${name}: every parallel loop proved`] = right.parallel === total("parallel");
      requirements[`${name}: ${REDUCTIONS} reductions named`] = right.reduction! >= REDUCTIONS;
    }
    console.table(table);
    return requireAll(requirements);
  },
};
