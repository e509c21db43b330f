// Playwright needs its own build of Firefox, so Puppeteer drives the system's.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launch } from "puppeteer-core";
import { expect, onTestFinished, test } from "vitest";
import which from "which";
import { serveSite } from "./server";

const executablePath =
  process.env.FIREFOX ??
  ["firefox-esr", "firefox"].map((name) => which.sync(name, { nothrow: true })).find(Boolean);

test.runIf(executablePath)("both views work in Firefox", async () => {
  const folder = await mkdtemp(join(tmpdir(), "playground-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const { url, stop } = await serveSite();
  onTestFinished(stop);
  const browser = await launch({
    browser: "firefox",
    executablePath,
    timeout: 120_000,
    defaultViewport: { width: 1360, height: 900 },
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(`${error}`));
  const textsOf = (selector) =>
    expect.poll(() => page.$$eval(selector, (all) => all.map(({ textContent }) => textContent)));
  const button = (text) => page.locator(`button::-p-text(${text})`);

  await page.goto(url);
  await textsOf("[data-verdict]").toEqual(["✕ carried", "✓ parallel"]);
  await button("Interchange").click();
  await textsOf(".plot .arrow.reversed").toHaveLength(16);
  await page.focus(".applied button");
  await page.keyboard.press("Enter");
  await expect.poll(() => page.evaluate(() => document.activeElement.textContent)).toBe("Interchange");

  // Deleting " - 1" from a[i - 1][j + 1] needs clang, and moves the dependence to j.
  await page.focus(".cm-content");
  await page.keyboard.down("Control");
  await page.keyboard.press("End");
  await page.keyboard.up("Control");
  for (const _ of "][j + 1];\n}\n") await page.keyboard.press("ArrowLeft");
  for (const _ of " - 1") await page.keyboard.press("Backspace");
  await textsOf("[data-verdict]").toEqual(["✓ parallel", "✕ carried"]);

  await button("Examples").click();
  await page.locator("strong::-p-text(A matrix times a vector)").click();
  await page.waitForSelector("[data-tensor=x]");
  // [1 2; 0 3] · [4; 5] = [14; 15]
  for (const [name, text] of Object.entries({ A: "1 1 1\n1 2 2\n2 2 3\n", x: "1 4\n2 5\n" })) {
    await writeFile(join(folder, `${name}.tns`), text);
    await (await page.$(`[data-tensor=${name}] input`)).uploadFile(join(folder, `${name}.tns`));
  }
  await textsOf(".entries code").toEqual([expect.stringMatching(/= 14$/), expect.stringMatching(/= 15$/)]);
  expect(faults).toEqual([]);
});
