import { spawnSync } from "node:child_process";
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "@x/base";
import { median } from "./measure";
import { figure, printTable, ratio } from "./table";

const cli = fileURLToPath(new URL("../../cli/dist/loopscope.js", import.meta.url));
const polly = [
  "opt-22",
  "-disable-output",
  "-polly-process-unprofitable",
  "-passes=polly-custom<prepare;scops;deps>",
];

interface Cost {
  readonly milliseconds: number;
  readonly megabytes: number;
}

interface Report {
  readonly functions: readonly {
    readonly loops: readonly { readonly reasons: readonly { readonly kind: string }[] }[];
  }[];
}

/** Whole-process time and peak memory of `analyze` beside Polly's dependence analysis, on each IR file. */
export function benchAnalysis(files: readonly string[], rounds: number): void {
  if (!existsSync(cli))
    throw new InputError({ message: "the command is not built", help: "Run 'npm run build' first." });
  if (!works("time"))
    throw new InputError({
      message: "GNU time is needed to measure memory",
      help: "On Debian, install the package 'time'.",
    });
  const hasPolly = works(polly[0]!);
  if (!hasPolly) console.error(`${polly[0]} was not found, so Polly is left out`);
  const folder = mkdtempSync(join(tmpdir(), "loopscope-bench-"));
  try {
    const rows = files.map((file) => {
      const report = join(folder, "report.json");
      const [ours, theirs]: [Cost[], Cost[]] = [[], []];
      for (let round = 0; round < rounds; round++) {
        ours.push(measure([process.execPath, cli, "analyze", "--output-format", "json", file], report));
        if (hasPolly) theirs.push(measure([...polly, file], join(folder, "polly.txt")));
      }
      const loops = (JSON.parse(readFileSync(report, "utf8")) as Report).functions.flatMap(
        (each) => each.loops,
      );
      const stopped = loops.filter(({ reasons }) => reasons.some(({ kind }) => kind === "budget")).length;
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
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function works(program: string): boolean {
  return spawnSync(program, ["--version"]).status === 0;
}

function measure(command: readonly string[], outputFile: string): Cost {
  const output = openSync(outputFile, "w");
  const start = performance.now();
  const { status, stderr } = spawnSync("time", ["--format=%M", ...command], {
    stdio: ["ignore", output, "pipe"],
    encoding: "utf8",
  });
  const milliseconds = performance.now() - start;
  closeSync(output);
  if (status !== 0) throw new InputError({ message: `${command.join(" ")} failed`, help: stderr.trimEnd() });
  const kibibytes = Number(stderr.trimEnd().split("\n").at(-1));
  return { milliseconds, megabytes: (kibibytes * 1024) / 1e6 };
}
