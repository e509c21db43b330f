import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { commentExamples, exampleOf } from "../src/examples";
import { libraries, root } from "../src/workspace";
import { blocksIn, textOf } from "./pages";

const sources = libraries.flatMap(({ folder }) =>
  readdirSync(join(folder, "src"), { recursive: true })
    .filter((name) => name.endsWith(".ts"))
    .map((name) => relative(root, join(folder, "src", name))),
);
const inComments = sources.flatMap((file) => commentExamples(textOf(file)).map((code) => [file, code]));
const programs = [...blocksIn("ts"), ...inComments];

test("the API reference of each library has an example", () => {
  const folders = libraries.map(({ folder }) => relative(root, join(folder, "src")));
  expect(folders.filter((folder) => !inComments.some(([file]) => file.startsWith(folder)))).toEqual([]);
});

test("the README of each library has an example", () => {
  const readmes = libraries.map(({ folder }) => relative(root, join(folder, "README.md")));
  expect(readmes.filter((readme) => !programs.some(([page]) => page === readme))).toEqual([]);
});

test.each(programs)("an example in %s prints what its comments say", (_page, code) => {
  const { javascript, output } = exampleOf(code);
  const run = spawnSync(process.execPath, ["--conditions=@x/source", "--import=tsx", "--input-type=module"], {
    cwd: join(root, "apps/release"),
    env: { ...process.env, FORCE_COLOR: "0" },
    input: javascript,
    encoding: "utf8",
  });
  expect(run.status, run.stderr).toBe(0);
  expect(output, "an example shows its result in a `// →` comment").not.toBe("");
  expect(run.stdout).toBe(output);
});
