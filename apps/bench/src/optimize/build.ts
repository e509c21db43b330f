// Builds a kernel as written, with Polly and rewritten. It is always compiled apart from its caller.

import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import { fileURLToPath } from "node:url";
import { once } from "@x/base";
import { builtCommand } from "../analysis/process";
import { execute, Failure, hashOf, stored } from "./store";

const harness = fileURLToPath(new URL("../../harness", import.meta.url));

/** The commands for C and for C++. */
export const COMPILERS = { clang: ["clang-22", "clang++-22"], gcc: ["gcc", "g++"] } as const;

export interface BuildOptions {
  readonly compiler: keyof typeof COMPILERS;
  readonly serial?: boolean;
}

/** The programs to time. */
export interface Programs {
  readonly original: string;
  /** Undefined under GCC. */
  readonly polly: string | undefined;
  /** The same path as `original` if the kernel was left alone. */
  readonly rewritten: string;
  /** The rewritten file. */
  readonly source: string;
  /** Whether the arrays end up the same, bit for bit, when neither version contracts products and sums. */
  readonly isIdentical: boolean;
}

export const FLAGS = ["-O3", "-march=native", "-fno-math-errno"];

/** Two threads, each on a core of its own: the system may leave both on one for as long as a kernel runs. */
export const THREADS = { OMP_NUM_THREADS: "2", OMP_PROC_BIND: "true" };

function headerOf(kernel: string): string[] {
  const header = join(dirname(kernel), `${parse(kernel).name}.h`);
  return existsSync(header) ? [header] : [];
}

function contents(files: readonly string[]): Buffer[] {
  return files.map((file) => readFileSync(file));
}

export const commandHash = once(() => {
  const folder = dirname(builtCommand());
  return hashOf(
    contents(readdirSync(folder).flatMap((name) => (/\.[cm]?js$/.test(name) ? [join(folder, name)] : []))),
  );
});

/** A copy of the kernel after `loopscope optimize --write`, beside what the command said. */
function rewrite(kernel: string, serial: boolean): string {
  const files = [kernel, ...headerOf(kernel)];
  const options = ["--write", "--no-cache", ...(serial ? ["--serial"] : []), "--", "-march=native"];
  const folder = stored(parse(kernel).name, [commandHash(), ...options, ...contents(files)], (path) => {
    mkdirSync(path);
    for (const file of files) copyFileSync(file, join(path, basename(file)));
    const { stderr } = execute([
      process.execPath,
      builtCommand(),
      "optimize",
      join(path, basename(kernel)),
      ...options,
    ]);
    writeFileSync(join(path, "messages.txt"), stderr);
  });
  return join(folder, basename(kernel));
}

export function build(kernel: string, { compiler, serial = false }: BuildOptions): Programs {
  const [c, cxx] = COMPILERS[compiler];
  const driver = kernel.endsWith(".c") ? c : cxx;
  const object = (tool: string, file: string, headers: readonly string[]): string =>
    stored("object", [tool, ...contents([file, ...headers, join(harness, "harness.h")])], (path) =>
      execute([tool, "-O2", "-ffp-contract=off", "-I", harness, "-c", file, "-o", path]),
    );
  const objects = [
    object(c, join(harness, "harness.c"), []),
    object(driver, join(dirname(kernel), "callers", basename(kernel)), headerOf(kernel)),
  ];
  const program = (source: string, flags: readonly string[]): string => {
    const command = [driver, ...FLAGS, ...objects];
    return stored("program", [...command, ...flags, ...contents([source, ...headerOf(source)])], (path) =>
      execute([...command, source, ...flags, "-lm", "-o", path]),
    );
  };
  const checksum = (source: string, flags: readonly string[]): string => {
    const exact = program(source, [...flags, "-ffp-contract=off"]);
    const output = stored("output", [exact], (path) =>
      writeFileSync(path, execute([exact, "once"], THREADS).stdout),
    );
    return readFileSync(output, "utf8").split(" ")[1]!;
  };
  const withPolly = (): string => {
    const flags = (names: readonly string[]): string[] => [
      ...names.flatMap((name) => ["-mllvm", name]),
      "-lgomp",
    ];
    const basic = ["-polly", ...(serial ? [] : ["-polly-parallel"]), "-polly-vectorizer=stripmine"];
    // Load hoisting lets Polly take on more kernels, and makes it or its program crash on some.
    const choice = stored("polly", [driver, ...basic, ...objects, ...contents([kernel])], (path) => {
      try {
        const hoisting = program(kernel, flags([...basic, "-polly-invariant-load-hoisting"]));
        execute([hoisting, "once"], THREADS);
        writeFileSync(path, basename(hoisting));
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        writeFileSync(path, basename(program(kernel, flags(basic))));
      }
    });
    return join(dirname(choice), readFileSync(choice, "utf8"));
  };

  const original = program(kernel, []);
  const polly = compiler === "clang" ? withPolly() : undefined;
  const source = rewrite(kernel, serial);
  if (readFileSync(source).equals(readFileSync(kernel)))
    return { original, polly, rewritten: original, source, isIdentical: true };
  const openmp = [serial ? "-fopenmp-simd" : "-fopenmp"];
  // GCC 12 fuses the products and sums of complex numbers when it vectorises, even under -ffp-contract=off.
  const reference = checksum(kernel, compiler === "gcc" ? ["-fno-tree-vectorize"] : []);
  const isIdentical = checksum(source, openmp) === reference;
  return { original, polly, rewritten: program(source, openmp), source, isIdentical };
}
