import { InputError } from "@x/base";
import { CompileError, type Compiler, frontEndOf } from "@x/clang";
import type { LoadedUnit } from "@x/driver";
import { readModule } from "@x/llvm";
import { readTranslationUnit } from "@x/source";
import { isMain, MAIN } from "./main-file";

/** The user's text as a unit that the driver's jobs can run on. Rejects with an `InputError`. */
export async function loadUnit(compiler: Compiler, text: string): Promise<LoadedUnit> {
  const unit = { kind: "source", name: MAIN, file: MAIN, text } as const;
  const compiled = await compiler.compile(unit).catch((error: unknown) => {
    throw error instanceof CompileError ? new InputError(error.errors[0]) : error;
  });
  const frontEnd = frontEndOf(compiler, unit, compiled);
  const pathOf = (file: string): string => (isMain(file) ? MAIN : file);
  const readBytes = (path: string) => (path === MAIN ? new TextEncoder().encode(text) : undefined);
  return {
    unit,
    module: readModule(compiled.ir, `${MAIN} (as IR)`),
    compiled,
    notes: [],
    isWanted: isMain,
    pathOf,
    read: (path) => (path === MAIN ? text : undefined),
    readBytes,
    inspect: (args, onOutput) => frontEnd.inspect(args, onOutput),
    compilePreprocessed: (other, everything) =>
      compiler.compilePreprocessed(unit, compiled.dialect, other, everything),
    readSource: (wantsBody) => readTranslationUnit(frontEnd, { pathOf, read: readBytes, wantsBody }),
    withBuffers: ({ [MAIN]: edited = text }) =>
      loadUnit(compiler, typeof edited === "string" ? edited : new TextDecoder().decode(edited)),
    // The page cancels a job by replacing its worker.
    throwIfCancelled() {},
    reportProgress() {},
  };
}
