import { readFileSync, writeFileSync } from "node:fs";
import { generateKernel, hasCompilers, tryRewriting, withoutWorkTests } from "@x/testing";
import { expect, test } from "vitest";
import { loopscope, project } from "./harness";

const kernels = Array.from({ length: 32 }, (_, seed) => generateKernel(seed));

function optimize(file) {
  const { status, stderr } = loopscope(["optimize", file, "--write", "--", "-march=native"]);
  expect([status, stderr]).toEqual([0, expect.not.stringContaining("bug")]);
  writeFileSync(file, withoutWorkTests(readFileSync(file, "utf8")));
}

test.runIf(hasCompilers()).each([
  ["c", 18, "clang"],
  ["cpp", 2, "gcc"],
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
