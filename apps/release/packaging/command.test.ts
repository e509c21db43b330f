import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { createProtocolConnection } from "vscode-languageserver-protocol/node";
import { packageNamed, root, tarballOf, withRequirements } from "../src/workspace";
import { folderWith, npmInstall, run } from "./shell";

const LOOPS = `#include <stddef.h>
void loops(size_t n, double *a) {
  for (size_t i = 0; i < n; i++) a[i] = 2 * a[i];
  for (size_t i = 1; i < n; i++) a[i] = a[i - 1];
}
`;

const NEST = `void product(int n, double *restrict c, const double *restrict a, const double *restrict b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
`;

const RACE = `int total;
void sum(int n, const int *a) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) total += a[i];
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

async function hintsFromServer(command, cwd, PATH) {
  const server = spawn(command, ["lsp"], {
    cwd,
    env: { ...process.env, PATH },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const connection = createProtocolConnection(server.stdout, server.stdin);
  connection.listen();
  try {
    await connection.sendRequest("initialize", { processId: null, rootUri: null, capabilities: {} });
    const textDocument = {
      uri: pathToFileURL(join(cwd, "loops.c")).href,
      languageId: "c",
      version: 1,
      text: LOOPS,
    };
    await connection.sendNotification("textDocument/didOpen", { textDocument });
    const range = { start: { line: 0, character: 0 }, end: { line: 9, character: 0 } };
    const hints = await connection.sendRequest("textDocument/inlayHint", { textDocument, range });
    return hints.map(({ label }) => label);
  } finally {
    server.kill();
  }
}

test.each([
  ["tarballs", withRequirements(cli).map(tarballOf)],
  ["the last commit, by its git URL", ["--install-links", `git+${pathToFileURL(root)}`]],
])("the command installs from %s", async (_route, sources) => {
  const folder = folderWith({
    "loops.c": LOOPS,
    "product.c": NEST,
    "race.c": RACE,
    "empty.f90": "end\n",
    "a.mtx": MATRIX,
    "x.mtx": VECTOR,
  });
  const prefix = join(folder, "prefix");
  await npmInstall(folder, "--global", "--prefix", prefix, ...sources);

  const onlyNode = join(folder, "only-node");
  mkdirSync(onlyNode);
  symlinkSync(process.execPath, join(onlyNode, "node"));

  // The machine's clang if it has one, then none.
  for (const PATH of [process.env.PATH, onlyNode]) {
    const loopscope = (...args) => run(folder, join(prefix, "bin/loopscope"), args, { PATH });
    expect(await loopscope("--version")).toBe(`${cli.version}\n`);

    // Two files on two threads need the worker's script.
    const { functions } = JSON.parse(
      await loopscope("analyze", "loops.c", "product.c", "--jobs=2", "--output-format=json"),
    );
    expect(functions[0].loops.map(({ verdict }) => verdict)).toEqual(["parallel", "carried"]);

    expect(await loopscope("analyze", "loops.c", "--output-format=html")).toMatch(
      /<style>:root.*<script>.+<\/script>/s,
    );
    expect(await loopscope("analyze", "loops.c", "--diff")).toContain("#pragma omp parallel for");
    await expect(loopscope("analyze", "race.c")).rejects.toThrow("reduction(+:total)");
    const { nests, diff } = JSON.parse(await loopscope("optimize", "product.c", "--output-format=json"));
    expect(nests.map(({ status }) => status)).toEqual(["rewritten"]);
    expect(diff).toContain("+++ b/product.c");
    expect(await hintsFromServer(join(prefix, "bin/loopscope"), folder, PATH)).toEqual([
      "parallel",
      "carried",
    ]);

    const files = ["--input", "A=a.mtx", "--input", "x=x.mtx", "--output", "y.mtx"];
    const hasCompiler = spawnSync("cc", ["--version"], { env: { PATH } }).status === 0;
    for (const backend of ["auto", "wasm", ...(hasCompiler ? ["native"] : [])]) {
      rmSync(join(folder, "y.mtx"), { force: true });
      await loopscope(
        "sparse",
        "y(i) = A(i,j) * x(j)",
        ...files,
        "--format",
        "y=dense",
        "--threads",
        "2",
        "--backend",
        backend,
      );
      const lines = readFileSync(join(folder, "y.mtx"), "utf8").trim().split("\n");
      expect(lines.slice(-SIZE).map(Number)).toEqual(PRODUCT);
    }

    // What can't work without a compiler says which one it needs.
    if (PATH === onlyNode) {
      await expect(loopscope("sparse", "y(i) = A(i,j) * x(j)", ...files, "--backend=native")).rejects.toThrow(
        /^error: .*C compiler/m,
      );
      await expect(loopscope("analyze", "empty.f90")).rejects.toThrow(/^error: .*flang/m);
    }
  }
});
