// Whole programs, serial and with the patch of `analyze --diff`. Each names its own tiny and large arguments in a comment.

import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, parse } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "@x/base";
import { builtCommand, isInstalled } from "../analysis/process";
import { geometricMean } from "../measure";
import { COMPILERS, commandHash, THREADS } from "../optimize/build";
import { execute, stored } from "../optimize/store";
import { figure, printTable, ratio } from "../table";

export interface PatchOptions {
  readonly compiler: keyof typeof COMPILERS;
  readonly buildOnly?: boolean;
  readonly rounds: number;
}

const folder = fileURLToPath(new URL("../../programs", import.meta.url));

function patched(file: string): string {
  const made = stored(parse(file).name, [commandHash(), readFileSync(file)], (path) => {
    const copy = join(path, basename(file));
    mkdirSync(path);
    copyFileSync(file, copy);
    const { stdout, stderr } = execute([
      process.execPath,
      builtCommand(),
      "analyze",
      copy,
      "--diff",
      "--whole-program",
      "--reorder-floats",
      "--no-cache",
    ]);
    writeFileSync(join(path, "messages.txt"), stderr);
    writeFileSync(join(path, "patch.diff"), stdout);
    if (stdout !== "") execute(["patch", "--silent", copy, join(path, "patch.diff")]);
  });
  return join(made, basename(file));
}

function built(source: string, compiler: PatchOptions["compiler"]): string {
  // Both versions link the OpenMP library, so that only the patch makes the difference.
  const command = [
    COMPILERS[compiler][source.endsWith(".c") ? 0 : 1],
    "-O3",
    "-fopenmp",
    "-Wl,--no-as-needed",
  ];
  return stored("program", [...command, readFileSync(source)], (path) =>
    execute([...command, source, "-lm", "-o", path]),
  );
}

/** The programs take turns, and each is judged by its shortest run. */
function time(
  programs: readonly string[],
  args: readonly string[],
  rounds: number,
): { milliseconds: number; output: string }[] {
  const results = programs.map(() => ({ milliseconds: Number.POSITIVE_INFINITY, output: "" }));
  for (let round = 0; round < rounds; round++) {
    for (const [at, program] of programs.entries()) {
      const start = performance.now();
      const output = execute([program, ...args], THREADS).stdout;
      results[at] = { milliseconds: Math.min(performance.now() - start, results[at]!.milliseconds), output };
    }
  }
  return results;
}

/** Times each program whose name holds one of `names`, or all of them. A different output sets status 1. */
export function benchPatch(names: readonly string[], { compiler, buildOnly, rounds }: PatchOptions): void {
  if (!isInstalled(COMPILERS[compiler][0]))
    throw new InputError({ message: `${COMPILERS[compiler][0]} was not found` });
  const programs = readdirSync(folder)
    .filter((name) => names.length === 0 || names.some((wanted) => name.includes(wanted)))
    .map((name) => {
      const file = join(folder, name);
      const source = patched(file);
      if (buildOnly) console.log(source);
      return { file, versions: [built(file, compiler), built(source, compiler)] };
    });
  if (buildOnly) return;
  const results = programs.map(({ file, versions }) => {
    const sizes = Array.from(readFileSync(file, "utf8").matchAll(/(?:tiny|large): ([\d ]+\d)/g), ([, args]) =>
      time(versions, args!.split(" "), rounds),
    );
    const isSame = sizes.every(([serial, parallel]) => serial!.output === parallel!.output);
    if (!isSame) process.exitCode = 1;
    const times = sizes.map(([serial, parallel]) => ({
      serial: serial!.milliseconds,
      share: parallel!.milliseconds / serial!.milliseconds,
    }));
    return { name: parse(file).name, times, isSame };
  });
  const means = [0, 1].flatMap((size) => [
    "",
    ratio(geometricMean(results.map(({ times }) => times[size]!.share))),
  ]);
  printTable(
    `Time with the patch on two threads, as a share of the serial time, with ${COMPILERS[compiler][0]} -O3.`,
    ["Program", "Tiny, serial (ms)", "Patched", "Large, serial (ms)", "Patched", "Output"],
    [
      ...results.map(({ name, times, isSame }) => [
        name,
        ...times.flatMap(({ serial, share }) => [figure(serial), ratio(share)]),
        isSame ? "same" : "DIFFERENT",
      ]),
      ["Geometric mean", ...means, ""],
    ],
  );
}
