import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type * as Program from "../program";
import { compileOnce } from "./bytecode";

/** Defined by the build: the name of the bundle, a script whose value is a function that returns its exports. */
declare const PROGRAM_FILE: string;

/** Only the main thread keeps bytecode: making it changes flags that all threads share. */
export function loadProgram(thread: "main" | "worker"): typeof Program {
  const file = join(__dirname, PROGRAM_FILE);
  const instantiate = compileOnce(file, thread === "main").runInThisContext();
  return instantiate(require, pathToFileURL(file).href, (name: string) => import(name));
}
