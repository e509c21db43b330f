// Follows every link of the built site that stays inside it. typedoc has checked the anchors.
import { join } from "node:path";
import { check, LinkState } from "linkinator";
import { root } from "./workspace";

const { links, passed } = await check({
  path: join(root, "site"),
  recurse: true,
  concurrency: 8,
  linksToSkip: async (link) => !["localhost", "127.0.0.1"].includes(new URL(link).hostname),
});
const count = (state: LinkState) => links.filter((link) => link.state === state).length;
for (const { state, parent, url } of links) {
  if (state === LinkState.BROKEN) console.error(`${parent}: broken link to ${url}`);
}
console.log(`links: ${count(LinkState.OK)} followed, ${count(LinkState.BROKEN)} broken`);
if (!passed) process.exitCode = 1;
