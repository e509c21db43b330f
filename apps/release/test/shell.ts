import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { onTestFinished } from "vitest";
import { root } from "../src/workspace";

export const LOOPSCOPE = /^(loopscope|npm start -s --) /;
const { FORCE_COLOR: _, ...inherited } = process.env;
const env = {
  ...inherited,
  NO_COLOR: "1",
  OMP_WAIT_POLICY: "passive",
  NODE: process.execPath,
  CLI: join(root, "apps/cli/dist/loopscope.js"),
};

/** Runs a line of the manual, in which `loopscope` is the built command. */
export function shell(command, cwd = root) {
  return spawnSync(command.replace(LOOPSCOPE, '"$NODE" "$CLI" '), {
    shell: true,
    cwd,
    env,
    encoding: "utf8",
  });
}

export const isInstalled = (program) => shell(`command -v ${program}`).status === 0;

/** A folder with a copy of `examples/`, in which commands may write. */
export function scratchClone() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "loopscope-manual-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const filter = (path) => basename(path) !== "node_modules";
  cpSync(join(root, "examples"), join(folder, "examples"), { recursive: true, filter });
  return folder;
}
