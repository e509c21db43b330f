import { annexOf } from "@x/flang";
import { ThreadPrivateSet } from "@x/races";
import { FortranText, type Hunk, staticArrayHunks } from "@x/rewrite";
import { SourceFile } from "@x/source";
import type { LoadedUnit } from "../unit";

/**
 * A Fortran unit's own file, as a patch edits it.
 * @param path Its name in the results.
 */
export function fortranTextOf(loaded: LoadedUnit, path: string = loaded.unit.name): FortranText {
  const { ir, form } = loaded.fortran!;
  return new FortranText(
    new SourceFile(path, loaded.readBytes(loaded.unit.name)!),
    form,
    annexOf(ir)!.scopes,
  );
}

const THREAD_PRIVATE = new WeakMap<LoadedUnit, Promise<ThreadPrivateSet>>();

/** What `threadprivate` directives name, in a Fortran unit and in the modules that it uses. */
export function threadPrivateOf(loaded: LoadedUnit): Promise<ThreadPrivateSet> {
  const found = THREAD_PRIVATE.get(loaded) ?? readThreadPrivate(loaded);
  THREAD_PRIVATE.set(loaded, found);
  return found;
}

async function readThreadPrivate(loaded: LoadedUnit): Promise<ThreadPrivateSet> {
  // Reading a module as flang does may run the preprocessor.
  const modules = (loaded.unit.modules ?? []).filter(({ file }) =>
    /\$omp|include/i.test(loaded.read(file) ?? "include"),
  );
  const texts = await Promise.all(modules.map((module) => loaded.readFortran!(module)));
  return new ThreadPrivateSet([loaded.fortran!, ...texts]);
}

/** What a Fortran unit needs before it is built with OpenMP. The input is the real path of its file. */
export function staticArraysOf(loaded: LoadedUnit, path: string): Hunk[] {
  return staticArrayHunks(fortranTextOf(loaded, path));
}
