import { readFileSync, writeFileSync } from "node:fs";
import { generateKernel, hasCompilers, tryRewriting, withoutWorkTests } from "@x/testing";
import { expect, test } from "vitest";
import { loopscope, project } from "./harness";

const kernels = Array.from({ length: 32 }, (_, seed) => generateKernel(seed));

function optimize(file) {
  const { status, stderr } = loopscope(["optimize", file, "--write", "--", "-march=native"]);
  expect(status, stderr).toBe(0);
  // A row pointer that is set outside a nest can overlap its array on every run. The new loops are then dead, and the race
  // check drops them. The sample has one such nest.
  const dropped = stderr.split("\n").filter((line) => line.includes("bug"));
  expect(dropped.length, stderr).toBeLessThanOrEqual(1);
  for (const line of dropped) expect(line).toContain("the race check finds");
  writeFileSync(file, withoutWorkTests(readFileSync(file, "utf8")));
}

test.runIf(hasCompilers()).each([
  ["c", 18, "clang"],
  ["cpp", 1, "gcc"],
])(
  "generated %s nests give the same bits when rewritten",
  async (language, least, sanitised) => {
    const own = kernels.filter((kernel) => kernel.language === language);
    const builds = ["gcc", "clang"].map((compiler) => ({ compiler, isSanitised: compiler === sanitised }));
    const { rewritten, faults } = await tryRewriting(own, optimize, builds, project({}));
    expect(faults).toEqual([]);
    expect(rewritten.length).toBeGreaterThanOrEqual(least);
  },
  300_000,
);
