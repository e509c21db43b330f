import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { countOf, textOf, useSite } from "./fixture";
import { openExample, replaceSource, verdictsOf } from "./site";

const visit = useSite();

const PRODUCT = `void matmul(int n, double C[restrict n][n], const double A[n][n], const double B[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += A[i][k] * B[k][j];
      C[i][j] = sum;
    }
}`;

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const slider = (page) => page.getByRole("slider", { name: "n" });
const endsOfWitness = (page) =>
  expect.poll(() =>
    page.locator(".dot.end").evaluateAll((dots) => dots.map(({ dataset }) => dataset.iteration)),
  );

test("a pasted matrix product takes nothing from the example of the same name, and is reordered truly", async () => {
  const { page } = await visit({ clang: true });
  await openExample(page, "Tiling a matrix product");
  await slider(page).fill("3");
  await replaceSource(page, PRODUCT);
  await textOf(page, ".plot .axis").toBe("j →\ni ↓");
  await textOf(page, ".slider output").toBe("6");
  await countOf(page, ".lesson, .applied").toBe(0);
  await textOf(page, ".cells h3").toMatch(/^6 iterations and the statements around the inner loop/);

  for (const move of ["Interchange", "Skew"]) {
    await press(page, move);
    await countOf(page, "[data-legality=legal]").toBe(1);
    await countOf(page, ".plot .arrow").toBe(36);
    await countOf(page, ".plot .reversed").toBe(0);
    await press(page, "Undo");
    await countOf(page, ".ruling").toBe(0);
  }

  await page.locator("[data-loop='matmul#2']").click();
  await textOf(page, ".plot .axis").toBe("k →\nj ↓");
  await slider(page).fill("2");
  await press(page, "Interchange");
  await textOf(page, ".applied code").toBe("distribute(j), then interchange(j.2, k)");
  await textOf(page, ".ruling").toContain("a private copy of sum");
  // Row by row: two steps of the sum, then the store.
  await textOf(page, ".dot text").toBe("1\n3\n5\n2\n4\n6");
});

test("small edits keep the settings and, if it suggests them, the lesson; a bare loop gets a hint", async () => {
  const { page } = await visit({ clang: true });
  const retype = async (before, removed, text) => {
    await page.getByLabel("Source code").focus();
    await page.keyboard.press("ControlOrMeta+End");
    for (let count = 0; count < before; count++) await page.keyboard.press("ArrowLeft");
    for (let count = 0; count < removed; count++) await page.keyboard.press("Backspace");
    await page.keyboard.insertText(text);
  };
  await openExample(page, "A dependence distance");
  await slider(page).fill("9");
  await retype("] + b[i];\n}\n".length, 3, "+ 2");
  await textOf(page, ".verdict .story").toMatch(/^anti dependence on a \(2\)/);
  await textOf(page, ".working").toMatch(/distance #i′ - #i = 2\..*iterations of \(i\) is \(2\)/);
  await textOf(page, ".slider output").toBe("9");
  await textOf(page, ".lesson").toContain("A dependence distance");

  await retype("] + b[i];\n}\n".length, 1, "3");
  await textOf(page, ".verdict .story").toMatch(/^anti dependence on a \(3\)/);
  await countOf(page, ".lesson").toBe(0);
  await textOf(page, ".slider output").toBe("9");

  // The first loop is now another function's.
  await page.keyboard.press("ControlOrMeta+Home");
  await page.keyboard.insertText(
    "void down(int n, int *a) { for (int i = n - 1; i > 0; i--) a[i] = a[i + 1]; }\n",
  );
  await textOf(page, ".verdict .story").toContain("written at (i = 2), then read at (i = 1)");
  await textOf(page, ".slider output").toBe("6");
  await endsOfWitness(page).toEqual(["i = 2", "i = 1"]);

  await replaceSource(page, "void far(int n, int *a) { for (int i = 0; i < n; i++) a[i + 40] = a[i]; }");
  await textOf(page, ".slider output").toBe("41");
  await slider(page).fill("20");
  await textOf(page, ".slider output").toBe("20");
  expect(await slider(page).getAttribute("max")).toBe("41");

  for (const loop of ["for (int i = 0; i < n; i++)\n  a[i] = 0;", "int n;\nwhile (n) n--;"]) {
    await replaceSource(page, loop);
    await textOf(page, "[role=alert]").toMatch(
      new RegExp(`line ${loop.startsWith("for") ? 1 : 2}.*Wrap it in one`),
    );
  }
  await replaceSource(page, "int x;");
  await expect.poll(() => verdictsOf(page)).toEqual([]);
});

test("Grant writes the comment that grants a fact", async () => {
  const { page } = await visit({ clang: true });
  await openExample(page, "When data decides");
  await textOf(page, ".verdict li").toMatch(/^the fact unique\(index\)/);
  await press(page, "Grant");
  await textOf(page, ".verdict li").toMatch(/^the granted fact unique\(index\)/);
  await textOf(page, ".cm-content").toContain("  // loopscope: assume unique(index)");
  await countOf(page, ".lesson").toBe(1);

  await replaceSource(
    page,
    "void f(int n, int *restrict a, int *p) { a[0] = 1; for (int i = 0; i < n; i++) a[p[i]] = i; }",
  );
  await press(page, "Grant");
  await textOf(page, ".verdict li").toMatch(/^the granted fact unique\(p\)/);
});

test("Optimize shows the rewritten source beside the original, and its order in the picture", async () => {
  const { page } = await visit({ clang: true });
  await openExample(page, "A faster order");
  await textOf(page, ".optimize .cm-content").toContain("void column_sums");
  await textOf(page, ".ruling").toContain("order of the optimised loops");
  await countOf(page, ".dot.numbered").toBe(42);
  await countOf(page, ".plot .reversed").toBe(0);
  const [original, rewritten] = await Promise.all(
    [".source", ".optimize"].map((card) => page.locator(card).boundingBox()),
  );
  expect(rewritten.y).toBe(original.y);

  await replaceSource(page, PRODUCT);
  await textOf(page, ".changes").toMatch(/^Line 2: .*accumulate in registers/);
  await page.getByLabel("What to change").selectOption("only add threads");
  await textOf(page, ".changes").toBe("Line 2: threads share its iterations.");
  await countOf(page, ".dot.numbered").toBe(0);
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download the patch")]);
  expect(await readFile(await download.path(), "utf8")).toMatch(/^\+ *#pragma omp parallel for/m);
  await press(page, "Optimize");
  await countOf(page, ".optimize").toBe(0);
});

test("a race is shown, Fix removes it, and one outside any loop is found too", async () => {
  const { page } = await visit({ clang: true });
  await openExample(page, "A missing clause");
  await textOf(page, ".races").toMatch(/✕ race.*on line 3.*writes hits/);
  await press(page, "Fix");
  await textOf(page, ".races").toMatch(/✓ safe #pragma omp parallel for reduction\(\+:hits\)/);
  await countOf(page, ".lesson").toBe(1);
  await replaceSource(page, "int x;\nvoid f(void) {\n#pragma omp parallel\n  x++;\n}");
  await textOf(page, ".races").toMatch(/✕ race.*Line 4/);
  await openExample(page, "A reduction");
  await countOf(page, ".races").toBe(0);
});
