import { readdirSync, readFileSync } from "node:fs";
import { posix, relative } from "node:path";
import { defineConfig } from "tsup";

type Exports = Record<string, { "@x/source": string }>;

const manifest = JSON.parse(readFileSync("package.json", "utf8")) as { exports: Exports };
const { "./package.json": _, ...exports } = manifest.exports;
const { dirname, join, normalize } = posix;
const portable = (path: string) => path.replaceAll("\\", "/");

/** Each source file, and the name in `dist/` of what is built from it. */
const entryPoints = Object.entries(exports).map(([path, files]): [string, string] => [
  normalize(files["@x/source"]),
  path === "." ? "index" : normalize(path),
]);
const modules = new Map([
  ...readdirSync("src", { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".ts"))
    .map(portable)
    .map((name): [string, string] => [join("src", name), name.slice(0, -".ts".length)]),
  ...entryPoints,
]);

function builtImport(specifier: string, importer: string): string {
  const from = portable(relative(".", importer));
  const stem = join(dirname(from), specifier);
  const target = modules.get(`${stem}.ts`) ?? modules.get(join(stem, "index.ts"));
  if (target === undefined) throw new Error(`${from} imports ${specifier}, which is no module in src/`);
  return `./${posix.relative(dirname(modules.get(from)!), target)}.js`.replace(/^\.\/\.\./, "..");
}

const byName = (files: Iterable<[string, string]>) =>
  Object.fromEntries([...files].map(([source, name]) => [name, source]));

/**
 * Builds the library in the working directory, with a file for each module. `sideEffects: false` lets a bundler drop
 * only whole files: within one it must keep every top-level call, and all that the call uses.
 */
export default defineConfig({
  entry: byName(modules),
  dts: { entry: byName(entryPoints) },
  format: "esm",
  target: "es2023",
  splitting: false,
  removeNodeProtocol: false,
  clean: true,
  esbuildPlugins: [
    {
      name: "separate-modules",
      setup: (build) =>
        build.onResolve({ filter: /^\./ }, ({ kind, path, importer }) =>
          kind === "entry-point" ? undefined : { path: builtImport(path, importer), external: true },
        ),
    },
  ],
});
