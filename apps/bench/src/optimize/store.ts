// Runs the tools that make files, and keeps what they make under a hash of all that went in.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const store = fileURLToPath(new URL("../../node_modules/.cache/optimize", import.meta.url));

/** A tool or a kernel that didn't end well. */
export class Failure extends Error {}

export function hashOf(parts: readonly (string | Uint8Array)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(part).update("\0");
  return hash.digest("hex").slice(0, 20);
}

export function execute(
  command: readonly string[],
  env: NodeJS.ProcessEnv = {},
): { stdout: string; stderr: string } {
  const { status, signal, error, stdout, stderr } = spawnSync(command[0]!, command.slice(1), {
    encoding: "utf8",
    env: { ...process.env, ...env },
    timeout: 300_000,
  });
  if (status !== 0)
    throw new Failure(
      `${command.join(" ")}: ${error?.message ?? signal ?? `status ${status}`}\n${stderr ?? ""}`,
    );
  return { stdout, stderr };
}

/** The path of a file or folder that depends only on `inputs`. It is made if it isn't there yet. */
export function stored(
  name: string,
  inputs: readonly (string | Uint8Array)[],
  make: (path: string) => void,
): string {
  const path = join(store, `${name}-${hashOf(inputs)}`);
  if (existsSync(path)) return path;
  mkdirSync(store, { recursive: true });
  const unfinished = `${path}.${process.pid}`;
  try {
    make(unfinished);
    renameSync(unfinished, path);
  } finally {
    rmSync(unfinished, { recursive: true, force: true });
  }
  return path;
}
