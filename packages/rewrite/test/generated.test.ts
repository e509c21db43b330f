import { expect, test } from "vitest";
import { generateProgram } from "./generator/program";
import { COMPILERS, outputOf, patch } from "./harness";

// For a long run: PATCH_SEEDS=100-199 npx vitest run packages/rewrite/test/generated.test.ts
const [first, last = first] = (process.env.PATCH_SEEDS ?? "0-1").split("-").map(Number);
const seeds = Array.from({ length: last - first + 1 }, (_, at) => first + at);
const CASES = 40;

test.skipIf(COMPILERS.length === 0).each(seeds)(
  "program %i prints the same once patched",
  { timeout: 600_000 },
  async (seed) => {
    const log = (message) => process.env.PATCH_SEEDS && process.stdout.write(`seed ${seed}: ${message}\n`);
    const { file, text } = generateProgram(seed, CASES);
    // Most programs are patched without regard to work, so that small sizes run on threads too.
    const { patched, hunks } = await patch(text, {
      file,
      minWork: seed % 8 < 6 ? 0 : 200,
      reorderFloats: true,
    });
    const expected = outputOf(COMPILERS[0], { [file]: text }, ["-O0"]).split("\n");
    expect(expected.at(-1), expected.slice(0, 9).join("\n")).toBe("ended with 0");
    expect(expected).toHaveLength(8 * CASES + 1);
    for (const compiler of COMPILERS) {
      const lines = outputOf(compiler, { [file]: patched }).split("\n");
      const wrong = lines.filter((line, at) => line !== expected[at]).slice(0, 9);
      if (wrong.length > 0) log(`${compiler}: ${wrong.join("\n")}`);
      expect(wrong, compiler).toEqual([]);
    }
    const cases = patched.split(/^long case/m).filter((code) => code.includes("#pragma omp"));
    expect(cases.length).toBeGreaterThan(0.3 * CASES);
    log(`${cases.length} cases, ${hunks.length} hunks`);
  },
);
