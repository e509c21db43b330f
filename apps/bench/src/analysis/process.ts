import { spawnSync } from "node:child_process";
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "@x/base";

const cli = fileURLToPath(new URL("../../../cli/dist/loopscope.js", import.meta.url));

/** Of a whole process. */
export interface Cost {
  readonly milliseconds: number;
  readonly megabytes: number;
}

interface ReportedLoop {
  readonly verdict: string;
  readonly reasons: readonly { readonly kind: string }[];
}

/** The path of the command's bundle. */
export function builtCommand(): string {
  if (!existsSync(cli))
    throw new InputError({ message: "the command is not built", help: "Run 'npm run build' first." });
  return cli;
}

/** Runs the built command, and leaves its JSON in the file `report`. */
export function analyze(args: readonly string[], report: string): Cost {
  return measure(
    [process.execPath, builtCommand(), "analyze", "--no-cache", "--output-format", "json", ...args],
    report,
  );
}

export function loopsIn(report: string): ReportedLoop[] {
  const { functions } = JSON.parse(readFileSync(report, "utf8")) as {
    functions: { loops: ReportedLoop[] }[];
  };
  return functions.flatMap(({ loops }) => loops);
}

export function stopsOnBudget({ reasons }: ReportedLoop): boolean {
  return reasons.some(({ kind }) => kind === "budget");
}

export function inScratchFolder(work: (folder: string) => void): void {
  const folder = mkdtempSync(join(tmpdir(), "loopscope-bench-"));
  try {
    work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function isInstalled(program: string): boolean {
  return spawnSync(program, ["--version"]).status === 0;
}

export function requireGnuTime(): void {
  if (!isInstalled("time"))
    throw new InputError({
      message: "GNU time is needed to measure memory",
      help: "On Debian, install the package 'time'.",
    });
}

export function measure(command: readonly string[], outputFile: string): Cost {
  requireGnuTime();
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
