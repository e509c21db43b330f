// Bundles the command into dist/, or into the folder that is given.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { noticesFor } from "./notices.mjs";

const app = fileURLToPath(new URL("..", import.meta.url));
const outdir = resolve(process.argv[2] ?? join(app, "dist"));
const { dependencies, optionalDependencies } = JSON.parse(readFileSync(join(app, "package.json"), "utf8"));
const installed = { ...dependencies, ...optionalDependencies };
const HASH_PLACEHOLDER = "<the hash of this build>";

const { outputFiles, metafile } = await build({
  absWorkingDir: app,
  entryPoints: { loopscope: "src/loopscope.ts", worker: "../../packages/driver/src/node/worker.ts" },
  outdir,
  bundle: true,
  // Each command loads only its own chunks.
  splitting: true,
  chunkNames: "chunk-[hash]",
  format: "esm",
  platform: "node",
  target: "node20",
  conditions: ["@x/source"],
  external: Object.keys(installed),
  define: { BUILD_HASH: JSON.stringify(HASH_PLACEHOLDER) },
  // For the CommonJS packages in the bundle.
  banner: {
    js: 'import { createRequire as requireFor } from "node:module"; const require = requireFor(import.meta.url);',
  },
  metafile: true,
  write: false,
});

// The script and style sheet that an HTML report embeds.
const page = await build({
  absWorkingDir: app,
  entryPoints: { "report-page": "src/html/page/main.tsx" },
  outdir,
  bundle: true,
  minify: true,
  conditions: ["@x/source"],
  metafile: true,
  write: false,
});

const hash = outputFiles
  .reduce(
    (hash, { contents }) => hash.update(contents),
    createHash("sha256").update(JSON.stringify(installed)),
  )
  .digest("hex");
const files = new Map([
  ["package.json", '{ "type": "module" }\n'],
  [
    "THIRD-PARTY-NOTICES.txt",
    noticesFor(
      Object.keys({ ...metafile.inputs, ...page.metafile.inputs }).map((path) => resolve(app, path)),
    ),
  ],
  ...[...outputFiles, ...page.outputFiles].map(({ path, text }) => [
    basename(path),
    text.replaceAll(HASH_PLACEHOLDER, hash),
  ]),
]);

mkdirSync(outdir, { recursive: true });
// Renaming, so that a command that starts meanwhile never reads half a file.
for (const [name, content] of files) {
  const partial = join(outdir, `${name}.${process.pid}.partial`);
  writeFileSync(partial, content, { mode: name === "loopscope.js" ? 0o755 : 0o644 });
  renameSync(partial, join(outdir, name));
}
for (const name of readdirSync(outdir))
  if (name.startsWith("chunk-") && name.endsWith(".js") && !files.has(name)) rmSync(join(outdir, name));
