import { createServer } from "node:http";
import { chromium } from "playwright-core";
import sirv from "sirv";
import which from "which";

const FOLDER = "/some/course/playground/";

/** Serves a built site from a sub-folder on localhost, and starts Chromium. */
export async function openSite(folder) {
  const executablePath =
    process.env.CHROMIUM ??
    ["chromium", "chromium-browser", "google-chrome"]
      .map((name) => which.sync(name, { nothrow: true }))
      .find(Boolean);
  if (!executablePath) throw new Error("Chromium is not on PATH. Install it, or set CHROMIUM to its path.");
  const files = sirv(folder, { maxAge: 3600 });
  const server = createServer((request, response) => {
    if (!request.url.startsWith(FOLDER)) return response.writeHead(404).end();
    request.url = request.url.slice(FOLDER.length - 1);
    return files(request, response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  return {
    url: `http://127.0.0.1:${server.address().port}${FOLDER}`,
    browser,
    async close() {
      await browser.close();
      server.closeAllConnections();
      server.close();
    },
  };
}
