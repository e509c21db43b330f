import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Diagnostic, InputError } from "@x/base";
import { languageOf, parseCompileDatabase } from "@x/clang";
import { EXTENSIONS, isFortranFile } from "@x/flang";
import { type OrderOptions, orderModules } from "@x/flang/node";
import { toDiagnostic } from "../to-diagnostic";
import type { Buffers, Unit } from "../unit";
import { displayPath, readStream, readText, statOf } from "./files";

/** The units that some paths stand for, in a fixed order, and what was wrong with the others. */
export interface Discovery {
  readonly units: Unit[];
  readonly errors: Diagnostic[];
  readonly notes: Diagnostic[];
}

const DATABASES = ["compile_commands.json", "build/compile_commands.json"];
const LOOKS_LIKE_IR =
  /^(; ModuleID|source_filename =|target (triple|datalayout) =|\s*(define|declare) [^\n]*@)/m;

export async function discover(
  paths: readonly string[],
  flags: readonly string[],
  buffers: Buffers,
): Promise<Discovery> {
  const found: Discovery = { units: [], errors: [], notes: [] };
  for (const path of new Set(paths)) {
    try {
      for (const unit of await unitsOf(path, flags, buffers, found.notes)) {
        if (unit instanceof InputError) found.errors.push(unit.diagnostic);
        else found.units.push(unit);
      }
    } catch (error) {
      found.errors.push(toDiagnostic(error, path));
    }
  }
  return { ...found, units: withModules(found.units, { buffers }) };
}

/** The same units, each Fortran one with the files of its modules. */
export function withModules(units: readonly Unit[], options: OrderOptions): Unit[] {
  const own = units.filter(({ kind }) => kind === "fortran");
  const orders = new Map(orderModules(own, options).map((modules, index) => [own[index], modules]));
  return units.map((unit) => (orders.has(unit) ? { ...unit, modules: orders.get(unit) } : unit));
}

/** What a file is, as far as its name tells. */
export function kindOf(file: string): Unit["kind"] {
  return isFortranFile(file) ? "fortran" : /\.ll$/i.test(file) ? "ir" : "source";
}

async function unitsOf(
  path: string,
  flags: readonly string[],
  buffers: Buffers,
  notes: Diagnostic[],
): Promise<(Unit | InputError)[]> {
  if (path === "-") return [fromText("<stdin>", await readStream(path, "<stdin>"), flags)];
  if (Object.hasOwn(buffers, resolve(path))) return [fromFile(path, flags, buffers)];
  const stats = statOf(path);
  if (stats.isDirectory()) return fromFolder(path, flags, notes);
  if (!stats.isFile()) return [fromText(path, await readStream(path, path), flags)];
  if (/\.json$/i.test(path)) return fromDatabase(path, flags, notes);
  if (/\.ll$/i.test(path) && stats.size > 0) return [{ kind: "ir", name: path, file: path }];
  return [fromFile(path, flags, buffers)];
}

function fromFile(path: string, flags: readonly string[], buffers: Buffers): Unit {
  const { text, ...unit } = fromText(path, readText(path, buffers), flags);
  // clang reads a source from the disk, in whatever encoding it has.
  return unit.kind === "ir" ? { ...unit, text } : unit;
}

function fromText(name: string, text: string, flags: readonly string[]): Unit {
  if (text.trim() === "") throw new InputError({ file: name, line: 1, message: "the file is empty" });
  if (languageOf(name) !== undefined) return { kind: "source", name, file: name, text, flags };
  if (isFortranFile(name) || /^-x ?f(77|95)/m.test(flags.join("\n").replaceAll("-x\n", "-x")))
    return { kind: "fortran", name, file: name, text, flags };
  if (text.includes("\0"))
    throw new InputError({ file: name, line: 1, message: "not C, C++, Fortran or LLVM IR text" });
  return { kind: LOOKS_LIKE_IR.test(text) ? "ir" : "source", name, file: name, text, flags };
}

function fromDatabase(file: string, flags: readonly string[], notes: Diagnostic[]): (Unit | InputError)[] {
  const readResponse = (path: string) => (existsSync(path) ? readText(path) : undefined);
  const assumed = new Set<string>();
  const entries = parseCompileDatabase(readText(file), {
    file: displayPath(resolve(file)),
    readText: readResponse,
    flags,
    alsoLists: isFortranFile,
    onNote: (message) => assumed.add(message),
  });
  for (const message of assumed) notes.push({ file, message });
  if (entries.length === 0) throw new InputError({ file, message: "it lists no C, C++ or Fortran file" });
  return entries.map((entry) => {
    if (entry instanceof InputError) return entry;
    const directory = resolve(entry.directory ?? ".");
    const name = displayPath(resolve(directory, entry.file));
    if (!existsSync(directory))
      return new InputError({ file: name, message: `its directory, ${directory}, is missing` });
    return { ...entry, kind: isFortranFile(name) ? "fortran" : "source", name, directory };
  });
}

/** The compile database of a project's top folder. */
export function findDatabase(folder: string): string | undefined {
  return DATABASES.map((name) => join(folder, name)).find(existsSync);
}

async function fromFolder(
  folder: string,
  flags: readonly string[],
  notes: Diagnostic[],
): Promise<(Unit | InputError)[]> {
  const database = findDatabase(folder);
  if (database !== undefined) {
    notes.push({ file: folder, message: `using the files and flags in ${database}` });
    return fromDatabase(database, flags, notes);
  }
  const { glob } = await import("tinyglobby");
  const ignore = ["**/node_modules/**", "**/CMakeFiles/**"];
  const names = await glob(`**/*.{c,cc,cpp,cxx,c++,ll,${EXTENSIONS}}`, {
    cwd: folder,
    ignore,
    caseSensitiveMatch: false,
  });
  if (names.length === 0)
    throw new InputError({ file: folder, message: "no C, C++, Fortran or LLVM IR file in this folder" });
  const includes = `-I${join(folder, "include")}`;
  return names.sort().map((name) => {
    const file = join(folder, name);
    const kind = kindOf(name);
    return {
      kind,
      name: file,
      file,
      flags: [...flags, (kind === "fortran" ? "-I" : "-iquote") + folder, includes],
    };
  });
}
