import { InputError } from "@x/base";
import { checkTransformations, type LegalityReport } from "@x/loop-report";
import { type FileFacts, ProgramKnowledge } from "@x/program";
import { type NestResult, transformNest } from "@x/rewrite";
import { functionsOf } from "../names";
import type { LoadedUnit } from "../unit";
import { withPaths } from "../with-paths";

/** Transformations, as `check` reads them, and where to look for their loops. */
export interface TransformSettings {
  readonly transformations: readonly string[];
  readonly functions?: readonly string[];
  /** Whether the run has every file that includes the user's headers. */
  readonly hasAllFiles?: boolean;
  readonly facts?: FileFacts;
}

/** Whether the transformations are legal, and the text that makes them. */
export async function transformUnit(
  loaded: LoadedUnit,
  { transformations, functions, hasAllFiles, facts }: TransformSettings,
): Promise<{ readonly legality: LegalityReport; readonly nest: NestResult }> {
  const { module, unit } = loaded;
  const wanted = new Set(functionsOf(loaded, functions).map(({ name }) => name));
  const options = {
    file: unit.name,
    program: new ProgramKnowledge(module, facts),
    only: ({ linkageName }: { linkageName: string }) => wanted.has(linkageName),
  };
  const legality = withPaths(checkTransformations(module, transformations, options), loaded.pathOf);
  const source = loaded.compiled?.dialect.openmp ? await loaded.readSource() : undefined;
  if (source === undefined)
    throw new InputError({
      file: unit.name,
      message: "optimize rewrites only C and C++ that compiles with OpenMP",
    });
  return {
    legality,
    nest: transformNest(module, legality, source, { ...options, wholeProgram: hasAllFiles }),
  };
}
