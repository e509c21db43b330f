import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { builtCommand, inScratchFolder, requireGnuTime } from "../analysis/process";
import { figure, printTable, ratio } from "../table";
import { CALLS } from "./calls";
import { COMMANDS } from "./commands";

const HEAP_MEGABYTES = 1024;
const LIMIT_SECONDS = 30;

/** Processor time, with that of a compiler that the process starts, and the peak resident size. */
interface Outcome {
  readonly milliseconds: number;
  readonly megabytes: number;
  readonly failure?: string;
}

function runNode(args: readonly string[], cwd: string): Outcome & { readonly stdout: string } {
  const node = [process.execPath, `--max-old-space-size=${HEAP_MEGABYTES}`, ...args];
  const { status, stdout, stderr } = spawnSync(
    "sh",
    ["-c", `ulimit -t ${LIMIT_SECONDS}; exec time --format='%U %S %M' "$@"`, "sh", ...node],
    { cwd, encoding: "utf8", maxBuffer: 2 ** 30 },
  );
  const [user, system, kibibytes] = stderr.trimEnd().split("\n").at(-1)!.split(" ").map(Number);
  const cost = { milliseconds: 1000 * (user! + system!), megabytes: (kibibytes! * 1024) / 1e6, stdout };
  return status === 0 ? cost : { ...cost, failure: `exit ${status}` };
}

function row(name: string, size: number, run: (size: number) => Outcome): string[] {
  const outcomes = [size / 10, size, size * 10].map(run);
  const [, middle, large] = outcomes as [Outcome, Outcome, Outcome];
  return [
    name,
    size.toLocaleString("en-US"),
    ...outcomes.map(({ milliseconds, failure }) => figure(milliseconds) + (failure ? `, ${failure}` : "")),
    ratio(large.milliseconds / middle.milliseconds),
    figure(large.megabytes),
  ];
}

/** How each command and each library's main call grows with its input. `names` keeps the cases that hold one of them. */
export function benchGrowth(names: readonly string[]): void {
  requireGnuTime();
  const chosen = <Case>(cases: Readonly<Record<string, Case>>) =>
    Object.entries(cases).filter(([name]) => names.length === 0 || names.some((part) => name.includes(part)));
  const header = ["Case", "n", "n / 10 (ms)", "n (ms)", "10 n (ms)", "Growth", "Peak (MB)"];
  const limits = `with a heap of ${HEAP_MEGABYTES} MB and ${LIMIT_SECONDS} s for each run`;

  inScratchFolder((folder) => {
    const commands = chosen(COMMANDS).map(([name, { size, file, text, args }]) =>
      row(name, size, (count) => {
        writeFileSync(join(folder, file), text(count));
        return runNode([builtCommand(), ...args], folder);
      }),
    );
    printTable(`Processor time of the whole command, ${limits}:`, header, commands);

    // Bundled, because tsx wraps every closure, which would be timed too.
    const script = join(folder, "time-call.mjs");
    const source = fileURLToPath(new URL("time-call.ts", import.meta.url));
    buildSync({
      entryPoints: [source],
      outfile: script,
      bundle: true,
      format: "esm",
      platform: "node",
      conditions: ["@x/source"],
    });
    const calls = chosen(CALLS).map(([name, { size }]) =>
      row(name, size, (count) => {
        const outcome = runNode([script, name, String(count)], folder);
        if (outcome.failure !== undefined) return outcome;
        const { milliseconds, gaveUp } = JSON.parse(outcome.stdout) as {
          milliseconds: number;
          gaveUp: boolean;
        };
        return { ...outcome, milliseconds, failure: gaveUp ? "unknown" : undefined };
      }),
    );
    printTable(`Processor time of one call in a new process, ${limits}:`, header, calls);
  });
}
