import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deflateRawSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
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
  await textOf(page, ".entries code").toBe("C(0,0) = 16\nC(0,1) = 14\nC(1,1) = 15");
  await textOf(page, ".run dd strong").toMatch(/^[\d.]+ (µs|ms)$/);

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download .mtx" }).click(),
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
  await textOf(page, "[role=alert]").toContain("expected a Matrix Market (.mtx), FROSTT (.tns) or");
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

async function downloaded(page, button) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: button }).click(),
  ]);
  return [download.suggestedFilename(), await readFile(await download.path(), "utf8")];
}

test("the code that is shown and downloads is that of the kernel that ran", async () => {
  const { page } = await visit();
  await openExample(page, "A matrix times a vector");
  await page.getByRole("button", { name: "C", exact: true }).click();
  await textOf(page, ".code h2").toBe("Kernel, f64");
  expect(await downloaded(page, "Download .c")).toEqual(["kernel.c", expect.stringContaining("A: csr, f64")]);
  await drop(page, "A", "a.mtx", "%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 0 1\n");
  await textOf(page, ".code h2").toBe("Kernel, complex");
  await textOf(page, ".code .cm-content").toContain("A: csr, complex");
  expect(await downloaded(page, "Download .c")).toEqual([
    "kernel.c",
    expect.stringContaining("A: csr, complex"),
  ]);
});

test("a file outlasts a look at Loops and a change on disk, and is in no link or example", async () => {
  const folder = await mkdtemp(join(tmpdir(), "playground-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const path = join(folder, "mine.mtx");
  await writeFile(path, `${HEADER}\n2 3 1\n1 1 1\n`);
  const { page } = await visit({ permissions: ["clipboard-write"] });
  await openExample(page, "A matrix times a vector");
  await page.getByLabel("File for A").setInputFiles(path);
  await textOf(page, ".result").toContain("length 2,");
  await page.getByRole("button", { name: "Copy link" }).click();
  await textOf(page, ".actions").toContain("Copied, without your files");

  await writeFile(path, `${HEADER}\n5 3 2\n1 1 1\n2 2 2\n`);
  await page.getByRole("button", { name: "Loops" }).click();
  await page.getByRole("button", { name: "Sparse" }).click();
  await textOf(page, ".result").toContain("length 2,");
  await page.getByLabel("File for A").setInputFiles(path);
  await textOf(page, ".result").toContain("length 5,");

  await openExample(page, "A sum is a union");
  await textOf(page, "[data-tensor=A]").toMatch(/sample.*24 × 24/);
});

test("the lesson goes when the statement is the user's own", async () => {
  const { page } = await visit();
  await openExample(page, "A sum is a union");
  await page.getByLabel("Expression").fill("C(i,j) = A(i,j) * B(i,j)");
  await textOf(page, ".lattice figcaption").toMatch(/1 point$/);
  await countOf(page, ".lesson").toBe(1);
  await page.getByLabel("Expression").fill("C(i,j) = A(j,i)");
  await countOf(page, ".lesson").toBe(0);
});

test("the page has a control for each thing that an error advises", async () => {
  const sparse = { expression: "y(k) = A(i,j) * x(j)", formats: { A: "bcsr" } };
  const link = deflateRawSync(JSON.stringify({ version: 1, view: "sparse", loops: { source: "" }, sparse }));
  const { page } = await visit({ fragment: `#${link.toString("base64url")}` });
  await textOf(page, "[role=alert]").toMatch(/A: .*bcsr/);
  await page.getByLabel("Format of A").selectOption("csr");
  await textOf(page, "[role=alert]").toMatch(/size of index k.*shape of y in the box/);
  await page.getByLabel("Shape of y").fill("3");
  await textOf(page, ".result").toContain("length 3,");
  await textOf(page, ".run").toContain("Coordinates count from 0 here and in subscripts, and from 1 in");

  await page.getByLabel("Expression").fill("y(i) = xor(x(i), 1)");
  await textOf(page, "[role=alert]").toContain("Use i32 or i64");
  await page.getByLabel("Value type").selectOption("i32");
  await textOf(page, ".code h2").toBe("Kernel, i32");
});
