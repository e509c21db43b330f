import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { packageNamed, root, tarballOf, withRequirements } from "../src/workspace";
import { folderWith, npmInstall, run } from "./shell";

const LOOPS = `#include <stddef.h>
void loops(size_t n, double *a) {
  for (size_t i = 0; i < n; i++) a[i] = 2 * a[i];
  for (size_t i = 1; i < n; i++) a[i] = a[i - 1];
}
`;

/** Large enough for the kernel to be split between threads. */
const SIZE = 700;
const indices = Array.from({ length: SIZE }, (_, index) => index + 1);
const element = (i, j) => 1 + ((i * j) % 5);
const MATRIX = `%%MatrixMarket matrix coordinate real general
${SIZE} ${SIZE} ${SIZE * SIZE}
${indices.flatMap((i) => indices.map((j) => `${i} ${j} ${element(i, j)}\n`)).join("")}`;
const VECTOR = `%%MatrixMarket matrix array real general\n${SIZE} 1\n${indices.join("\n")}\n`;
const PRODUCT = indices.map((i) => indices.reduce((sum, j) => sum + element(i, j) * j, 0));

const cli = packageNamed("@x/cli");

test.each([
  ["tarballs", withRequirements(cli).map(tarballOf)],
  ["the last commit, by its git URL", ["--install-links", `git+${pathToFileURL(root)}`]],
])("the command installs from %s", async (_route, sources) => {
  const folder = folderWith({ "loops.c": LOOPS, "a.mtx": MATRIX, "x.mtx": VECTOR });
  const prefix = join(folder, "prefix");
  await npmInstall(folder, "--global", "--prefix", prefix, ...sources);

  const onlyNode = join(folder, "only-node");
  mkdirSync(onlyNode);
  symlinkSync(process.execPath, join(onlyNode, "node"));

  // The machine's clang if it has one, then none.
  for (const PATH of [process.env.PATH, onlyNode]) {
    const loopscope = (...args) => run(folder, join(prefix, "bin/loopscope"), args, { PATH });
    expect(await loopscope("--version")).toBe(`${cli.version}\n`);

    const { functions } = JSON.parse(await loopscope("analyze", "loops.c", "--output-format=json"));
    expect(functions[0].loops.map(({ verdict }) => verdict)).toEqual(["parallel", "carried"]);

    const files = ["--input", "A=a.mtx", "--input", "x=x.mtx", "--output", "y.mtx"];
    await loopscope("sparse", "y(i) = A(i,j) * x(j)", ...files, "--format", "y=dense", "--threads", "2");
    const lines = readFileSync(join(folder, "y.mtx"), "utf8").trim().split("\n");
    expect(lines.slice(-SIZE).map(Number)).toEqual(PRODUCT);
  }
});
