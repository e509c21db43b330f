import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { countOf, textOf, useSite } from "./fixture";
import { openExample } from "./site";

const visit = useSite();
const HEADER = "%%MatrixMarket matrix coordinate real general";

async function drop(page, tensor, name, text) {
  const dataTransfer = await page.evaluateHandle(
    ([fileName, content]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], fileName));
      return transfer;
    },
    [name, text],
  );
  await page.locator(`[data-tensor=${tensor}]`).dispatchEvent("drop", { dataTransfer });
}

test("a dropped matrix gives the right product, which downloads", async () => {
  const { page } = await visit();
  await openExample(page, "A product needs a workspace");
  // [1 0 2; 0 3 0] · [4 0; 0 5; 6 7] = [16 14; 0 15]
  await drop(page, "A", "a.mtx", `${HEADER}\n2 3 3\n1 1 1\n1 3 2\n2 2 3\n`);
  await textOf(page, ".result").toContain("2 × 24");
  await drop(page, "B", "B.TNS", "# saved on Windows\r\n1 1 4\r\n2 2 5\r\n\r\n3 1 6\r\n3 2 7");
  await textOf(page, ".entries code").toBe("C(1,1) = 16\nC(1,2) = 14\nC(2,2) = 15");
  await textOf(page, ".run dd strong").toMatch(/^[\d.]+ (µs|ms)$/);

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download" }).click(),
  ]);
  expect(download.suggestedFilename()).toBe("C.mtx");
  expect(await readFile(await download.path(), "utf8")).toBe(`${HEADER}\n2 2 3\n1 1 16\n1 2 14\n2 2 15\n`);
});

test("a bad file shows a message, with its name and contents as text", async () => {
  const { page } = await visit();
  await openExample(page, "A matrix times a vector");
  await drop(page, "A", "<img src=x>.mtx", `${HEADER}\n2 2 1\n1 <b> 1\n`);
  await textOf(page, "[role=alert]").toMatch(/<img src=x>\.mtx, line 3.*<b>/);
  await countOf(page, "main img[src=x], [role=alert] b, .result").toBe(0);

  await page.getByRole("button", { name: "Use a sample" }).click();
  await page
    .getByLabel("File for A")
    .setInputFiles({ name: "a.csv", mimeType: "text/csv", buffer: Buffer.from("1,2") });
  await textOf(page, "[role=alert]").toContain("expected a Matrix Market (.mtx) or FROSTT (.tns) file");
  await page.getByRole("button", { name: "Use a sample" }).click();
  await countOf(page, ".result").toBe(1);
});

test("lattices and code follow the expression and the formats", async () => {
  const { page } = await visit();
  await openExample(page, "A dense operand shrinks the lattice");
  await textOf(page, ".lattice figcaption").toBe("As built: 3 points\nOptimised: 2 points");
  await page.getByLabel("Format of d").selectOption("compressed");
  await textOf(page, ".lattice figcaption").toBe("As built: 3 points\nOptimised: 3 points");
  for (const [name, text] of [
    ["WAT", "(module"],
    ["C", "#include"],
    ["JavaScript", "function"],
  ]) {
    await page.getByRole("button", { name, exact: true }).click();
    await textOf(page, ".code .cm-content").toContain(text);
  }
  await page.getByLabel("Expression").fill("a(i) = b(i) +");
  await countOf(page, ".statement [role=alert]").toBe(1);
});

test.each([
  ["O(i) = I(i+p) * K(p)", "length 24, 24 nonzero"],
  ["s = A(i,i) + 0 * t", "s = "],
  ["Y(i,j) += T(i,j,k) * v(k)", "24 × 24"],
])("samples fit %s", async (expression, result) => {
  const { page } = await visit();
  await page.getByRole("button", { name: "Sparse" }).click();
  await page.getByLabel("Expression").fill(expression);
  await textOf(page, ".result figcaption code").toBe(expression[0]);
  await textOf(page, ".result").toContain(result);
});
