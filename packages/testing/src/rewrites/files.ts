// Kernels of one language as files: rewritten together, and with the callers that make their runs.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Kernel, preludeOf } from "./generate";
import { SIZES } from "./sizes";

/** The kernels whose text changed, and files with only those. */
export interface RewrittenFiles {
  readonly changed: readonly Kernel[];
  readonly before: string;
  /** Each nest tells `runner.h` when it takes its new loops. */
  readonly after: string;
  /** With `main`, which makes the runs in order. */
  readonly callers: string;
}

const SEPARATOR = "\n// Next kernel.\n\n";
const runner = fileURLToPath(new URL("runner.h", import.meta.url));

function withProbes(text: string): string {
  return text.replace(/^([ \t]*)\/\* Loopscope:.*\n(?:\1.*\n)*?\1\} else \{/gm, (versions, level) =>
    versions.replaceAll(`\n${level}} else `, "\ntook_new_loops = 1;$&"),
  );
}

function callersOf(kernels: readonly Kernel[]): string {
  const rows = kernels.flatMap(({ seed, runs }) =>
    runs.map(
      ({ sizes, padding, overlap }) =>
        `{call_${seed}, ${SIZES.map((size) => sizes[size])}, ${padding}, ${overlap}},\n`,
    ),
  );
  return `#include "${runner}"\n${kernels.map(({ caller }) => caller).join("")}const struct run runs[] = {\n${rows.join("")}{0}};\n`;
}

/**
 * Writes the files into `folder`. `rewrite` changes a file in place, or throws.
 * Precondition: the kernels have one language.
 */
export async function rewriteKernels(
  kernels: readonly Kernel[],
  rewrite: (file: string) => void | Promise<void>,
  folder: string,
): Promise<RewrittenFiles> {
  const { language } = kernels[0]!;
  const write = (name: string, parts: readonly string[]): string => {
    const file = join(folder, `${name}.${language}`);
    writeFileSync(file, parts.join(SEPARATOR));
    return file;
  };
  mkdirSync(folder, { recursive: true });
  const whole = write("all", [preludeOf(language), ...kernels.map(({ source }) => source)]);
  await rewrite(whole);
  const [prelude, ...sources] = readFileSync(whole, "utf8").split(SEPARATOR);
  const changed = kernels.filter(({ source }, k) => sources[k] !== source);
  return {
    changed,
    before: write("original", [preludeOf(language), ...changed.map(({ source }) => source)]),
    // Helpers may have been put in front of a kernel, but only of one that changed.
    after: write("rewritten", [
      `extern int took_new_loops;\n${prelude}`,
      ...changed.map((kernel) => withProbes(sources[kernels.indexOf(kernel)]!)),
    ]),
    callers: write("callers", [callersOf(changed)]),
  };
}
