// What `changeset version` leaves undone: the root's version, and the least version of each peer.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageNamed, published, root } from "./workspace";

const { version } = packageNamed("@x/cli");

function replaceIn(folder: string, pattern: RegExp, replacement: string): void {
  const path = join(folder, "package.json");
  writeFileSync(path, readFileSync(path, "utf8").replace(pattern, replacement));
}

replaceIn(root, /"version": ".*"/, `"version": "${version}"`);

// A peer's range has no upper end, because changesets gives a major version to a package whose peer leaves its range.
for (const { folder } of published) replaceIn(folder, /"workspace:>=.*"/g, `"workspace:>=${version}"`);
