import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { split } from "shlex";
import { expect, test } from "vitest";
import { codeBlocks, exampleOf } from "../src/examples";
import { packages, root } from "../src/workspace";

const read = (...path) => readFileSync(join(...path), "utf8");
const manual = [".", "docs"].flatMap((folder) =>
  readdirSync(join(root, folder)).flatMap((name) => (name.endsWith(".md") ? join(folder, name) : [])),
);
const blocksOfManual = (language) =>
  manual.flatMap((page) => codeBlocks(read(root, page), language).map((code) => [page, code]));

function expectToPrintItsComments(code) {
  const { javascript, output } = exampleOf(code);
  const flags = ["--conditions=@x/source", "--import=tsx", "--input-type=module"];
  const run = spawnSync(process.execPath, flags, {
    cwd: join(root, "apps/release"),
    env: { ...process.env, FORCE_COLOR: "0" },
    input: javascript,
    encoding: "utf8",
  });
  expect(run.status, run.stderr).toBe(0);
  expect(output).not.toBe("");
  expect(run.stdout).toBe(output);
}

test.each(packages.filter(({ exports }) => exports).map(({ folder }) => [basename(folder), folder]))(
  "the README of %s opens with a true example",
  (_name, folder) => expectToPrintItsComments(codeBlocks(read(folder, "README.md"), "ts")[0]),
);

test.each(blocksOfManual("ts").filter(([, code]) => code.includes("// →")))(
  "an example in %s prints what it says",
  (_page, code) => expectToPrintItsComments(code),
);

const commands = blocksOfManual("sh")
  .flatMap(([, code]) => code.replaceAll("\\\n", " ").split("\n"))
  .flatMap((line) => line.match(/^(?:loopscope|npm start -s --) (.*\bexamples\/[^|>#]*)/)?.[1].trim() ?? [])
  .filter((command) => !command.includes("--output "));

function loopscope(command) {
  const { FORCE_COLOR: _, ...env } = process.env;
  return spawnSync(process.execPath, ["apps/cli/dist/loopscope.js", ...split(command)], {
    cwd: root,
    env: { ...env, NO_COLOR: "1" },
    encoding: "utf8",
  });
}

test.each([...new Set(commands)])("the manual's `loopscope %s` is accepted, and answers", (command) => {
  const { status, stdout, stderr } = loopscope(command);
  expect([0, 1], stderr).toContain(status);
  expect(stdout).not.toBe("");
});

const transcripts = blocksOfManual("console").flatMap(([, code]) =>
  [...code.matchAll(/^\$ (?:loopscope|npm start -s --) (.*)\n((?:(?!\$ ).*\n)*)/gm)].map((match) =>
    match.slice(1),
  ),
);

test.each(transcripts)("the manual's `loopscope %s` prints what it shows", (command, output) => {
  expect(loopscope(command).stdout.trimEnd()).toBe(output.trimEnd());
});
