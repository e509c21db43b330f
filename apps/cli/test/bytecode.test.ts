import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { version } from "../package.json";
import { bundle, project } from "./harness";

const isBytecode = (name) => name.endsWith(".bytecode");

/** A copy of the built command, as a tarball holds it. */
function install(mode) {
  const folder = project({});
  cpSync(dirname(bundle), folder, { recursive: true, filter: (path) => !isBytecode(path) });
  chmodSync(folder, mode);
  const run = () => String(spawnSync(process.execPath, [join(folder, "loopscope.js"), "--version"]).stdout);
  expect(run()).toBe(`${version}\n`);
  const kept = readdirSync(folder).filter(isBytecode);
  return { run, kept: kept.map((name) => join(folder, name)) };
}

test("bytecode is kept by the first run, used by the next, and replaced if it is damaged", () => {
  const { run, kept } = install(0o755);
  expect(kept).toHaveLength(1);
  const { ino, size } = statSync(kept[0]);
  expect(run()).toBe(`${version}\n`);
  expect(statSync(kept[0]).ino).toBe(ino);

  writeFileSync(kept[0], readFileSync(kept[0]).subarray(0, 1000));
  expect(run()).toBe(`${version}\n`);
  expect(statSync(kept[0]).size).toBeGreaterThan(size / 2);
});

test.each([0o775, 0o777])("no bytecode is kept where others may write (mode %i)", (mode) => {
  expect(install(mode).kept).toEqual([]);
});

test("the licences of bundled packages come with the command", () => {
  const notices = readFileSync(join(dirname(bundle), "THIRD-PARTY-NOTICES.txt"), "utf8");
  expect(notices).toMatch(/^commander [\d.]+ \(MIT\)\n\n[\s\S]{0,200}Copyright/m);
  expect(notices).toMatch(/^diff [\d.]+ \(BSD-3-Clause\)$/m);
});
