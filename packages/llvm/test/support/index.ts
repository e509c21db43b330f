import { readFileSync } from "node:fs";

/** One C function with debug information, in the syntax of LLVM 22. */
export const sample = readFileSync(new URL("sample.ll", import.meta.url), "utf8");

export function instructionsOf(body) {
  return body.blocks.flatMap((block) => block.instructions);
}

export function named(body, name) {
  return instructionsOf(body).find((instruction) => instruction.name === name);
}

/** Reads every part of a module that is otherwise read on demand. */
export function readAll(module) {
  for (const global of module.globals()) {
    if (global.kind === "alias") global.aliasee();
    else void [global.initializer(), global.variable()?.type, global.align];
  }
  return module.functions.map((fn) => fn.body());
}
