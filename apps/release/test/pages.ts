import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { codeBlocks } from "../src/examples";
import { packages, root } from "../src/workspace";

/** The manual and every README, from the root. */
export const pages = [
  ...[".", "docs"].flatMap((folder) =>
    readdirSync(join(root, folder)).flatMap((name) => (name.endsWith(".md") ? join(folder, name) : [])),
  ),
  ...packages
    .map(({ folder }) => join(folder, "README.md"))
    .filter(existsSync)
    .map((path) => relative(root, path)),
];

export const textOf = (page) => readFileSync(join(root, page), "utf8");

/** Each fenced block in a language, after the name of its page. */
export const blocksIn = (language) =>
  pages.flatMap((page) => codeBlocks(textOf(page), language).map((code) => [page, code]));
