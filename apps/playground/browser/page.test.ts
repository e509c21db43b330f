import { expect, test } from "vitest";
import { countOf, textOf, useSite } from "./fixture";
import { openExample, verdictsOf } from "./site";

const visit = useSite();

test("a shared link restores the state", async () => {
  const { page } = await visit({ permissions: ["clipboard-read", "clipboard-write"] });
  await page.getByRole("button", { name: "Sparse" }).click();
  await page.getByLabel("Expression").fill("C(i,j) = A(i,j) * B(j,i)");
  await page.getByLabel("Format of B").selectOption("csc");
  await openExample(page, "Tiling a matrix product");
  await page.getByRole("button", { name: "Undo" }).click();
  await page.locator("[data-loop='matmul#2']").click();
  await page.getByLabel("Loop that runs down").selectOption("i");
  await page.getByRole("slider", { name: "n" }).fill("3");
  await page.getByRole("button", { name: "Reverse k" }).click();
  await page.getByRole("button", { name: "Copy link" }).click();
  await textOf(page, ".actions").toContain("Copied");
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(() => page.url()).toBe(link);

  const { page: other } = await visit({ address: link });
  await expect.poll(() => verdictsOf(other)).toEqual(["parallel", "parallel", "conditional"]);
  await textOf(other, ".verdict h2").toBe("The loop at line 4");
  await textOf(other, ".plot .axis").toBe("k →\ni ↓");
  await countOf(other, ".plot .dot").toBe(9);
  await textOf(other, ".transform").toContain("reverse(k)");
  await other.getByRole("button", { name: "Sparse" }).click();
  expect(await other.getByLabel("Expression").inputValue()).toBe("C(i,j) = A(i,j) * B(j,i)");
  await textOf(other, "[aria-label='Format of B'] :checked").toBe("csc");
});

test("a damaged link shows a message, and the first example", async () => {
  const { page } = await visit({ fragment: "#not-a-link" });
  await textOf(page, "[role=alert]").toContain("This link is damaged");
  await expect.poll(() => verdictsOf(page)).toEqual(["carried", "parallel"]);
});

test("Back returns to what an example replaced", async () => {
  const { page } = await visit();
  await openExample(page, "A reduction");
  await expect.poll(() => verdictsOf(page)).toEqual(["conditional"]);
  await page.goBack();
  await expect.poll(() => verdictsOf(page)).toEqual(["carried", "parallel"]);
});

test("the theme follows the system until it is switched", async () => {
  const { page } = await visit({ colorScheme: "dark" });
  const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  expect(await red()).toBeLessThan(50);
  await page.getByRole("button", { name: "Light / dark" }).click();
  expect(await red()).toBeGreaterThan(200);
});

test("every example opens without clang, and fits a phone", async () => {
  const { page } = await visit({
    viewport: { width: 360, height: 740 },
    colorScheme: "dark",
    reducedMotion: "reduce",
  });
  await countOf(page, ".examples strong").toBeGreaterThanOrEqual(12);
  for (const title of await page.locator(".examples strong").allTextContents()) {
    await openExample(page, title);
    await textOf(page, ".lesson").toContain(title);
    await countOf(page, ".plot, .result").toBe(1);
    await countOf(page, "[aria-busy=true]").toBe(0);
    expect(await page.getByRole("alert").allTextContents(), title).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), title).toBe(360);
  }
});

test("the licences of the page's packages, and of its workers', are a link away", async () => {
  const { page } = await visit();
  const address = await page.getByRole("link", { name: "Third-party licences" }).evaluate(({ href }) => href);
  const notices = await (await fetch(address)).text();
  for (const name of ["preact", "@codemirror/view", "watr", "@yowasp/clang"])
    expect(notices).toMatch(new RegExp(`^${name} \\d\\S*\\n\\n.`, "m"));
  expect(notices).toContain("Apache License");
});
