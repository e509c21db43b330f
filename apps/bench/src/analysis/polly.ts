import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { median } from "../measure";
import { figure, printTable, ratio } from "../table";
import { analyze, type Cost, inScratchFolder, isInstalled, loopsIn, measure, stopsOnBudget } from "./process";

const polly = [
  "opt-22",
  "-disable-output",
  "-polly-process-unprofitable",
  "-passes=polly-custom<prepare;scops;deps>",
];

/** Whole-process time and peak memory of `analyze` beside Polly's dependence analysis, on each IR file. */
export function benchBesidePolly(files: readonly string[], rounds: number): void {
  const hasPolly = isInstalled(polly[0]!);
  if (!hasPolly) console.error(`${polly[0]} was not found, so Polly is left out`);
  inScratchFolder((folder) => {
    const rows = files.map((file) => {
      const report = join(folder, "report.json");
      const [ours, theirs]: [Cost[], Cost[]] = [[], []];
      for (let round = 0; round < rounds; round++) {
        ours.push(analyze([file], report));
        if (hasPolly) theirs.push(measure([...polly, file], join(folder, "polly.txt")));
      }
      const loops = loopsIn(report);
      const stopped = loops.filter(stopsOnBudget).length;
      const [time, pollyTime] = [ours, theirs].map((costs) =>
        median(costs.map((cost) => cost.milliseconds)),
      ) as [number, number];
      return [
        basename(file),
        (statSync(file).size / 1e6).toFixed(1),
        figure(time),
        figure(pollyTime),
        ratio(time / pollyTime),
        ...[ours, theirs].map((costs) => figure(median(costs.map((cost) => cost.megabytes)))),
        String(loops.length),
        `${stopped} (${((100 * stopped) / Math.max(loops.length, 1)).toFixed(1)}%)`,
      ];
    });
    const header = [
      "Input",
      "IR (MB)",
      "Time (ms)",
      "Polly (ms)",
      "Ratio",
      "Peak (MB)",
      "Polly (MB)",
      "Loops",
      "Stopped on a budget",
    ];
    printTable(
      "Whole-process time and memory of `analyze --output-format json`, beside Polly's `deps`:",
      header,
      rows,
    );
  });
}
