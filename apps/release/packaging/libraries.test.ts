import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codeBlocks, exampleOf } from "../src/examples";
import { entriesOf, libraries, packageNamed, tarballOf, withRequirements } from "../src/workspace";
import { folderWith, npmInstall, run, tool } from "./shell";

const FRONT_ENDS = ["llvm", "clang"];
const SOLVER = ["presburger", "domain"];

test.each([
  ["@x/scev", [...FRONT_ENDS, ...SOLVER]],
  ["@x/merger", [...FRONT_ENDS, ...SOLVER]],
  ["@x/delinearize", FRONT_ENDS],
  ["@x/dependence", FRONT_ENDS],
  ["@x/polyhedral-validate", FRONT_ENDS],
])("%s installs from tarballs, runs from JavaScript and checks from TypeScript", async (name, ruledOut) => {
  const library = packageNamed(name);
  const example = exampleOf(codeBlocks(readFileSync(join(library.folder, "README.md"), "utf8"), "ts")[0]);
  const entries = entriesOf(library)
    .map((entry, index) => `export * as entry${index} from "${entry}";\n`)
    .join("");
  const compilerOptions = { strict: true, noEmit: true, module: "nodenext", target: "es2023", types: [] };
  const folder = folderWith({
    "package.json": JSON.stringify({ type: "module" }),
    "tsconfig.json": JSON.stringify({ compilerOptions, files: ["example.ts"] }),
    "example.js": example.javascript + entries,
    "example.ts": example.typescript + entries,
  });
  await npmInstall(folder, ...withRequirements(library).map(tarballOf));

  const installed = readdirSync(join(folder, "node_modules/@x"));
  expect(installed.filter((each) => ruledOut.includes(each))).toEqual([]);
  expect(await run(folder, process.execPath, ["example.js"])).toBe(example.output);
  expect(await run(folder, tool("tsc"), [])).toBe("");
});

test("each library's first example runs and checks when installed, and CommonJS can load every entry", async () => {
  const examples = libraries.map(({ name, folder }) => ({
    stem: name.slice("@x/".length),
    ...exampleOf(codeBlocks(readFileSync(join(folder, "README.md"), "utf8"), "ts")[0]),
  }));
  const imports = libraries
    .flatMap(entriesOf)
    .map((entry, at) => `export * as entry${at} from "${entry}";\n`);
  const versions = libraries.map(({ name }) => `require("${name}/package.json").version`);
  const compilerOptions = { strict: true, module: "nodenext", target: "es2023", types: [], outDir: "out" };
  const folder = folderWith({
    "package.json": JSON.stringify({ type: "commonjs" }),
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    "entries.ts": imports.join(""),
    "versions.js": `console.log(${versions.join()});`,
    ...Object.fromEntries(examples.map(({ stem, typescript }) => [`${stem}.mts`, typescript])),
  });
  await npmInstall(folder, ...libraries.map(tarballOf));

  const node = (file) => run(folder, process.execPath, [file]);
  expect(await run(folder, tool("tsc"), [])).toBe("");
  for (const { stem, output } of examples) expect(await node(`out/${stem}.mjs`), stem).toBe(output);
  expect(readFileSync(join(folder, "out/entries.js"), "utf8")).toContain('require("@x/scev")');
  if (process.features.require_module) expect(await node("out/entries.js")).toBe("");
  expect(await node("versions.js")).toBe(`${libraries.map(({ version }) => version).join(" ")}\n`);
});

test("@x/driver installs from tarballs, and starts its workers", async () => {
  const folder = folderWith({
    "a.c": "void clear(int n, int *a) { for (int i = 0; i < n; i++) a[i] = 0; }",
    "b.c": "void scan(int n, int *a) { for (int i = 1; i < n; i++) a[i] += a[i - 1]; }",
    "package.json": JSON.stringify({ type: "module" }),
    "example.js": `import { analyze, Driver } from "@x/driver/node";
      const driver = new Driver({ jobs: 2 });
      const { functions, errors } = await analyze(await driver.open(["a.c", "b.c"]));
      await driver.close();
      console.log(...errors, ...functions.map(({ loops }) => loops[0].verdict));`,
  });
  await npmInstall(folder, ...withRequirements(packageNamed("@x/driver")).map(tarballOf));
  expect(await run(folder, process.execPath, ["example.js"])).toBe("parallel carried\n");
});
