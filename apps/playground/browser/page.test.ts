import { expect, test } from "vitest";
import { countOf, textOf, useSite } from "./fixture";
import { openExample, verdictsOf } from "./site";

const visit = useSite();

/** The visible controls that are under 44 px one way. A checkbox or a file input is touched through its label. */
function smallTargets(page) {
  return page
    .locator("button, select, a, summary, input:not(label *), label, [type=range]")
    .evaluateAll((controls) =>
      controls
        .filter((control) => control.checkVisibility())
        .filter((control) => Math.min(control.offsetWidth, control.offsetHeight) < 44)
        .map((control) => control.outerHTML),
    );
}

const focused = (page) =>
  expect.poll(() => page.evaluate(() => document.activeElement.outerHTML.slice(0, 200)));

test("the first screen says what the site is for and what carried means, and leads to the manual", async () => {
  const { page } = await visit();
  await textOf(page, ".introduction").toMatch(
    /run in parallel.*Paste your own.*carried means .* can’t run in parallel/,
  );
  const address = await page.getByRole("link", { name: "Manual" }).evaluate(({ href }) => href);
  await page.goto(address);
  await textOf(page, "h1").toBe("The playground");
  await expect
    .poll(() => page.locator("img").evaluate(({ naturalWidth }) => naturalWidth))
    .toBeGreaterThan(0);
});

test("the focus stays nearby when its control goes", async () => {
  const { page } = await visit();
  await page.getByRole("button", { name: "Skew" }).click();
  await page.getByRole("button", { name: "Undo" }).press("Enter");
  await focused(page).toMatch(/^<button.*>Interchange/);

  await openExample(page, "A matrix times a vector");
  await page.getByLabel("File for x").focus();
  await page
    .getByLabel("File for x")
    .setInputFiles({ name: "x.tns", mimeType: "text/plain", buffer: Buffer.from("3 1") });
  await textOf(page, "[data-tensor=x]").toContain("x.tns");
  await focused(page).toMatch(/^<input.*File for x/);
  await page.getByRole("button", { name: "Use a sample" }).press("Enter");
  await focused(page).toMatch(/^<input.*File for x/);
});

test("a view whose script fails to load says so, and Reload brings it", async () => {
  const { page, faults } = await visit();
  await page.route("**/assets/view-*.js", (route) => route.abort());
  await page.getByRole("button", { name: "Sparse" }).click();
  await textOf(page, "[role=alert]").toContain("could not be loaded");
  expect(faults.splice(0)).toEqual([expect.stringContaining("Failed to load resource")]);
  await page.unrouteAll();
  await page.waitForURL(/#./);
  await page.getByRole("button", { name: "Reload" }).click();
  await countOf(page, ".result").toBe(1);
});

// Copied from the page as it was at bac9f09, with every control moved.
const RELEASED_LINK =
  "#bVLBbsIwDP2VyLu0I5Mo7ATjAHxG6SG0BqUNSZWkFK3qv89pOsSk9RL35cV-fvYAd7ROGg2bjMNdYg8bUMa0Dvh8bgZQQl87cUW6Kwl3prNl-LkbWbGb8LdOJVJ7pjmrTHdWyMrcovNWlgQWuS74SbOXrzTa-V-uoPtA-YueI5qyITy9GMumEpLt2HJLxxfTdCwWacz8JNSRUEdC_SS8UJpIaSKleaGQslwWeV2wxY50UdgU7J20NAHcnvR40rMx1H7s_G1FSIUt6gp1sGXJoRXSRkeF6nDykByGNYwcDDmuRDDW2w45iEcg5Eu-Kjh4K7QjoZSahhJwcA32yVwq43Ow5llKZb1U-M_dZwqUy2JlRU91L0I5pMquFdaRwAHw0dJ84tzhmEhep-TJnoImpX4PSU0B5Y9KJv17Ylals4Qewh64sAnHKbKhLYc3aaW-Bl-k_mhVF1bIyW8qmK04lKYKK9MLD-P4Aw";

test("a link of the first release opens whole", async () => {
  const { page } = await visit({ fragment: RELEASED_LINK });
  await textOf(page, ".verdict h2").toBe("The loop at line 4");
  await textOf(page, ".applied code").toBe("skew(i, k, 1), then tile(i, k, 4)");
  await textOf(page, "[aria-label='Tile size'] :checked").toBe("by 4");
  await textOf(page, ".plot .axis").toBe("k →\ni ↓");
  await countOf(page, ".plot .dot").toBe(9);
  await textOf(page, "[aria-label='Pair of accesses'] :checked").toBe("write c[i][j], write c[i][j]");
  await page.getByRole("button", { name: "Sparse" }).click();
  expect(await page.getByLabel("Expression").inputValue()).toBe("C(i,j) = A(i,k) * B(j,k)");
  await textOf(page, ".sparse select :checked").toMatch(
    /^min-plus semiring\n.*csr\ndcsr\ncsc\nsamples of size 12/s,
  );
  await textOf(page, ".code .cm-content").toContain("(module");
  await textOf(page, ".result").toContain("12 × 12");
});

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

test("the theme follows the system until it is switched, and is then remembered", async () => {
  const { page } = await visit({ colorScheme: "dark" });
  const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  expect(await red()).toBeLessThan(50);
  await page.getByRole("button", { name: "Light / dark" }).click();
  expect(await red()).toBeGreaterThan(200);
  await page.reload();
  expect(await red()).toBeGreaterThan(200);
});

test("every example opens without clang, and fits a phone and a finger", async () => {
  const { page } = await visit({
    viewport: { width: 360, height: 740 },
    colorScheme: "dark",
    hasTouch: true,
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
    expect(await smallTargets(page), title).toEqual([]);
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
