import { spawnSync } from "node:child_process";
import { basename, resolve } from "node:path";
import { InputError } from "@x/base";
import type { FortranCompiler } from "../compiler";
import { compile, readActive } from "./compile";

/** Which flang to use. */
export interface FlangOptions {
  /** A program's name or path. By default `flang-22`, else `flang`, else a later `flang-NN`. */
  readonly flang?: string;
  /** A folder in which compiled modules are kept from one compilation to the next. The caller removes it. */
  readonly moduleFolder?: string;
}

/** Earlier versions lay out their loops, and describe their variables, in other ways. */
const OLDEST_VERSION = 22;
const NAMES = ["flang-22", "flang", "flang-23", "flang-24"];

const HOW_TO_INSTALL =
  "Install it with `apt install flang-22` (Debian, Ubuntu), `brew install flang` or `conda install -c conda-forge flang`.\n" +
  "If it is not on the PATH, name it with --flang.";

function describe(program: string): { version: number; description: string } | undefined {
  const { stdout: description } = spawnSync(program, ["--version"], { encoding: "utf8" });
  const major = /flang(?:-new)? version (\d+)/.exec(description ?? "")?.[1];
  return major === undefined ? undefined : { version: Number(major), description };
}

/** The flang to compile with. Throws an `InputError` that says how to install one if there is none. */
export function findFlang({ flang, moduleFolder }: FlangOptions = {}): FortranCompiler {
  let tooOld = "";
  // Compilations run in other folders.
  for (const name of flang === undefined ? NAMES : [basename(flang) === flang ? flang : resolve(flang)]) {
    const found = describe(name);
    if (found !== undefined && found.version >= OLDEST_VERSION)
      return {
        name,
        identity: found.description,
        compile: (unit) => compile(name, moduleFolder, unit),
        readActive: (unit, openmp) => readActive(name, unit, openmp),
      };
    if (found !== undefined) tooOld = `${name} is version ${found.version}`;
  }
  const cause =
    tooOld || (flang === undefined ? "none was found" : `${flang} was not found, or is not a flang`);
  throw new InputError({
    message: `Fortran needs flang ${OLDEST_VERSION} or later, and ${cause}`,
    help: HOW_TO_INSTALL,
  });
}
