import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

/** Tests import packages by name and get their sources, so they need no build. */
const conditions = ["@x/source", "node", "import", "default"];

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    include: ["{packages,apps}/*/test/**/*.test.ts", "examples/test/**/*.test.ts"],
    globalSetup: fileURLToPath(new URL("vitest.cache.ts", import.meta.url)),
    isolate: false,
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
