import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { InputError } from "@x/base";
import { type LoopExtent, originsOf, withAnnex } from "../annex";
import type { ActiveText, CompiledFortran, FortranCompilation } from "../compiler";
import { firstError } from "../diagnostics";
import { withoutSentinel } from "../source/lines";
import { findDoConstructs } from "../source/loops";
import { readStatements } from "../source/statements";
import { readSymbols } from "../symbols";
import { readSource, type Source, textOf } from "./sources";

/**
 * At -O1 flang turns array assignments and most intrinsics into loops, where -O0 calls its library. The limit then
 * skips every pass of LLVM's.
 */
const EMIT_IR = ["-emit-llvm", "-O1", "-mllvm", "-opt-bisect-limit=0", "-debug-info-kind=standalone"];

/** The longest string that V8 can hold is just above this. */
const MAX_OUTPUT_BYTES = 500 * 2 ** 20;

/** One compilation, in a folder of its own, where flang can neither meet nor replace the modules of the user's build. */
class Build {
  /** The folders of the modules that are compiled so far. */
  readonly #modules: string[] = [];

  constructor(
    readonly program: string,
    readonly folder: string,
    readonly openmp: boolean,
    readonly unit: FortranCompilation,
  ) {}

  /** Compiles a source's modules into `store`, unless it has them for the same text, flags and `needed` modules. */
  async addModules(source: Source, needed: readonly string[], store: string): Promise<string> {
    const { openmp, unit } = this;
    const key = [source.flags.kept, source.folders, textOf(source), needed, openmp, unit.lowersDirectives];
    const own = join(store, createHash("sha256").update(JSON.stringify(key)).digest("hex").slice(0, 32));
    if (!existsSync(own)) {
      const draft = await mkdtemp(join(store, "draft-"));
      try {
        await this.run(source, ["-fsyntax-only"], draft);
        // Another thread may have been quicker.
        await rename(draft, own).catch((error: unknown) => existsSync(own) || Promise.reject(error));
      } finally {
        await rm(draft, { recursive: true, force: true });
      }
    }
    this.#modules.push(own);
    return own;
  }

  /** flang's standard output. It writes the source's modules into `cwd`. */
  async run(source: Source, args: readonly string[], cwd = this.folder): Promise<string> {
    const { lowersDirectives, signal } = this.unit;
    const { kept, form } = source.flags;
    const isEmulated = this.openmp && !lowersDirectives;
    const lines = source.lines.map(({ text }) => (isEmulated ? withoutSentinel(text, form) : text));
    const file = join(this.folder, form.isFixed ? "source.f" : "source.f90");
    await writeFile(file, `${lines.join("\n")}\n`);
    const all = [
      ...["-fc1", "-w", ...kept, ...[...this.#modules, ...source.folders].map((folder) => `-I${folder}`)],
      ...(lowersDirectives ? ["-fopenmp", "-fopenmp-version=52"] : isEmulated ? ["-D_OPENMP=201811"] : []),
      ...[...args, file],
    ];
    return new Promise((resolve, reject) => {
      execFile(this.program, all, { cwd, signal, maxBuffer: MAX_OUTPUT_BYTES }, (error, stdout, stderr) => {
        if (error === null) resolve(stdout);
        else if (signal?.aborted) reject(signal.reason);
        else reject(new InputError(firstError(stderr || error.message, source.lines, source.path)));
      });
    });
  }
}

/** The same source must give the same IR each time. The source's path is in a string, whose symbol spells it too. */
function withoutFolder(ir: string, name: string): string {
  const symbol = new RegExp(`^@(_QQcl\\w+) = .*${name}`, "m").exec(ir)?.[1];
  return (symbol ? ir.replaceAll(symbol, "_QQcl.source") : ir).replaceAll(name, "_".repeat(name.length));
}

function loopsOf(source: Source): LoopExtent[] {
  return findDoConstructs(readStatements(textOf(source), source.flags.form)).map(
    ({ kind, start, end = start }) => ({
      isCounted: kind === "counted" || kind === "concurrent",
      isEndless: kind === "endless",
      line: start.line,
      column: start.column,
      endLine: end.endLine,
      endColumn: end.column,
    }),
  );
}

/** The modules of the build that flang itself has compiled, such as a library's. Those of other compilers are no use. */
async function readyModules({ folders }: Source): Promise<string[]> {
  const lists = folders.map(async (folder) =>
    (await readdir(folder).catch(() => []))
      .filter((name) => name.endsWith(".mod"))
      .map((name) => join(folder, name)),
  );
  return (await Promise.all(lists)).flat();
}

async function compileAs(
  build: Build,
  source: Source,
  modules: readonly Source[],
  store: string,
): Promise<CompiledFortran> {
  const folders = new Map<string, string>();
  let failure: unknown;
  for (const [index, { defined, used }] of (build.unit.modules ?? []).entries()) {
    const needed = used.flatMap((name) => folders.get(name) ?? []);
    // A module that is used only under an `#if` need not compile.
    const folder = await build.addModules(modules[index]!, needed, store).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      failure ??= error;
    });
    if (folder !== undefined) for (const name of defined) folders.set(name, folder);
  }
  const dump = await build.run(source, ["-fdebug-dump-symbols"]).catch((error: unknown) => {
    throw (/module file/.test(String(error)) && failure) || error;
  });
  await build.run(source, [...EMIT_IR, "-o", "source.ll"]);
  const ir = withoutFolder(await readFile(join(build.folder, "source.ll"), "utf8"), basename(build.folder));
  const scopes = readSymbols(dump);
  const isUsed = (path: string): boolean => scopes.some(({ name }) => path.endsWith(`${name}.mod`));
  return {
    ir: withAnnex(ir, { scopes, origins: originsOf(source.lines), loops: loopsOf(source) }),
    form: source.flags.form,
    lines: source.lines,
    openmp: build.openmp,
    ignoredFlags: source.flags.unrecognized,
    inputs: [
      ...new Set([source, ...modules].flatMap(({ inputs }) => inputs)),
      ...(await readyModules(source)).filter(isUsed),
    ],
  };
}

/** @param store Keeps compiled modules for later calls. Without it, each call compiles all that it needs. */
export async function compile(
  program: string,
  store: string | undefined,
  unit: FortranCompilation,
): Promise<CompiledFortran> {
  const [source, ...modules] = [unit, ...(unit.modules ?? [])].map((file) =>
    readSource(file, unit.buffers ?? {}),
  );
  const { unsupported, openmp } = source!.flags;
  if (unsupported.length > 0) {
    const message = `${unsupported[0]} changes what the program means, and flang doesn't have it`;
    throw new InputError({ file: source!.path, message });
  }
  const folder = await mkdtemp(join(tmpdir(), "loopscope-"));
  try {
    const modulesIn = store ?? join(folder, "modules");
    await mkdir(modulesIn, { recursive: true, mode: 0o700 });
    const attempt = (withOpenmp: boolean) =>
      compileAs(new Build(program, folder, withOpenmp, unit), source!, modules, modulesIn);
    // A patched program is built with OpenMP, so that is the program to analyse.
    return await attempt(unit.lowersDirectives || openmp !== false).catch((error: unknown) => {
      const mayDiffer = [source!, ...modules].some((each) => /[!c*]\$|_OPENMP/i.test(textOf(each)));
      if (!(error instanceof InputError) || openmp !== undefined || unit.lowersDirectives || !mayDiffer)
        throw error;
      return attempt(false).catch(() => Promise.reject(error));
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Gives flang's preprocessor the source with a numbered statement for each line, and sees which are left. */
export async function readActive(
  program: string,
  unit: FortranCompilation,
  openmp: boolean,
): Promise<ActiveText> {
  const source = readSource(unit, unit.buffers ?? {});
  const { form } = source.flags;
  const own = readStatements(textOf(source), form).filter(({ kind }) => kind === "preprocessor");
  if (!own.some(({ compact }) => compact.startsWith("#if"))) return { lines: source.lines, form };
  const kept = new Set(
    own.flatMap(({ line, endLine }) => Array.from({ length: endLine - line + 1 }, (_, at) => line + at - 1)),
  );
  const lines = source.lines.map((line, at) =>
    kept.has(at) ? line : { ...line, text: `      loopscope=${at}` },
  );
  const folder = await mkdtemp(join(tmpdir(), "loopscope-"));
  try {
    const output = await new Build(program, folder, openmp, unit).run({ ...source, lines }, ["-E"]);
    for (const [, at] of output.matchAll(/loopscope *= *(\d+)/g)) kept.add(Number(at));
    return { lines: source.lines.map((line, at) => (kept.has(at) ? line : { ...line, text: "" })), form };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
