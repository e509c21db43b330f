import { fileURLToPath } from "node:url";
import type { AdvisedFunction } from "@x/rewrite";
import { type PeerRun, runPeer } from "./peers";

const START = fileURLToPath(new URL("../../cli/start.mjs", import.meta.url));

/** Runs `loopscope analyze` as a user would, building it first if need be. */
export function analyze(args: readonly string[]): PeerRun {
  return runPeer(process.execPath, [START, "analyze", "--no-cache", ...args]);
}

/** Runs `loopscope optimize` likewise. */
export function optimize(args: readonly string[]): PeerRun {
  return runPeer(process.execPath, [START, "optimize", "--no-cache", ...args]);
}

/** The JSON report on some files. Throws if one of them could not be analysed. */
export function reportOn(files: readonly string[], flags: readonly string[]): AdvisedFunction[] {
  const { stdout, stderr } = analyze([...files, "--output-format", "json", "--", ...flags]);
  const report = JSON.parse(stdout || "{}") as { functions?: AdvisedFunction[]; errors?: unknown[] };
  if (report.functions === undefined || report.errors?.length) throw new Error(`analyze failed:\n${stderr}`);
  return report.functions;
}
