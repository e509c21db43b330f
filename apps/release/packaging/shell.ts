import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { root } from "../src/workspace";

/** Runs a program, and returns its standard output. Fails with all that it printed. */
export async function run(cwd, program, args, env = {}) {
  try {
    const options = {
      cwd,
      env: { ...process.env, FORCE_COLOR: "0", NODE_PATH: "", ...env },
      maxBuffer: 1 << 28,
    };
    return (await promisify(execFile)(program, args, options)).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** A program of one of this package's dependencies. */
export const tool = (name) => join(root, "apps/release/node_modules/.bin", name);

export const npmInstall = (cwd, ...args) =>
  run(cwd, "npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", "--loglevel=error", ...args]);

/** A folder outside the checkout with just these files, which is removed when the current test ends. */
export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), "loopscope-install-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}
