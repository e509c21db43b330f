import { basename, join } from "node:path";
import { median } from "../measure";
import { figure, printTable, ratio } from "../table";
import { analyze, type Cost, inScratchFolder, loopsIn, measure, stopsOnBudget } from "./process";

/** Whole-process time and peak memory of `analyze` on each file, beside those of compiling it with the same clang. */
export function benchBesideBuild(
  files: readonly string[],
  { clang, rounds }: { clang: string; rounds: number },
): void {
  inScratchFolder((folder) => {
    const rows = files.map((file) => {
      const report = join(folder, "report.json");
      const [ours, theirs]: [Cost[], Cost[]] = [[], []];
      for (let round = 0; round < rounds; round++) {
        ours.push(analyze([file, "--clang", clang], report));
        theirs.push(measure([clang, "-O2", "-w", "-c", file, "-o", "-"], join(folder, "object")));
      }
      const loops = loopsIn(report);
      const times = [ours, theirs].map((costs) => median(costs.map((cost) => cost.milliseconds)));
      return [
        basename(file),
        ...times.map(figure),
        ratio(times[0]! / times[1]!),
        ...[ours, theirs].map((costs) => figure(median(costs.map((cost) => cost.megabytes)))),
        String(loops.length),
        String(loops.filter(stopsOnBudget).length),
      ];
    });
    printTable(
      `Whole-process time and memory of \`analyze --output-format json --no-cache\`, beside \`${clang} -O2 -c\`:`,
      [
        "Input",
        "Time (ms)",
        "Build (ms)",
        "Ratio",
        "Peak (MB)",
        "Build (MB)",
        "Loops",
        "Stopped on a budget",
      ],
      rows,
    );
  });
}
