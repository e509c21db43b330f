// Stands for `@yowasp/clang` in the bundle, which as a plain script can't import an ES module.
import type * as Clang from "@yowasp/clang";

/** The launcher's `import()`. */
declare function importModule(name: "@yowasp/clang"): Promise<typeof Clang>;

export async function runLLVM(...args: Parameters<typeof Clang.runLLVM>) {
  return (await importModule("@yowasp/clang")).runLLVM(...args);
}
