import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { generateKernel, hasCompilers, tryRewriting } from "@x/testing";
import { expect, onTestFinished, test } from "vitest";

const kernels = Array.from({ length: 24 }, (_, seed) => generateKernel(seed)).filter(
  ({ language }) => language === "c",
);

function trialOf(edit) {
  const folder = mkdtempSync(join(tmpdir(), "loopscope-rewrites-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const rewrite = (file) => writeFileSync(file, edit(readFileSync(file, "utf8")));
  return tryRewriting(kernels, rewrite, [{ compiler: "gcc", isSanitised: true }], folder);
}

test.runIf(hasCompilers())("generated kernels are clean under the sanitisers", async () => {
  const { rewritten, faults } = await trialOf((text) => text.replaceAll("return ", "return  "));
  expect(faults).toEqual([]);
  expect(rewritten.length).toBe(kernels.length);
});

test.runIf(hasCompilers())("a loop that skips an iteration, or makes one too many, is noticed", async () => {
  const { rewritten, faults } = await trialOf((text) =>
    text.replaceAll("i = 0; i <", "i = 1; i <").replaceAll("j < m;", "j <= m;"),
  );
  expect(rewritten.length).toBeGreaterThan(8);
  // Nest 6 stores nothing, and the first row of nest 19's triangle is empty.
  expect(faults.map(({ seed }) => seed)).toEqual(rewritten.filter((seed) => seed !== 6 && seed !== 19));
  expect(faults.some(({ message }) => message.includes("the results differ"))).toBe(true);
});

// Only a kernel's first fault is reported, so this edit must change no result.
test.runIf(hasCompilers())("a read outside an array is noticed", async () => {
  const { rewritten, faults } = await trialOf((text) =>
    text.replace(/^double nest\d+\(.*\*A\b.*\{$/gm, "$&\n{ volatile double before = A[-1]; }"),
  );
  expect(rewritten.length).toBeGreaterThan(3);
  expect(faults.map(({ seed }) => seed)).toEqual(rewritten);
  for (const { message } of faults) expect(message).toContain("AddressSanitizer");
});
