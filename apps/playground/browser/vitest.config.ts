import { defineConfig } from "vitest/config";

/** These tests need the built site and Chromium, so `npm test` leaves them out. */
export default defineConfig({
  cacheDir: "../node_modules/.vite",
  test: {
    fileParallelism: false,
    testTimeout: 240_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
