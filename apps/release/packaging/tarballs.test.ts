import { readFileSync } from "node:fs";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { builtFiles, libraries, published, requirementsOf, root, tarballOf } from "../src/workspace";
import { run, tool } from "./shell";

/** The packages that the built files with these endings import. */
function importsOf(library, ...endings) {
  const names = endings
    .flatMap((ending) => builtFiles(library, ending))
    // A native module is loaded with `require`, so that it can wait until it is needed.
    .map((path) => readFileSync(path, "utf8").replaceAll("createRequire(import.meta.url)(", "import("))
    .flatMap((text) => ts.preProcessFile(text).importedFiles)
    .filter(({ fileName }) => !/^(\.|node:)/.test(fileName))
    .map(({ fileName }) => fileName.match(/^(@[^/]+\/)?[^/]+/)[0]);
  return [...new Set(names)].sort();
}

describe.each(published)("$name", (each) => {
  test("passes publint", async () => {
    expect(await run(root, tool("publint"), ["run", "--strict", tarballOf(each)])).not.toMatch(
      /Errors|Warnings/,
    );
  });

  test("ships its README, changelog and licence", async () => {
    const files = (await run(root, "tar", ["-tzf", tarballOf(each)])).split("\n");
    for (const name of ["README.md", "CHANGELOG.md", "LICENSE"]) expect(files).toContain(`package/${name}`);
  });
});

describe.each(libraries)("$name", (library) => {
  test("has types that resolve", async () => {
    const report = await run(root, tool("attw"), [
      tarballOf(library),
      "--profile",
      "esm-only",
      "--no-definitely-typed",
    ]);
    expect(report).toContain("(ESM)");
  });

  test("depends on exactly what it imports", () => {
    expect(requirementsOf(library).sort()).toEqual(importsOf(library, ".js", ".d.ts"));
  });

  test("takes @x/scev as a peer exactly if its types expose it", () => {
    const isExposed = importsOf(library, ".d.ts").includes("@x/scev");
    expect("@x/scev" in (library.peerDependencies ?? {})).toBe(isExposed);
  });
});
