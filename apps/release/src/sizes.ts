// Prints the table of sizes in docs/packages.md, from the built libraries.
import { gzipSync } from "node:zlib";
import { bundle } from "./bundle";
import { entriesOf, libraries, needsNode, type Package, requirementsOf } from "./workspace";

function kilobytes(code: Uint8Array): string {
  return (gzipSync(code, { level: 9 }).length / 1000).toFixed(1);
}

function ownCode(library: Package): Uint8Array {
  const entries = entriesOf(library).map((entry, at) => `export * as entry${at} from "${entry}";`);
  return bundle(entries.join(""), "node", requirementsOf(library));
}

console.log("| Package | Own code | Main entry, with what it imports | `./ir` too |");
console.log("| --- | --: | --: | --: |");
for (const library of libraries) {
  const main = `export * as main from "${library.name}";`;
  const adapter = entriesOf(library).find((entry) => entry === `${library.name}/ir`);
  const both = adapter ? kilobytes(bundle(`${main} export * as ir from "${adapter}";`)) : "";
  const whole = kilobytes(bundle(main, needsNode(library.name) ? "node" : "browser"));
  console.log(`| \`${library.name}\` | ${kilobytes(ownCode(library))} | ${whole} | ${both} |`);
}
