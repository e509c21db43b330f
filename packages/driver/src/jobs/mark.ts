// Compiles a unit once more, with calls in place of its directives.

import { InputError } from "@x/base";
import { annexOf, type CompiledFortran } from "@x/flang";
import type { Module } from "@x/ir";
import { readModule } from "@x/llvm";
import {
  MARKERS,
  type MarkedFortran,
  type MarkedUnit,
  markDirectives,
  markFortran,
  mayHaveDirectives,
  mayHaveFortranDirectives,
} from "@x/races";
import type { LoadedUnit } from "../unit";
import { threadPrivateOf } from "./fortran";

interface Marked {
  readonly marked: MarkedUnit | MarkedFortran;
  compile(): Promise<string>;
}

/** The unit's directives, with the IR of its marked text or why there is none. Undefined if it has no directive. */
export async function markUnit(
  loaded: LoadedUnit,
): Promise<{ marked: Marked["marked"]; module: Module | string } | undefined> {
  const found = await (loaded.fortran ? inFortran(loaded, loaded.fortran) : inC(loaded));
  if (found === undefined || found.marked.directives.length === 0) return undefined;
  const { marked } = found;
  try {
    return {
      marked,
      module: readModule(await found.compile(), `${loaded.unit.name} (with its directives marked)`),
    };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { line, message } = error.diagnostic;
    const place = line === undefined ? "" : `: line ${line}`;
    return { marked, module: `the clauses of this file's directives don't compile${place}: ${message}` };
  }
}

async function inC(loaded: LoadedUnit): Promise<Marked | undefined> {
  const { compiled } = loaded;
  if (compiled === undefined || !compiled.lines.some(({ text }) => mayHaveDirectives(text))) return undefined;
  // Only -fopenmp expands the macros in a directive.
  const preprocessed = await loaded.inspect(compiled.dialect.openmp ? ["-E", "-fopenmp"] : ["-E"]);
  const marked = markDirectives(preprocessed, compiled.dialect.language);
  return {
    marked,
    // Functions that nothing uses are emitted only if they hold a directive.
    async compile() {
      const ir = await loaded.compilePreprocessed(marked.text, false);
      const calls = ir.matchAll(new RegExp(`@${MARKERS.directive}\\(i32 [a-z ]*(\\d+)`, "g"));
      const isComplete = new Set(Array.from(calls, ([, id]) => id)).size >= marked.directives.length;
      return isComplete ? ir : loaded.compilePreprocessed(marked.text, true).catch(() => ir);
    },
  };
}

async function inFortran(
  loaded: LoadedUnit,
  { lines, ir, openmp }: CompiledFortran,
): Promise<Marked | undefined> {
  if (!lines.some(({ text }) => mayHaveFortranDirectives(text))) return undefined;

  const marked = markFortran({
    ...(await loaded.readFortran!()),
    openmp,
    scopes: annexOf(ir)!.scopes,
    threadPrivate: await threadPrivateOf(loaded),
  });
  return { marked, compile: () => loaded.compileFortran!(marked.lines) };
}
