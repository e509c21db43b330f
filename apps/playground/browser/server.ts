import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import sirv from "sirv";

const FOLDER = "/some/course/playground/";

/** Serves the built site from a sub-folder on localhost. */
export async function serveSite() {
  const files = sirv(fileURLToPath(new URL("../dist", import.meta.url)));
  const server = createServer((request, response) => {
    if (!request.url.startsWith(FOLDER)) return response.writeHead(404).end();
    request.url = request.url.slice(FOLDER.length - 1);
    return files(request, response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  function stop() {
    server.closeAllConnections();
    server.close();
  }
  return { url: `http://127.0.0.1:${server.address().port}${FOLDER}`, stop };
}
