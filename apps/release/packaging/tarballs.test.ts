import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { bundle } from "../src/bundle";
import { entriesOf, libraries, published, requirementsOf, root, tarballOf } from "../src/workspace";
import { run, tool } from "./shell";

/** The packages that the built files with these endings import. */
function importsOf({ folder }, ...endings) {
  const names = readdirSync(join(folder, "dist"))
    .filter((name) => endings.some((ending) => name.endsWith(ending)))
    .flatMap((name) => ts.preProcessFile(readFileSync(join(folder, "dist", name), "utf8")).importedFiles)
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

  test("bundles for a browser, and to nothing when it is unused", () => {
    for (const entry of entriesOf(library).filter((name) => !name.endsWith("/node"))) {
      expect(bundle(`export * from "${entry}";`).length).toBeGreaterThan(0);
      expect(bundle(`import * as unused from "${entry}";`).length).toBe(0);
    }
  });
});

test.each([
  ["@x/base", "gcd"],
  ["@x/ir", "dominatorTree"],
  ["@x/scev", "print"],
  ["@x/merger", "printExpression"],
  ["@x/dependence", "strongSiv"],
  ["@x/tensor", "toDense"],
])("a bundler drops most of %s when only %s is imported", (name, wanted) => {
  const whole = bundle(`export * from "${name}";`).length;
  expect(bundle(`export { ${wanted} } from "${name}";`).length).toBeLessThan(whole / 2);
});
