import { readdirSync } from "node:fs";
import { dirname, join, parse, resolve, sep } from "node:path";
import { entryOf, InputError, once } from "@x/base";
import type { FortranCompilation, FortranFile, ModuleFile } from "../compiler";
import { isFortranFile } from "../source/form";
import { readStatements } from "../source/statements";
import { findModuleNames, type ModuleNames } from "../source/units";
import { type Buffers, readSource, textOf } from "./sources";

/** The modules that come with the compiler. */
const INTRINSIC = /^(iso_(c_binding|fortran_env)|ieee_(arithmetic|exceptions|features)|omp_lib(_kinds)?)$/;

/** What else {@link orderModules} may look at. */
export interface OrderOptions extends Pick<FortranCompilation, "buffers"> {
  /** The other files of the build. */
  readonly others?: readonly FortranFile[];
}

interface Scanned extends ModuleNames {
  readonly file: FortranFile;
  readonly path: string;
  readonly folders: readonly string[];
}

function scan({ file, text, directory, flags }: FortranFile, buffers: Buffers): Scanned {
  const plain = { file, text, directory, flags };
  const path = resolve(directory ?? ".", file);
  try {
    const source = readSource(plain, buffers);
    const names = findModuleNames(readStatements(textOf(source), source.flags.form));
    return { file: plain, path, folders: source.folders, ...names };
  } catch (error) {
    // Compiling the file reports this.
    if (error instanceof InputError) return { file: plain, path, folders: [], defined: [], used: [] };
    throw error;
  }
}

function sourcesIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter(isFortranFile).sort();
  } catch {
    return [];
  }
}

/** Of several files that define a module, the one in the nearest folder, and there the one that is named after it. */
function nearest(user: Scanned, name: string, candidates: readonly Scanned[]): Scanned | undefined {
  const own = dirname(user.path).split(sep);
  const distance = ({ path }: Scanned): number => {
    const parts = dirname(path).split(sep);
    const differing = own.findIndex((part, at) => part !== parts[at]);
    const steps = own.length + parts.length - 2 * (differing < 0 ? own.length : differing);
    return 2 * steps + Number(parse(path).name.toLowerCase() !== name);
  };
  return candidates
    .filter(({ defined }) => defined.includes(name))
    .sort((a, b) => distance(a) - distance(b))[0];
}

/**
 * For each file, those that define the modules which it needs, in an order in which they compile. A module that none of
 * `files` and `others` defines is looked for in the sources beside its user, and in the folders of `-I`.
 */
export function orderModules(
  files: readonly FortranFile[],
  { others = [], buffers = {} }: OrderOptions = {},
): ModuleFile[][] {
  const given = files.map((file) => scan(file, buffers));
  const known = once(() => [...given, ...others.map((file) => scan(file, buffers))]);
  const neighbours = new Map<string, Scanned[]>();
  const beside = ({ file: { directory, flags }, folders }: Scanned): Scanned[] =>
    folders.flatMap((folder) =>
      entryOf(neighbours, JSON.stringify([folder, directory, flags]), () =>
        sourcesIn(folder).map((name) => scan({ file: join(folder, name), directory, flags }, buffers)),
      ),
    );
  const direct = new Map<Scanned, Scanned[]>();
  const needsOf = (user: Scanned): Scanned[] =>
    entryOf(direct, user, () =>
      user.used
        .filter((name) => !INTRINSIC.test(name))
        .flatMap((name) => nearest(user, name, known()) ?? nearest(user, name, beside(user)) ?? []),
    );
  return given.map((root) => {
    const seen = new Set([root.path]);
    const order: ModuleFile[] = [];
    const visit = (user: Scanned): void => {
      for (const needed of needsOf(user)) {
        if (seen.has(needed.path)) continue;
        seen.add(needed.path);
        visit(needed);
        order.push({ ...needed.file, defined: needed.defined, used: needed.used });
      }
    };
    visit(root);
    return order;
  });
}
