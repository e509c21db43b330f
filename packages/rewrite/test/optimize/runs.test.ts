// Rewritten programs must print what the originals do, and take the new loops exactly where they may.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { COMPILERS, outputOf } from "../harness";
import { optimize } from "./harness";

const folder = fileURLToPath(new URL(".", import.meta.url));
const FLAGS = ["-I", folder, "-ffp-contract=off"];
const SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

const withoutPaths = (output) => output.replace(/ (fast|slow)$/gm, "");
const slowCalls = (output) => [...output.matchAll(/^(\S+) \w+ slow$/gm)].map(([, name]) => name);

test.skipIf(COMPILERS.length === 0).each([
  ["kernels.c", false, 18],
  // Without threads, nothing is gained on one triangular nest, on conditional stores or on integer divisions.
  ["kernels.c", true, 15],
  ["idioms.c", false, 20],
  ["classes.cpp", false, 10],
])("%s, serial: %s", async (file, serial, count) => {
  const text = readFileSync(folder + file, "utf8");
  const { nests, countingFallbacks, patched } = await optimize(text, { file, serial, flags: ["-I", folder] });
  expect(nests.filter(({ change }) => change !== undefined)).toHaveLength(count);
  expect(patched.includes("omp parallel")).toBe(!serial);
  const expected = withoutPaths(outputOf(COMPILERS[0], { [file]: text }, FLAGS));
  expect(expected).toMatch(/ended with 0$/);
  const leakless = `${countingFallbacks}\n#ifdef __cplusplus\nextern "C"\n#endif\nconst char *__asan_default_options(void) { return "detect_leaks=0"; }\n`;
  for (const compiler of COMPILERS) {
    const output = outputOf(compiler, { [file]: leakless }, [
      ...FLAGS,
      ...(compiler === "gcc" ? SANITIZERS : ["-O2"]),
    ]);
    expect(withoutPaths(output)).toBe(expected);
    const names = [...expected.matchAll(/^(\S+) \w+$/gm)].map(([, name]) => name);
    expect(slowCalls(output)).toEqual(
      names.filter((name) => /-(overlapping|meeting|ragged|shared)$/.test(name)),
    );
  }
});
