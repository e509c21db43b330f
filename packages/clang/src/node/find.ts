import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, delimiter, isAbsolute, resolve } from "node:path";
import { InputError } from "@x/base";
import { CompileError, type Compiler } from "../compiler";
import { filterFlags } from "../flags";
import { createWasmCompiler, type WasmOptions } from "../wasm/compiler";
import { systemCompiler } from "./system";

/** Which clang to use. */
export interface FindOptions extends Pick<WasmOptions, "onProgress"> {
  /** A program's name or path, or `wasm`. By default the system's, and otherwise the WebAssembly build. */
  readonly clang?: string;
}

const OLDEST_VERSION = 14;

const LINUX_TARGETS: Partial<Record<NodeJS.Architecture, string>> = {
  arm64: "aarch64-unknown-linux-gnu",
  arm: "armv7-unknown-linux-gnueabihf",
  ia32: "i686-pc-linux-gnu",
  riscv64: "riscv64-unknown-linux-gnu",
  ppc64: "powerpc64le-unknown-linux-gnu",
  s390x: "s390x-unknown-linux-gnu",
};

/** `clang` on the `PATH`, else the newest `clang-NN`, if its version is 14 or later. */
export function findSystemCompiler(): Compiler | undefined {
  const folders = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && existsSync(folder));
  const usable = (program: string) => {
    const compiler = systemCompiler(program);
    return compiler !== undefined && compiler.version >= OLDEST_VERSION ? compiler : undefined;
  };
  const versioned = () =>
    folders
      .flatMap(
        (folder) => orUndefined(() => readdirSync(folder))?.filter((name) => /^clang-\d+$/.test(name)) ?? [],
      )
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
  return (
    usable("clang") ??
    versioned().reduce<Compiler | undefined>((found, name) => found ?? usable(name), undefined)
  );
}

/**
 * The clang to compile with. Throws an `InputError` if the one that was asked for can't be used.
 * @example
 * ```ts
 * import { findCompiler } from "@x/clang/node";
 *
 * const { ir } = await findCompiler().compile({ file: "next.c", text: "int next(int x) { return x + 1; }" });
 * console.log(ir.includes("add nsw i32")); // → true
 * ```
 */
export function findCompiler({ clang, onProgress }: FindOptions = {}): Compiler {
  const wasm = createWasmCompiler({
    onProgress,
    readFile: (path) => orUndefined(() => readFileSync(path)),
    directory: process.cwd(),
    libraryFolders: ["/usr/local/include", "/usr/include"],
    target: process.platform === "linux" ? LINUX_TARGETS[process.arch] : undefined,
  });
  if (clang === "wasm") return wasm;
  if (clang === undefined) {
    const system = findSystemCompiler();
    return system === undefined ? wasm : withStandInLibrary(system, wasm);
  }
  // Compilations run in other folders.
  const compiler = systemCompiler(basename(clang) === clang ? clang : resolve(clang));
  if (compiler === undefined) throw new InputError({ file: clang, message: "not found, or not a clang" });
  if (compiler.version >= OLDEST_VERSION) return compiler;
  throw new InputError({
    file: clang,
    message: `clang ${compiler.version} is too old: ${OLDEST_VERSION} or later is needed`,
  });
}

/** The system's clang, except for another target whose C library isn't installed: the WebAssembly one brings its own. */
function withStandInLibrary(system: Compiler, wasm: Compiler): Compiler {
  return {
    ...system,
    compile: (unit) =>
      system.compile(unit).catch(async (error: unknown) => {
        const isCross = filterFlags(unit.flags ?? []).kept.some((flag) => flag.startsWith("--target="));
        if (
          !isCross ||
          !(error instanceof CompileError && error.diagnostic.message.endsWith("file not found"))
        )
          throw error;
        const compiled = await wasm.compile(unit);
        return { ...compiled, dialect: { ...compiled.dialect, hasStandInLibrary: true } };
      }),
    inspect: (unit, dialect, ...rest) =>
      (dialect.hasStandInLibrary ? wasm : system).inspect(unit, dialect, ...rest),
  };
}

/** What isn't there, or can't be read, is no candidate. */
function orUndefined<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
