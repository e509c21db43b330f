import { readFileSync } from "node:fs";
import { defineConfig } from "tsup";

type Exports = Record<string, { "@x/source": string }>;

/** Builds the library in the working directory: one file for each entry point in its `exports`. */
const { exports } = JSON.parse(readFileSync("package.json", "utf8")) as { exports: Exports };

export default defineConfig({
  entry: Object.fromEntries(
    Object.entries(exports).map(([path, files]) => [
      path === "." ? "index" : path.slice("./".length),
      files["@x/source"],
    ]),
  ),
  format: "esm",
  target: "es2023",
  removeNodeProtocol: false,
  dts: true,
  clean: true,
});
