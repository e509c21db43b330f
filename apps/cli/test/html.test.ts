import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import which from "which";
import { loopscope, project } from "./harness";
import { shiftIr } from "./reports";

const executablePath =
  process.env.CHROMIUM ??
  ["chromium", "chromium-browser", "google-chrome"]
    .map((name) => which.sync(name, { nothrow: true }))
    .find(Boolean);

const MARKUP = "</script><!--<img src=x onerror=alert(1)>";
const SOURCE = `void shift(int n, int *restrict a) {
  for (int i = 1; i < n; i++) a[i] = a[i - 1]; /* ${MARKUP} */
}
void scale(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[(long)i * n + j] *= 2;
}
`;

describe.runIf(executablePath)("the HTML report", () => {
  let browser = null;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  });
  afterAll(() => browser.close());

  /** The test fails if the page logs an error or asks for another file. */
  async function open(files, viewport?) {
    const cwd = project(files);
    const file = join(cwd, "report.html");
    writeFileSync(file, loopscope(["analyze", ".", "--output-format", "html"], { cwd }).bytes);
    const page = await browser.newPage({ viewport });
    const faults = [];
    page.on("console", (message) => faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error));
    page.on("request", (request) => request.url().endsWith("report.html") || faults.push(request.url()));
    onTestFinished(() => expect(faults).toEqual([]));
    await page.goto(pathToFileURL(file).href);
    return { page, cwd, column: (at) => page.locator(`tbody td:nth-child(${at})`).allInnerTexts() };
  }

  test("sorts and filters, and shows a loop's witness, source and patch as text", async () => {
    const { page, cwd, column } = await open({ "<b>a.c": SOURCE });
    expect(await page.locator(".headline").innerText()).toMatch(/^Apply the patch: 1 loop/);
    expect(await column(2)).toEqual(["<b>a.c:5", "<b>a.c:6", "<b>a.c:2"]);
    await page.getByRole("button", { name: "Loop", exact: true }).click();
    expect(await column(2)).toEqual(["<b>a.c:2", "<b>a.c:5", "<b>a.c:6"]);
    await page.getByRole("button", { name: "carried 1" }).click();
    await page.locator("tbody a").click();
    expect(await page.locator(".explanation").innerText()).toContain("flow dependence on a, distance 1");
    expect(await page.locator(".line.chosen").innerText()).toContain(MARKUP);
    expect(await page.locator("img, b").count()).toBe(0);
    await page.locator(".source a").nth(1).click();
    expect(await page.locator(".patch").innerText()).toMatch(/^\+ *#pragma omp parallel for/m);

    await page.getByRole("link", { name: "All loops" }).click();
    expect(await column(3)).toEqual(["shift"]);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByText("Download the patch").click(),
    ]);
    const bytes = Buffer.concat(await (await download.createReadStream()).toArray());
    expect(bytes).toEqual(loopscope(["analyze", ".", "--diff"], { cwd }).bytes);
  });

  test("draws only part of a long report, and fits a phone", async () => {
    const functions = Array.from({ length: 300 }, (_, at) => shiftIr(`${"long_name_".repeat(9)}${at}`, 0));
    const { page, column } = await open({ "a.ll": functions.join("") }, { width: 360, height: 700 });
    const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    expect([(await column(2)).length, await overflow()]).toEqual([100, 0]);
    await page.getByLabel("Filter the loops").fill("name_299");
    await page.locator("tbody tr").click();
    expect(await page.locator(".line.chosen").innerText()).toContain("parallel");
    expect(await page.locator(".line").count()).toBeLessThan(200);
    expect(await overflow()).toBe(0);
  });
});
