import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { countOf, textOf, useSite } from "./fixture";
import { openExample, replaceSource, verdictsOf } from "./site";

const visit = useSite();
const shifted = (subscript) =>
  `void f(int n, float *a) {\n  for (int i = 1; i < n; i++)\n    a[i] = a[${subscript}] + 1;\n}`;

test("the first screen is analysed without clang, with under 400 KB of gzipped JavaScript", async () => {
  const { page, scriptSizes } = await visit();
  await expect.poll(() => verdictsOf(page)).toEqual(["carried", "parallel"]);
  await textOf(page, ".working").toContain("strong SIV");
  await textOf(page, ".status").toContain("Loading clang");
  const sizes = await scriptSizes();
  expect(sizes.length, "the page's script and the analysis worker's").toBeGreaterThanOrEqual(2);
  expect(sizes.reduce((a, b) => a + b)).toBeLessThan(400_000);
});

test("editing C flips a verdict, and a compile error is shown at its place", async () => {
  const { page, responses } = await visit({ clang: true });
  await replaceSource(page, shifted("i - 1"));
  await page.waitForSelector("[data-clang=ready]", { state: "attached" });
  await expect.poll(() => verdictsOf(page)).toEqual(["carried"]);
  // So the watch on requests sees those of workers too.
  expect(responses.some((response) => response.url().endsWith(".wasm"))).toBe(true);
  await replaceSource(page, shifted("i"));
  await expect.poll(() => verdictsOf(page)).toEqual(["parallel"]);
  await textOf(page, ".pragma").toContain("#pragma omp parallel for");

  await replaceSource(page, shifted("/* é */ missing"));
  await textOf(page, "[role=alert]").toMatch(/line 3.*undeclared identifier 'missing'/);
  await textOf(page, ".cm-lintRange-error").toBe("missing");

  await replaceSource(page, "#error <img src=x onerror=alert(1)>\n");
  await textOf(page, "[role=alert]").toContain("<img src=x onerror=alert(1)>");
  await countOf(page, "main img[src=x]").toBe(0);

  await replaceSource(page, `#include <math.h>\n${shifted("(int)sqrtf(a[0])")}`);
  await countOf(page, "[role=alert]").toBe(0);
  await textOf(page, ".notes").toContain("An address depends on data");
});

test("the witness is drawn, and an iteration shows its cells to the pointer and to the keyboard", async () => {
  const { page } = await visit();
  await countOf(page, ".plot .dot").toBe(25);
  await countOf(page, ".plot .arrow").toBe(16);
  await countOf(page, ".plot .arrow.witness").toBe(1);
  const ends = await page
    .locator(".dot.end")
    .evaluateAll((dots) => dots.map(({ dataset }) => dataset.iteration));
  expect(ends).toEqual(["i = 1, j = 1", "i = 2, j = 0"]);

  await page.locator('[data-iteration="i = 4, j = 2"]').hover();
  await textOf(page, ".cells dd").toBe("a[3][3]\na[4][2]");
  await page.locator(".plot").press("ArrowUp");
  await textOf(page, ".cells dd").toBe("a[2][3]\na[3][2]");

  await page.getByRole("slider", { name: "n" }).fill("2");
  await countOf(page, ".plot .dot").toBe(1);
  await page.getByRole("button", { name: "Show the witness" }).click();
  await countOf(page, ".plot .arrow.witness").toBe(1);
});

test("an illegal interchange is marked, and a skew before it makes it legal", async () => {
  const { page } = await visit();
  await page.getByRole("button", { name: "Interchange" }).click();
  await countOf(page, "[data-legality=illegal]").toBe(1);
  await countOf(page, ".plot .arrow.reversed .cross").toBe(16);
  await textOf(page, '[data-iteration="i = 2, j = 0"]').toBe("2");

  await page.getByRole("button", { name: "Undo" }).click();
  await page.getByRole("button", { name: "Skew" }).click();
  await countOf(page, "[data-legality=legal]").toBe(1);
  await page.getByRole("button", { name: "Interchange" }).click();
  await textOf(page, '[data-iteration="i = 2, j = 0"]').toBe("3");
  await countOf(page, "[data-legality=legal]").toBe(1);
  await countOf(page, ".plot .arrow.reversed").toBe(0);
});

test("the working shows recurrences, the shape and the condition", async () => {
  const { page } = await visit();
  await openExample(page, "Rows in a flat array");
  await textOf(page, ".working").toContain("{{0,+,4·stride}<y>,+,4}<x>");
  await textOf(page, ".working").toContain("[y][x] of image[][stride]");
  await textOf(page, ".working").toMatch(/run-time check .*stride/);
});

test("LLVM IR is analysed without clang, and its errors name their line", async () => {
  const { page } = await visit();
  await page.getByRole("button", { name: "LLVM IR", exact: true }).click();
  await expect.poll(() => verdictsOf(page)).toEqual(["carried"]);
  await textOf(page, ".cm-line:has([data-verdict])").toMatch(/^test:/);
  await replaceSource(page, "\ndefine void @f( {");
  await textOf(page, "[role=alert]").toContain("line 2");
});

test.each([
  ["an analysis", 0],
  ["a picture", 1],
])("an edit cancels %s that doesn't end", async (_name, answers) => {
  const { page } = await visit();
  await page.getByRole("button", { name: "LLVM IR", exact: true }).click();
  await textOf(page, ".working").toContain("weak-crossing SIV");
  await countOf(page, "[aria-busy=true]").toBe(0);
  const worker = page.workers().find((each) => each.url().includes("analysis"));
  await worker.evaluate((count) => {
    const answer = self.postMessage;
    let left = count;
    self.postMessage = (...message) => {
      if (left-- > 0) return answer(...message);
      console.log("stuck");
      for (;;);
    };
  }, answers);
  const source = await readFile(new URL("../examples/mirror.ll", import.meta.url), "utf8");
  await Promise.all([page.waitForEvent("console"), replaceSource(page, source.replace("@mirror", "@other"))]);
  await replaceSource(page, source.replace("%n, %i", "%i, 0"));
  await expect.poll(() => verdictsOf(page)).toEqual(["parallel"]);
});

test("the working of an inner loop holds within one iteration of the outer, and explains its terms", async () => {
  const { page } = await visit();
  await textOf(page, ".working").toMatch(/strong SIV.*Single index variable.*The exact tier takes over/);
  await page.locator("[data-loop='stencil#2']").click();
  await textOf(page, ".working").toMatch(
    /Zero index variable.*never touch the same byte within one iteration of i\./,
  );
});

test("the polyhedral model has the source, a piece for each distance, and the new schedule", async () => {
  const { page } = await visit();
  await openExample(page, "Skewing finds a wavefront");
  await page.getByText("Polyhedral model").click();
  await textOf(page, ".model .statement p").toBe("S4 line 4 a[i][j] = (a[i - 1][j] + a[i][j - 1]) / 2;");
  await textOf(page, ".relations dt").toBe("flow, distance (0, 1)\nflow, distance (1, 0)");
  await textOf(page, ".relations dd").toMatch(
    /^S4\[i, j\] → S4\[i, j \+ 1\] : .*\nS4\[i, j\] → S4\[i \+ 1, j\] : /,
  );
  await textOf(page, ".model section:has-text('after the transformations') .piece").toBe(
    "S4[i, j] → [i + j, i] ",
  );
  await textOf(page, ".model").not.toContain("2147483647");
  await countOf(page, ".model section:not(:has(h3 + .note))").toBe(0);
});

test("choosing a dependence keeps the picture's settings, and the tile size changes the tiles", async () => {
  const { page } = await visit();
  await openExample(page, "Tiling a matrix product");
  await page.getByRole("slider", { name: "n" }).fill("4");
  // Row j = 0 of a 4 × 4 picture in tiles of 3, and then of 2.
  await textOf(page, ".dot text").toMatch(/^1\n2\n3\n10\n/);
  await page.locator(".dependences button").last().click();
  await page.getByLabel("Tile size").selectOption("by 2");
  await textOf(page, ".applied code").toBe("tile(j, k, 2)");
  await textOf(page, ".dot text").toMatch(/^1\n2\n5\n6\n/);
  await countOf(page, ".plot .dot").toBe(16);
});
