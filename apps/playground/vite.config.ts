import { readFile } from "node:fs/promises";
import { createWasmCompiler } from "@x/clang";
import { defaultClientConditions, defineConfig, type Plugin } from "vite";
import { manual } from "./manual.ts";
import { thirdPartyNotices } from "./notices.ts";

/** `import code from "./a.c?compiled"` gives what the page's own clang would, so that examples need not wait for it. */
function compiledExamples(): Plugin {
  const compiler = createWasmCompiler();
  return {
    name: "compiled-examples",
    async load(id) {
      if (!id.endsWith(".c?compiled")) return undefined;
      const text = await readFile(id.replace("?compiled", ""), "utf8");
      const { ir, lines } = await compiler.compile({ file: "main.c", text });
      return `export default ${JSON.stringify({ ir, lines })};`;
    },
  };
}

const checks = { bundlerTimings: false };
const notices = thirdPartyNotices();

export default defineConfig({
  base: "./",
  plugins: [compiledExamples(), manual(), notices.inPage],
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
