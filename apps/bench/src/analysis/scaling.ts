import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { median } from "../measure";
import { figure, printTable, ratio } from "../table";
import { manyAccesses, manyFunctions, manyLoops } from "./inputs";
import { analyze, inScratchFolder, loopsIn } from "./process";

const COUNTS = [200, 2000];

const INPUTS = {
  "Functions in a file": manyFunctions,
  "Loops in a function": manyLoops,
  "Accesses in a loop": manyAccesses,
};

/** How the time of `analyze` on one thread grows with its input. */
export function benchScaling(rounds: number): void {
  inScratchFolder((folder) => {
    const report = join(folder, "report.json");
    const rows = Object.entries(INPUTS).map(([name, generate]) => {
      // The run on two of them gives the cost of starting, which would hide the growth.
      const runs = [2, ...COUNTS].map((count) => {
        const file = join(folder, `${count}.ll`);
        writeFileSync(file, generate(count));
        return { file, times: [] as number[] };
      });
      for (let round = 0; round < rounds; round++) {
        for (const { file, times } of runs) times.push(analyze(["--jobs", "1", file], report).milliseconds);
      }
      const [start, small, large] = runs.map(({ times }) => median(times)) as [number, number, number];
      const undecided = loopsIn(report).filter(({ verdict }) => verdict === "unknown").length;
      return [
        name,
        ...[start, small, large].map(figure),
        ratio((large - start) / (small - start)),
        String(undecided),
      ];
    });
    printTable(
      "Whole-process time of `analyze --output-format json --jobs 1`. The ratio leaves out the time for two:",
      ["Input", "2 (ms)", ...COUNTS.map((count) => `${figure(count)} (ms)`), "Ratio", "Unknown loops"],
      rows,
    );
  });
}
