// Measures the built site: the first screen's scripts, and the time from an edit to its picture.
// With a path as its argument, it also saves the screenshot that the docs show.
import { openSite, replaceSource } from "./site";

const EDITS = 15;
const source = (edit) => `void f${edit}(int n, double a[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++)
      a[i][j] = 0.5 * a[i - ${edit % 2}][j + 1];
}`;

const site = await openSite();
const first = await site.visit();
await first.page.waitForSelector(".steps");
const bytes = (await first.scriptSizes()).reduce((a, b) => a + b);
console.log(`first screen: ${Math.round(bytes / 1000)} KB of gzipped JavaScript`);
await first.close();

const { page } = await site.visit({ clang: true, viewport: { width: 1320, height: 820 } });
await page.waitForSelector("[data-clang=ready]", { state: "attached" });
if (process.argv[2] !== undefined) {
  await page.getByLabel("Hide the lesson").click();
  await page.getByRole("button", { name: "Interchange" }).click();
  await page.waitForSelector(".arrow.reversed");
  await page.screenshot({ path: process.argv[2] });
}
const session = await page.context().browser().newBrowserCDPSession();
async function processorSeconds() {
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  return processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
}
const usedBefore = await processorSeconds();
const times = [];
for (let edit = 0; edit < EDITS; edit++) {
  const start = performance.now();
  await replaceSource(page, source(edit));
  await page.waitForFunction(
    (id) => document.querySelector(`[data-loop="${id}"]`) && !document.querySelector("[aria-busy=true]"),
    `f${edit}#1`,
  );
  times.push(Math.round(performance.now() - start));
}
times.sort((a, b) => a - b);
console.log(`edit to picture: median ${times[EDITS >> 1]} ms, slowest ${times.at(-1)} ms, of ${EDITS} edits`);
const used = Math.round((1000 * ((await processorSeconds()) - usedBefore)) / EDITS);
console.log(`processor time for an edit, over all of Chromium's processes: ${used} ms`);
await site.close();
