import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import which from "which";
import { serveSite } from "./server";

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const path = process.env.CHROMIUM ?? names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!path) throw new Error("Chromium is not on PATH. Install it, or set CHROMIUM to its path.");
  return path;
}

/** Serves the built site, and starts Chromium. */
export async function openSite() {
  const executablePath = findChromium();
  const { url, stop } = await serveSite();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

  /**
   * Opens the page in a new profile. `faults` collects console errors, and requests that leave the site's folder.
   * Without `clang`, the request for it is left waiting, as on a slow connection.
   */
  async function visit({ address = url, clang = false, ...options } = {}) {
    const context = await browser.newContext({ viewport: { width: 1360, height: 900 }, ...options });
    context.setDefaultTimeout(120_000);
    const faults = [];
    const responses = [];
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("weberror", (error) => faults.push(`${error.error()}`));
    context.on("request", (request) => {
      if (!request.url().startsWith(url)) faults.push(`request for ${request.url()}`);
    });
    context.on("response", (response) => responses.push(response));
    if (!clang) await context.route("**/assets/clang-*.js", () => {});
    const page = await context.newPage();
    await page.goto(address);

    /** The gzipped size of each script that the page and its workers have fetched. */
    const scriptSizes = () =>
      Promise.all(
        responses
          .filter((response) => response.url().endsWith(".js"))
          .map(async (response) => gzipSync(await (await fetch(response.url())).arrayBuffer()).length),
      );
    return { page, faults, responses, scriptSizes, close: () => context.close() };
  }

  async function close() {
    await browser.close();
    stop();
  }
  return { url, visit, close };
}

/** Replaces the source, as a paste would. */
export async function replaceSource(page, text) {
  await page.getByLabel("Source code").focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

export async function openExample(page, title) {
  await page.getByRole("button", { name: "Examples" }).click();
  await page.getByRole("button", { name: title }).click();
}

export function verdictsOf(page) {
  return page.locator("[data-verdict]").evaluateAll((badges) => badges.map(({ dataset }) => dataset.verdict));
}
