import { defineConfig } from "tsup";

/** Everything but clang is bundled, from the packages' sources. Each command loads only its own chunks. */
export default defineConfig({
  entry: { loopscope: "src/loopscope.ts", "analysis-worker": "src/analyze/worker.ts" },
  format: "esm",
  target: "node20",
  splitting: true,
  clean: true,
  // Parsing is a third of a small run.
  minify: true,
  sourcemap: true,
  removeNodeProtocol: false,
  // commander is CommonJS, and requires Node's modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  esbuildOptions(options) {
    options.conditions = ["@x/source"];
  },
});
