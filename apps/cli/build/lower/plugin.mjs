import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { transform } from "esbuild";
import * as helpers from "./helpers.mjs";
import { lower } from "./lower.mjs";

const names = Object.keys(helpers).map((name) => `${name} as $${name}`);
const imports = `import { ${names} } from ${JSON.stringify(fileURLToPath(new URL("helpers.mjs", import.meta.url)))};`;
const lowered = new Map();
async function load(path) {
  const { code } = await transform(readFileSync(path), {
    loader: "ts",
    sourcefile: path,
    tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } },
  });
  return {
    contents: imports + lower(code).replaceAll("($no || ", "(0, "),
    loader: process.env.X?.includes("P") ? "ts" : "js",
  };
}
export const lowering = {
  name: "lowering",
  setup(build) {
    build.onLoad({ filter: /[\\/]packages[\\/][^\\/]+[\\/]src[\\/].*\.ts$/ }, ({ path }) => {
      if (!lowered.has(path)) lowered.set(path, load(path));
      return lowered.get(path);
    });
  },
};
