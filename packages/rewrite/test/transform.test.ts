import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError } from "@x/base";
import { frontEndOf } from "@x/clang";
import { findCompiler } from "@x/clang/node";
import { readModule } from "@x/llvm";
import { LoopIndex } from "@x/loop-analysis/internal";
import { checkTransformations } from "@x/loop-report";
import { patchedContent, transformNest } from "@x/rewrite";
import { readTranslationUnit, SourceFile } from "@x/source";
import { generateKernel, hasCompilers, Random, tryRewriting } from "@x/testing";
import { expect, onTestFinished, test } from "vitest";

const FIRST_SEED = Number(process.env.TRANSFORM_SEED ?? 0);
const SEEDS = Number(process.env.TRANSFORM_SEEDS ?? 24);

async function load(text) {
  const compiler = findCompiler();
  const input = { file: "test.c", text, flags: [] };
  const compiled = await compiler.compile(input);
  const module = readModule(compiled.ir);
  const unit = await readTranslationUnit(frontEndOf(compiler, input, compiled), { read: () => text });
  const transform = (steps, only?) =>
    transformNest(module, checkTransformations(module, steps, { only }), unit, { only });
  return { module, transform };
}

const { transform } =
  await load(`void f(int n, double a[restrict][64], double b[restrict][64], double *restrict x) {
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 64; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += b[k][j] * x[k];
      a[i][j] = sum;
    }
  for (int i = 0; i < n; i++)
    x[i] = 1;
  for (int i = 0; i < n; i++)
    x[i + 8] += x[i];
  a[0][0] = 0;
  for (int i = 0; i < n; i++)
    b[i][0] = 1;
}`);

test.each([
  ["interchange(2,3)", "for (int j = 0; j < 64; j++) for (int i = 0; i < 64; i++) { double sum;"],
  ["reverse(9)", "for (int i = n - 1; i >= 0; i--) x[i] = 1;"],
  ["unroll-and-jam(3,4)", "for (int j = j0; j < j0 + 4; j++) sum[j - j0] += b[k][j] * x[k];"],
  ["parallel(2)", "#pragma omp parallel for"],
  ["vectorize(9,4)", "#pragma omp simd simdlen(4) for (int i = 0; i < n; i++)"],
  ["vectorize(11)", "i0 += 8) #pragma omp simd for (int i = i0;"],
  ["shift(11,8); fuse(9,11)", "const int i = i1 - 8; x[i + 8] += x[i];"],
  [
    "schedule({ S4[i,j] -> [j,i]; S6[i,j,k] -> [j,i,1,k]; S7[i,j] -> [j,i,2] })",
    "i++) { double sum; sum = 0; for (int k1 = 0;",
  ],
])("%s is written out", (steps, expected) => {
  const { change, message } = transform(steps.split(/(?<=\)); /));
  expect(change?.hunk.edit.text.replace(/\s+/g, " ") ?? message).toContain(expected);
});

test.each([
  ["reverse(11)", "the order is illegal"],
  ["parallel(5)", "it needs a reduction on sum"],
  ["distribute(3)", "sum would need an element for each iteration"],
  ["fuse(11,14)", "something stands between the loops"],
  ["schedule({ S10[i] -> [i] : i < 3; S10[i] -> [-i] : i >= 3 })", "a schedule with cases"],
])("%s is refused", (step, reason) => {
  const { change, message } = transform([step]);
  expect([change, message]).toEqual([undefined, expect.stringContaining(reason)]);
});

/** One to three steps on a function's loops. Many don't fit, or are illegal. */
function randomSteps(random, loops) {
  return Array.from({ length: random.pick([1, 1, 2, 3]) }, () => {
    const { id, parent } = random.pick(loops);
    const sibling = loops.findLast((other) => other.parent === parent && other.id !== id)?.id ?? id;
    const inner = loops.find((other) => other.parent === id)?.id ?? parent ?? id;
    return random.pick([
      `interchange(${id},${inner})`,
      `tile(${id},${inner},${random.pick(["4", "3x5"])})`,
      `skew(${id},${inner},${random.pick([1, 2])})`,
      `fuse(${id},${sibling})`,
      `fuse(${id},${sibling})`,
      `distribute(${id})`,
      `unroll-and-jam(${id},3)`,
      ...[`reverse(${id})`, `shift(${id},2)`, `parallel(${id})`, `vectorize(${id},4)`].filter(() =>
        random.chance(0.5),
      ),
    ]);
  });
}

test.runIf(hasCompilers())(
  "random transformations keep the results of generated nests",
  { timeout: 3_600_000 },
  async () => {
    const kernels = Array.from({ length: SEEDS }, (_, k) => generateKernel(FIRST_SEED + k)).filter(
      ({ language }) => language === "c",
    );
    const folder = mkdtempSync(join(tmpdir(), "loopscope-transform-"));
    const rewrite = async (file) => {
      const text = readFileSync(file, "utf8");
      const { module, transform } = await load(text);
      const hunks = kernels.flatMap(({ seed }) => {
        const random = new Random(seed);
        const only = ({ name }) => name === `nest${seed}`;
        const loops = new LoopIndex(module, { only }).all.map(({ heading }) => heading);
        for (let tries = 0; tries < 8; tries++) {
          try {
            const { change } = transform(randomSteps(random, loops), only);
            if (change !== undefined) return [change.hunk];
          } catch (error) {
            if (!(error instanceof InputError)) throw error;
          }
        }
        return [];
      });
      writeFileSync(file, patchedContent(new SourceFile("test.c", text), hunks));
    };
    const { rewritten, faults } = await tryRewriting(
      kernels,
      rewrite,
      [{ compiler: "gcc", isSanitised: true }],
      folder,
    );
    expect(faults).toEqual([]);
    expect(rewritten.length).toBeGreaterThan(kernels.length / 2);
    onTestFinished(() => rmSync(folder, { recursive: true }));
  },
);
