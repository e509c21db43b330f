import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type * as All from "../programs/all";
import type * as Analyze from "../programs/analyze";
import { compileOnce } from "./bytecode";

interface Programs {
  readonly all: typeof All;
  readonly analyze: typeof Analyze;
}

/** Defined by the build: the file of each program, a script whose value is a function that returns its exports. */
declare const PROGRAM_FILES: Readonly<Record<keyof Programs, string>>;

/** Only the main thread keeps bytecode: making it changes flags that all threads share. */
export function loadProgram<Name extends keyof Programs>(
  name: Name,
  thread: "main" | "worker",
): Programs[Name] {
  const file = join(__dirname, PROGRAM_FILES[name]);
  const instantiate = compileOnce(file, thread === "main").runInThisContext();
  return instantiate(require, pathToFileURL(file).href, (specifier: string) => import(specifier));
}
