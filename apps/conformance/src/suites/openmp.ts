import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { analyze, reportOn } from "../command";
import { isInstalled, runPeer } from "../peers";
import { kernelFiles, readKnownLoops } from "../polybench";
import { requireAll, type Suite } from "../suite";

const FLAGS = ["-DPOLYBENCH_USE_RESTRICT", "-DPOLYBENCH_DUMP_ARRAYS"];

/** The patch is made for the default data set. The runs use this one, to take seconds instead of many minutes. */
const RUN_SIZE = "-DMEDIUM_DATASET";

/** What a kernel dumps on two threads, or `undefined` if it doesn't build or run. */
function dumpOf(copy: string, file: string, flags: readonly string[]): string | undefined {
  const program = join(copy, "kernel");
  const sources = [file, join(copy, "utilities/polybench.c")];
  const includes = [`-I${join(copy, "utilities")}`, `-I${dirname(file)}`];
  const build = runPeer("gcc", [
    "-O1",
    ...FLAGS,
    RUN_SIZE,
    ...flags,
    ...includes,
    ...sources,
    "-lm",
    "-o",
    program,
  ]);
  if (!build.ok) return void console.log(build.stderr);
  const env = { ...process.env, OMP_NUM_THREADS: "2", OMP_WAIT_POLICY: "passive" };
  const run = spawnSync(program, { env, encoding: "utf8", maxBuffer: 1 << 30 });
  return run.status === 0 && run.stderr.includes("begin dump") ? run.stderr : undefined;
}

/** The lines of a patched file's original that now follow a pragma. */
function linesWithPragma(file: string): number[] {
  const added = readFileSync(file, "utf8")
    .split("\n")
    .flatMap((text, index) => (text.includes("#pragma omp") ? index : []));
  return added.map((index, earlier) => index - earlier + 1);
}

function check(copy: string, corpus: string) {
  const files = kernelFiles(copy);
  const flags = [...FLAGS, `-I${join(copy, "utilities")}`, ...files.map((file) => `-I${dirname(file)}`)];
  const functions = reportOn(files, flags);
  const serial = files.map((file) => dumpOf(copy, file, []));
  const applied = runPeer(
    "patch",
    ["-d", "/", "-p1"],
    analyze([...files, "--diff", "--", ...flags]).stdout,
  ).ok;

  const parallel = readKnownLoops(corpus).filter(({ truth }) => truth === "parallel");
  const uncovered = parallel.filter(({ file: name, function: owner, line }) => {
    const patched = linesWithPragma(files.find((file) => basename(file) === name)!);
    const loops = functions.find((fn) => fn.name === owner)?.loops ?? [];
    let loop = loops.find((candidate) => candidate.line === line);
    while (loop !== undefined && !patched.includes(loop.line))
      loop = loops.find(({ id }) => id === loop!.parent);
    return loop === undefined;
  });
  const differing = files.filter(
    (file, at) => serial[at] === undefined || dumpOf(copy, file, ["-fopenmp"]) !== serial[at],
  );
  const checks = reportOn(files, flags).flatMap(({ loops }) =>
    loops.flatMap(({ directive }) => directive ?? []),
  );
  const safe = checks.filter(({ status }) => status === "safe");

  for (const { file, line } of uncovered) console.log(`not covered: ${file}:${line}`);
  for (const file of differing) console.log(`DIFFERS: ${basename(file)}`);
  console.log(`${parallel.length - uncovered.length} of ${parallel.length} parallel loops are covered`);
  console.log(
    `${files.length - differing.length} of ${files.length} programs dump on two threads what they dump serially`,
  );
  console.log(`${safe.length} of the ${checks.length} added pragmas pass the race check`);
  return requireAll({
    "the patch applies": applied && files.length > 0,
    "each parallel loop is covered": uncovered.length === 0,
    "each dump is the same": differing.length === 0,
    "no added pragma has a race": checks.every(({ status }) => status !== "race"),
  });
}

export const suite: Suite = {
  name: "The OpenMP patch for PolyBench",
  async run({ corpus, polybench }) {
    if (polybench === undefined) return { kind: "skipped", reason: "needs --polybench" };
    if (!isInstalled("gcc") || !isInstalled("patch"))
      return { kind: "skipped", reason: "needs gcc and patch" };
    const copy = realpathSync(mkdtempSync(join(tmpdir(), "polybench-")));
    try {
      cpSync(polybench, copy, { recursive: true, filter: (path) => basename(path) !== ".git" });
      return check(copy, corpus);
    } finally {
      rmSync(copy, { recursive: true });
    }
  },
};
