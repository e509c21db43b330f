import { join } from "node:path";
import { buildSync, type Platform } from "esbuild";
import { root } from "./workspace";

/** The minified bundle of a module that imports the built libraries. The WebAssembly clang loads apart. */
export function bundle(
  contents: string,
  platform: Platform = "browser",
  external: readonly string[] = [],
): Uint8Array {
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: join(root, "apps/release") },
    bundle: true,
    minify: true,
    write: false,
    format: "esm",
    platform,
    external: ["@yowasp/clang", ...external],
    // Otherwise the workspace's settings would apply, which a user doesn't have.
    tsconfigRaw: {},
    logLevel: "silent",
  });
  return outputFiles[0]!.contents;
}
