import { annexOf } from "@x/flang";
import { FortranSource, type Hunk, staticArrayHunks } from "@x/rewrite";
import { SourceFile } from "@x/source";
import type { LoadedUnit } from "../unit";

/**
 * A Fortran unit's own file, as a patch edits it.
 * @param path Its name in the results.
 */
export function fortranSourceOf(loaded: LoadedUnit, path: string = loaded.unit.name): FortranSource {
  const { ir, form } = loaded.fortran!;
  return new FortranSource(
    new SourceFile(path, loaded.readBytes(loaded.unit.name)!),
    form,
    annexOf(ir)!.scopes,
  );
}

/** What a Fortran unit needs before it is built with OpenMP. The input is the real path of its file. */
export function staticArraysOf(loaded: LoadedUnit, path: string): Hunk[] {
  return staticArrayHunks(fortranSourceOf(loaded, path));
}
