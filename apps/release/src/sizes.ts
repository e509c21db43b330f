// Prints the table of sizes in docs/packages.md, from the built libraries.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { transformSync } from "esbuild";
import { bundle } from "./bundle";
import { entriesOf, libraries, type Package } from "./workspace";

function kilobytes(code: string | Uint8Array): string {
  return (gzipSync(code, { level: 9 }).length / 1000).toFixed(1);
}

function ownCode({ folder }: Package): string {
  return readdirSync(join(folder, "dist"))
    .filter((name) => name.endsWith(".js"))
    .map(
      (name) => transformSync(readFileSync(join(folder, "dist", name)), { minify: true, format: "esm" }).code,
    )
    .join("");
}

console.log("| Package | Own code | Main entry, with what it imports | `./ir` too |");
console.log("| --- | --: | --: | --: |");
for (const library of libraries) {
  const main = `export * as main from "${library.name}";`;
  const adapter = entriesOf(library).find((entry) => entry === `${library.name}/ir`);
  const both = adapter ? kilobytes(bundle(`${main} export * as ir from "${adapter}";`)) : "";
  console.log(
    `| \`${library.name}\` | ${kilobytes(ownCode(library))} | ${kilobytes(bundle(main))} | ${both} |`,
  );
}
