import { defineConfig } from "vitest/config";

/** These tests install from the registry, so they are slow and stay out of `npm test`. */
export default defineConfig({
  test: {
    dir: import.meta.dirname,
    globalSetup: `${import.meta.dirname}/../../../vitest.cache.ts`,
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
});
