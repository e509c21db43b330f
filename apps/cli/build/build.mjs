// Builds the command into dist/, or into the folder that is given. A command that is running meanwhile isn't disturbed.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { lowering } from "./lower/options.mjs";
import { noticesFor } from "./notices.mjs";

const app = fileURLToPath(new URL("..", import.meta.url));
const outdir = resolve(process.argv[2] ?? join(app, "dist"));
const common = { absWorkingDir: app, outdir, bundle: true, platform: "node", target: "node20", write: false };

/** A program with every library but clang, as a script for src/bin/load.ts. It keeps its names, for stack traces. */
async function bundleProgram(name) {
  const { outputFiles, metafile } = await build({
    ...common,
    ...(name === "analyze" && lowering),
    entryPoints: [`src/programs/${name}.ts`],
    conditions: ["@x/source"],
    alias: { "@yowasp/clang": "./src/bin/wasm-clang.ts" },
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "importMetaUrl" },
    banner: { js: '(function (require, importMetaUrl, importModule) { "use strict"; const module = {};' },
    footer: { js: "return module.exports; })" },
    minifyWhitespace: true,
    lineLimit: 200,
    metafile: true,
  });
  const text = toAscii(outputFiles[0].text);
  const hash = createHash("sha256").update(text).digest("hex").slice(0, 16);
  const inputs = Object.keys(metafile.inputs).map((path) => resolve(app, path));
  return { name, file: `program-${name}-${hash}.js`, text, inputs };
}

function bundleLaunchers(programs) {
  return build({
    ...common,
    entryPoints: ["src/bin/analysis-worker.ts", "src/bin/loopscope.ts"],
    define: {
      PROGRAM_FILES: JSON.stringify(Object.fromEntries(programs.map(({ name, file }) => [name, file]))),
    },
  });
}

/** esbuild escapes all but the characters in regular expressions. */
function toAscii(code) {
  return code.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

const programs = await Promise.all(["all", "analyze"].map(bundleProgram));
const launchers = (await bundleLaunchers(programs)).outputFiles;
const files = new Map([
  // Node starts sooner on CommonJS.
  ["package.json", '{ "type": "commonjs" }\n'],
  ["THIRD-PARTY-NOTICES.txt", noticesFor(programs.flatMap(({ inputs }) => inputs))],
  ...programs.map(({ file, text }) => [file, text]),
  ...launchers.map(({ path, text }) => [basename(path), text]),
]);

mkdirSync(outdir, { recursive: true, mode: 0o755 });
const earlier = readdirSync(outdir).filter(
  (name) => name.startsWith("program-") && !programs.some(({ file }) => name.startsWith(file)),
);
for (const [name, content] of files) {
  const partial = join(outdir, `${name}.${process.pid}.partial`);
  writeFileSync(partial, content, { mode: name === "loopscope.js" ? 0o755 : 0o644 });
  renameSync(partial, join(outdir, name));
}
for (const name of earlier) rmSync(join(outdir, name), { force: true });
// The first run of each program leaves its bytecode.
for (const args of [["--version"], ["analyze", "--help"]])
  execFileSync(process.execPath, [join(outdir, "loopscope.js"), ...args]);
