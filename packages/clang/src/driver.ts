import { convertedToUtf8, type SourceReader } from "./charset";
import {
  type Compilation,
  type CompiledData,
  CompileError,
  type Compiler,
  compiledFrom,
  type Dialect,
  type Inputs,
} from "./compiler";
import { parseDiagnostics, searchPathIn } from "./diagnostics";
import { asOperand, filterFlags, type Language, languageOf } from "./flags";
import { OMP_HEADER } from "./omp-header";
import { definedFunctions, readPreprocessed } from "./preprocessed";
import { replacementsFor, unsupportedFlag } from "./rejected-flags";

/** The name under which a back end provides the preamble. */
export const PREAMBLE: string = "loopscope-preamble.h";

/** One run of clang. */
export interface Invocation {
  readonly args: readonly string[];
  /** The file to compile, which `args` doesn't name. */
  readonly file: string;
  /** Its content, if it is not on disk. */
  readonly text: string | undefined;
  readonly buffers: NonNullable<Compilation["buffers"]>;
  readonly directory: string | undefined;
  /** System headers to provide, by name. */
  readonly headers: Readonly<Record<string, string>>;
  /** A header to read first, and the arguments with which to precompile it. Without them it is read as text. */
  readonly preamble: { readonly text: string; readonly args: readonly string[] | undefined } | undefined;
  readonly signal: AbortSignal | undefined;
  /** Takes standard output in place of the result. */
  readonly onOutput: ((piece: string) => void) | undefined;
}

export interface Output {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
  /** From a back end whose paths are not the host's, so that clang's own output can't tell. */
  readonly inputs?: Inputs;
}

export interface Backend extends Omit<Compiler, "compile" | "inspect" | "compilePreprocessed"> {
  run(invocation: Invocation): Promise<Output>;
  readonly read: SourceReader;
}

/**
 * After the user's flags. Paths in debug information stay as written, because none is shortened against `/`, and a
 * class is described even if its constructor is in another file. MSVC and AIX targets have columns only on request.
 */
const EMIT_IR = [
  ...["-Xclang", "-disable-llvm-passes", "-g", "-fno-discard-value-names", "-fdebug-compilation-dir=/"],
  ...["-fstandalone-debug", "-gcolumn-info", "-S", "-emit-llvm"],
];
const ALWAYS = [
  "-O1",
  "-U_FORTIFY_SOURCE",
  "-Wno-everything",
  "-fno-color-diagnostics",
  "-fno-crash-diagnostics",
];
const OPENMP_5 = ["-U_OPENMP", "-D_OPENMP=201811"];

export function createCompiler(backend: Backend): Compiler {
  const { name, version, identity } = backend;
  return {
    name,
    version,
    identity,
    compile: async (unit) => compiledFrom(await compile(backend, unit)),
    inspect: async (unit, dialect, args, onOutput) =>
      (await runClang(backend, unit, dialect, args, onOutput)).stdout,
    async compilePreprocessed(unit, dialect, text, everything) {
      const flags = dialect.flags.filter((flag) => !flag.startsWith("-include"));
      const input = ["-x", dialect.language === "c" ? "cpp-output" : "c++-cpp-output"];
      const args = [...input, ...EMIT_IR, ...(everything ? ["-femit-all-decls"] : [])];
      return (await runClang(backend, { ...unit, file: "<preprocessed>", text }, { ...dialect, flags }, args))
        .stdout;
    },
  };
}

async function compile(backend: Backend, unit: Compilation): Promise<CompiledData> {
  const { kept, unrecognized, language: forced, openmp, charset } = filterFlags(unit.flags ?? []);
  const unsupported = unsupportedFlag(kept);
  if (unsupported !== undefined)
    throw new CompileError([
      { file: unit.file, message: `${unsupported} changes the widths of types, and clang doesn't have it` },
    ]);
  const stated = unit.language ?? forced;
  const language = stated ?? languageOf(unit.file) ?? "c";
  // A patched program is built with OpenMP, so that is the program to analyse.
  const first: Dialect = { language, flags: kept, openmp: openmp || !unit.flags?.includes("-fno-openmp") };
  const dialects = [first];
  const mayBeCxx = stated === undefined && (unit.file.endsWith(".h") || languageOf(unit.file) === undefined);
  if (mayBeCxx) dialects.push({ ...first, language: "c++" });
  if ((mayBeCxx || language === "c++") && !kept.some((flag) => isStandardOf("c++", flag))) {
    dialects.push({ ...first, language: "c++", flags: [...kept, "-std=gnu++20"] });
  }
  // Where file names ignore case, .C is often C.
  if (stated === undefined && /\.[CH]$/.test(unit.file)) dialects.push({ ...first, language: "c" });
  if (first.openmp && !openmp) dialects.push({ ...first, openmp: false });
  let failure: CompileError | undefined;
  for (const dialect of dialects) {
    try {
      const compiled = await compileAs(backend, unit, dialect, charset);
      return { ...compiled, ignoredFlags: [...unrecognized, ...compiled.ignoredFlags] };
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      failure ??= error;
    }
  }
  throw failure;
}

async function compileAs(
  backend: Backend,
  unit: Compilation,
  dialect: Dialect,
  charset: string | undefined,
): Promise<CompiledData> {
  const run = async (args: readonly string[], source = unit) =>
    (await runClang(backend, source, dialect, args)).stdout;
  let output: Output;
  try {
    // Only -fopenmp expands the macros in a directive.
    output = await runClang(backend, unit, dialect, [
      "-E",
      "-Xclang",
      "-v",
      ...(dialect.openmp ? ["-fopenmp"] : []),
    ]);
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    const replacements = replacementsFor(error.errors, dialect.flags);
    if (replacements.size === 0) throw error;
    const flags = dialect.flags.flatMap((flag) => replacements.get(flag) ?? flag);
    const compiled = await compileAs(backend, unit, { ...dialect, flags }, charset);
    return { ...compiled, ignoredFlags: [...replacements.keys(), ...compiled.ignoredFlags] };
  }
  const source = readPreprocessed(output.stdout);
  // Converting moves the columns of a line, so it isn't done for the sake of comments.
  if (charset !== undefined && source.lines.some(({ text }) => /\P{ASCII}/u.test(text))) {
    const files = [unit.file, ...source.includedFiles].filter((file) => !source.systemFiles.includes(file));
    return compileAs(backend, convertedToUtf8(unit, files, charset, backend.read), dialect, undefined);
  }
  const withEverything = () => run([...EMIT_IR, "-femit-all-decls"]);
  // Emitting every function of the vector intrinsics' headers takes megabytes, and fails on clang 14.
  const hasIntrinsics = source.systemFiles.some((file) => /(intrin|arm_neon|arm_sve|altivec)\.h$/.test(file));
  const withUsersFunctions = () =>
    dialect.language === "c"
      ? run(EMIT_IR, referringTo(definedFunctions(source.lines), unit))
      : withEverything();
  const ir = await (hasIntrinsics ? withUsersFunctions() : withEverything()).catch((error: unknown) => {
    // A function that nothing calls may be impossible to emit, for want of a target feature.
    const mayBeUnused =
      error instanceof CompileError && (hasIntrinsics || /target feature/.test(error.message));
    if (!mayBeUnused) throw error;
    return run(EMIT_IR);
  });
  const inputs = output.inputs ?? {
    files: [unit.file, ...source.includedFiles],
    searchPath: searchPathIn(output.stderr),
  };
  return { ir, lines: source.lines, systemFiles: source.systemFiles, ignoredFlags: [], dialect, inputs };
}

/** The unit, followed by a use of each function, which makes clang emit it. */
function referringTo(functions: readonly string[], unit: Compilation): Compilation {
  const uses = `\n__attribute__((used)) static void *const __loopscope_used[] = {0, ${functions.map((name) => `(void *)${name}`).join(", ")}};\n`;
  if (unit.text !== undefined) return { ...unit, text: unit.text + uses };
  return { ...unit, file: "<used functions>", text: `#include "${unit.file}"${uses}` };
}

async function runClang(
  backend: Backend,
  unit: Compilation,
  dialect: Dialect,
  args: readonly string[],
  onOutput?: Invocation["onOutput"],
): Promise<Output> {
  // GCC passes over the standard of the other language.
  const flags = dialect.flags.filter(
    (flag) => !flag.startsWith("-std=") || isStandardOf(dialect.language, flag),
  );
  const common = [
    // These two make the IR the same whichever version runs.
    ...(dialect.language === "c++" && !flags.some((flag) => isStandardOf("c++", flag))
      ? ["-std=gnu++17"]
      : []),
    ...(backend.version >= 20 ? ["-fno-pointer-tbaa"] : []),
    // The driver would replace an included file with GCC's precompiled header beside it.
    ...flags.flatMap((flag) => (flag.startsWith("-include") ? ["-Xclang", flag] : flag)),
    ...ALWAYS,
    ...(dialect.openmp ? OPENMP_5 : []),
  ];
  const output = await backend.run({
    args: ["-x", dialect.language, ...common, ...args, "-o", "-"],
    preamble:
      unit.preamble === undefined
        ? undefined
        : {
            text: unit.preamble,
            args: args.includes("-E") ? undefined : ["-x", `${dialect.language}-header`, ...common],
          },
    file: asOperand(unit.file),
    text: unit.text,
    buffers: unit.buffers ?? {},
    directory: unit.directory,
    headers: { "omp.h": OMP_HEADER },
    onOutput,
    signal: unit.signal,
  });
  unit.signal?.throwIfAborted();
  if (output.ok) return output;
  const { stderr } = output;
  const [first = { file: unit.file, message: "clang failed", help: stderr.slice(0, 2000) }, ...others] =
    parseDiagnostics(stderr)
      .filter(({ severity }) => severity === "error")
      .map(({ severity: _, ...error }) => ({ file: unit.file, ...error }));
  throw new CompileError([first, ...others]);
}

function isStandardOf(language: Language, flag: string): boolean {
  return flag === "-ansi" || (flag.startsWith("-std=") && flag.includes("++") === (language === "c++"));
}
