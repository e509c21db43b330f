import { readFile } from "node:fs/promises";
import { createWasmCompiler } from "@x/clang";
import { defaultClientConditions, defineConfig, type Plugin } from "vite";
import { manual } from "./manual.ts";
import { thirdPartyNotices } from "./notices.ts";
import type { Built } from "./src/gallery.ts";
import { adviseOn, rewrite } from "./src/workers/rewriting.ts";
import { loadUnit } from "./src/workers/unit.ts";

/**
 * `import built from "./a.c?built"` gives what the page's own clang would, so that examples need not wait for it.
 * With `&optimize`, that includes the Optimize panel's first result.
 */
function builtExamples(): Plugin {
  const compiler = createWasmCompiler();
  return {
    name: "built-examples",
    async load(id) {
      const [, path, optimizes] = /^(.*\.c)\?built(&optimize)?$/.exec(id) ?? [];
      if (path === undefined) return undefined;
      const text = await readFile(path, "utf8");
      const loaded = await loadUnit(compiler, text);
      const built: Built = {
        code: { ir: loaded.compiled!.ir, isC: true },
        advice: await adviseOn(loaded),
        rewritten: optimizes ? await rewrite(loaded, { optimize: "all", reorderFloats: false }) : null,
      };
      return `export default ${JSON.stringify(built)};`;
    },
  };
}

const checks = { bundlerTimings: false };
const notices = thirdPartyNotices();

export default defineConfig({
  base: "./",
  plugins: [builtExamples(), manual(), notices.inPage],
  resolve: { conditions: ["@x/source", ...defaultClientConditions] },
  optimizeDeps: { exclude: ["@yowasp/clang"] },
  worker: {
    format: "es",
    plugins: () => [notices.inWorker()],
    rolldownOptions: { checks, external: ["node:fs/promises"] },
  },
  // The page's content security policy allows no data: URLs for code.
  build: {
    target: "es2023",
    assetsInlineLimit: 0,
    emptyOutDir: true,
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
    rolldownOptions: { checks },
  },
});
