import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const bundle = join(root, "apps/cli/dist/loopscope.js");

/** Runs the built command. */
export function loopscope(args, { cwd = root, input = "", env = {} } = {}) {
  const { FORCE_COLOR: _, NO_COLOR: __, ...inherited } = process.env;
  const run = spawnSync(process.execPath, [bundle, ...args], {
    cwd,
    input,
    env: { ...inherited, ...env },
    maxBuffer: 1 << 28,
  });
  return { status: run.status, stdout: String(run.stdout), stderr: String(run.stderr), bytes: run.stdout };
}

/** A folder with these files, which is removed when the current test ends. */
export function project(files) {
  const folder = mkdtempSync(join(tmpdir(), "loopscope test "));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function isInstalled(program) {
  return spawnSync(program, ["--version"]).status === 0;
}
