import { generateKernel, hasCompilers, tryRewriting } from "@x/testing";
import { expect, test } from "vitest";
import { loopscope, project } from "./harness";

const kernels = Array.from({ length: 32 }, (_, seed) => generateKernel(seed, 30_000));

function optimize(file) {
  const { status, stderr } = loopscope([
    "optimize",
    file,
    "--write",
    "--min-work",
    "0",
    "--",
    "-march=native",
  ]);
  expect(status, stderr).toBe(0);
  expect(stderr).not.toContain("bug");
}

test.runIf(hasCompilers()).each([
  ["c", 18, 15, "clang"],
  ["cpp", 1, 1, "gcc"],
])(
  "generated %s nests give the same bits when rewritten",
  async (language, least, reordered, sanitised) => {
    const own = kernels.filter((kernel) => kernel.language === language);
    const builds = ["gcc", "clang"].map((compiler) => ({ compiler, isSanitised: compiler === sanitised }));
    const { rewritten, reached, faults } = await tryRewriting(own, optimize, builds, project({}));
    expect(faults).toEqual([]);
    expect(rewritten.length).toBeGreaterThanOrEqual(least);
    // The others only get threads.
    expect(reached.length).toBeGreaterThanOrEqual(reordered);
  },
  300_000,
);
