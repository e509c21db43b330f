// Most of the analysis runs too briefly to be optimised, so the build spells out what V8's baseline tier is slow at.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { transform } from "esbuild";
import { classRules } from "./classes.mjs";
import * as helpers from "./helpers.mjs";
import { iterationRules } from "./iteration.mjs";
import { rewrite } from "./rewrite.mjs";

const names = Object.keys(helpers).map((name) => `${name} as $${name}`);
const imports = `import { ${names} } from ${JSON.stringify(fileURLToPath(new URL("helpers.mjs", import.meta.url)))};`;

async function load({ path }) {
  const { code } = await transform(readFileSync(path), { loader: "ts", sourcefile: path });
  // Only in TypeScript does esbuild turn fields into assignments.
  return { contents: imports + rewrite(code, { ...classRules, ...iterationRules }), loader: "ts" };
}

/** Options for esbuild that lower our own sources, and no library's. */
export const lowering = {
  tsconfigRaw: { compilerOptions: { useDefineForClassFields: false } },
  plugins: [{ name: "lowering", setup: (build) => build.onLoad({ filter: /\.ts$/ }, load) }],
};
