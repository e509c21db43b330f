import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** LLVM's optimiser, in the version whose printers ours follow. */
export const OPT = "opt-22";

export interface PeerRun {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a peer program without a shell. A missing program is a run that is not `ok`. */
export function runPeer(program: string, args: readonly string[], input?: string): PeerRun {
  const run = spawnSync(program, args, { input, encoding: "utf8", maxBuffer: 1 << 30 });
  return { ok: run.status === 0, stdout: run.stdout ?? "", stderr: run.stderr ?? "" };
}

export function isInstalled(program: string): boolean {
  return runPeer(program, ["--version"]).ok;
}

/** Builds a C program with these arguments, and runs it on an input. `source` is the compiler's standard input. */
export function runProgram(args: readonly string[], input: string, source?: string): PeerRun {
  const folder = mkdtempSync(join(tmpdir(), "loopscope-peer-"));
  try {
    const program = join(folder, "program");
    const build = runPeer("cc", [...args, "-o", program], source);
    return build.ok ? runPeer(program, [], input) : build;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Builds a C program against isl, and runs it on an input. Undefined without a C compiler and isl's headers. */
export function runWithIsl(driver: URL, input: string): PeerRun | undefined {
  const source = fileURLToPath(driver);
  return runPeer("cc", ["-E", source]).ok ? runProgram(["-O1", source, "-lisl"], input) : undefined;
}

/** Paths of the files with this ending anywhere below a folder, sorted. */
export function filesBelow(folder: string, ending: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(ending))
    .sort()
    .map((name) => join(folder, name));
}
