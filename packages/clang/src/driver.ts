import { type Compilation, type Compiled, CompileError, type Compiler } from "./compiler";
import { parseDiagnostics, rejectedFlags } from "./diagnostics";
import { asOperand, filterFlags, type Language, languageOf } from "./flags";
import { OMP_HEADER } from "./omp-header";
import { normalize } from "./paths";
import { definedFunctions, type Preprocessed, readPreprocessed } from "./preprocessed";

/** One run of clang. */
export interface Invocation {
  readonly args: readonly string[];
  /** The file to compile, which `args` doesn't name. */
  readonly file: string;
  /** Its content, if it is not on disk. */
  readonly text: string | undefined;
  readonly directory: string | undefined;
  /** System headers to provide, by name. */
  readonly headers: Readonly<Record<string, string>>;
}

export interface Output {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Backend extends Omit<Compiler, "compile"> {
  run(invocation: Invocation): Promise<Output>;
}

/** What to take a file for. A failure may lead to another dialect. */
interface Dialect {
  readonly language: Language;
  readonly flags: readonly string[];
  readonly openmp: boolean;
  readonly withOmpHeader: boolean;
}

/**
 * After the user's flags. Paths in debug information stay as written, because none is shortened against `/`, and a
 * class is described even if its constructor is in another file.
 */
const EMIT_IR = [
  ...["-Xclang", "-disable-llvm-passes", "-g", "-fno-discard-value-names", "-fdebug-compilation-dir=/"],
  ...["-fstandalone-debug", "-S", "-emit-llvm"],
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
  return { name: backend.name, version: backend.version, compile: (unit) => compile(backend, unit) };
}

async function compile(backend: Backend, unit: Compilation): Promise<Compiled> {
  const { kept, unrecognized, language: forced, openmp } = filterFlags(unit.flags ?? []);
  const stated = unit.language ?? forced;
  const language = stated ?? languageOf(unit.file) ?? "c";
  const first: Dialect = { language, flags: kept, openmp, withOmpHeader: openmp };
  const dialects = [first];
  const mayBeCxx = stated === undefined && (unit.file.endsWith(".h") || languageOf(unit.file) === undefined);
  if (mayBeCxx) dialects.push({ ...first, language: "c++" });
  if ((mayBeCxx || language === "c++") && !kept.some(isStandard)) {
    dialects.push({ ...first, language: "c++", flags: [...kept, "-std=gnu++20"] });
  }
  // Where file names ignore case, .C is often C.
  if (stated === undefined && /\.[CH]$/.test(unit.file)) dialects.push({ ...first, language: "c" });
  let failure: CompileError | undefined;
  for (const dialect of dialects) {
    try {
      const compiled = await compileAs(backend, unit, dialect);
      return { ...compiled, ignoredFlags: [...unrecognized, ...compiled.ignoredFlags] };
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      failure ??= error;
    }
  }
  throw failure;
}

async function compileAs(backend: Backend, unit: Compilation, dialect: Dialect): Promise<Compiled> {
  const run = (args: readonly string[], source = unit) => runClang(backend, source, dialect, args);
  const again = (changes: Partial<Dialect>) => compileAs(backend, unit, { ...dialect, ...changes });
  let source: Preprocessed;
  try {
    source = readPreprocessed(await run(["-E", ...(dialect.openmp ? ["-fopenmp", ...OPENMP_5] : [])]));
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    if (!dialect.withOmpHeader && error.diagnostic.message.startsWith("'omp.h'"))
      return again({ withOmpHeader: true });
    const rejected = rejectedFlags(error.errors, dialect.flags);
    if (rejected.length === 0) throw error;
    const compiled = await again({ flags: dialect.flags.filter((flag) => !rejected.includes(flag)) });
    return { ...compiled, ignoredFlags: [...rejected, ...compiled.ignoredFlags] };
  }
  // Only -fopenmp expands the macros in a directive.
  if (!dialect.openmp && source.lines.some(({ text }) => /^\s*#\s*pragma\s+omp\b/.test(text))) {
    return again({ openmp: true, withOmpHeader: true });
  }
  const emit = [...(dialect.openmp ? OPENMP_5 : []), ...EMIT_IR];
  const withEverything = () => run([...emit, "-femit-all-decls"]);
  // Emitting every function of the vector intrinsics' headers takes megabytes, and fails on clang 14.
  const hasIntrinsics = source.systemFiles.some((file) => /(intrin|arm_neon|arm_sve|altivec)\.h$/.test(file));
  const withUsersFunctions = () =>
    dialect.language === "c"
      ? run(emit, referringTo(definedFunctions(source.lines), unit))
      : withEverything();
  const ir = await (hasIntrinsics ? withUsersFunctions() : withEverything()).catch((error: unknown) => {
    // A function that nothing calls may be impossible to emit, for want of a target feature.
    const mayBeUnused =
      error instanceof CompileError && (hasIntrinsics || /target feature/.test(error.message));
    if (!mayBeUnused) throw error;
    return run(emit);
  });
  const systemFiles = new Set(source.systemFiles.map(normalize));
  return {
    ir,
    lines: source.lines,
    isSystemFile: (file) => systemFiles.has(normalize(file)) || /(^|[\\/])omp\.h$/.test(file),
    ignoredFlags: [],
  };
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
): Promise<string> {
  const { ok, stdout, stderr } = await backend.run({
    args: [
      ...["-x", dialect.language],
      // These two make the IR the same whichever version runs.
      ...(dialect.language === "c++" && !dialect.flags.some(isStandard) ? ["-std=gnu++17"] : []),
      ...(backend.version >= 20 ? ["-fno-pointer-tbaa"] : []),
      // The driver would replace an included file with GCC's precompiled header beside it.
      ...dialect.flags.flatMap((flag) => (flag.startsWith("-include") ? ["-Xclang", flag] : flag)),
      ...ALWAYS,
      ...args,
      ...["-o", "-"],
    ],
    file: asOperand(unit.file),
    text: unit.text,
    directory: unit.directory,
    headers: dialect.withOmpHeader ? { "omp.h": OMP_HEADER } : {},
  });
  if (ok) return stdout;
  const [first = { file: unit.file, message: "clang failed", help: stderr.slice(0, 2000) }, ...others] =
    parseDiagnostics(stderr)
      .filter(({ severity }) => severity === "error")
      .map(({ severity: _, ...error }) => ({ file: unit.file, ...error }));
  throw new CompileError([first, ...others]);
}

function isStandard(flag: string): boolean {
  return flag.startsWith("-std=") || flag === "-ansi";
}
