import { InputError } from "@x/base";
import { withPaths } from "@x/driver";
import { factsOf, type Project, realPath } from "@x/driver/node";
import { legalityToText } from "../check/text";
import { SourceLines } from "../output/source-lines";
import { colorsFor } from "../output/terminal";
import type { OptimizeOptions } from "./command";
import type { Proposal } from "./run";

/** The change that `--transform` asks for. An order that is not legal is shown as `check` shows it. */
export async function proposeTransformation(project: Project, options: OptimizeOptions): Promise<Proposal> {
  const { transform: transformations = [], function: functions, wholeProgram, serial } = options;
  const [unit, other] = project.units;
  if (unit?.kind === "fortran")
    throw new InputError({
      file: unit.name,
      message: "optimize rewrites only C and C++",
      help: "For Fortran, `check` tells whether an order is legal, and `analyze --diff` adds threads.",
    });
  if (other !== undefined || (unit !== undefined && unit.kind !== "source"))
    throw new InputError({ message: "--transform takes one C or C++ file" });
  if (serial && transformations.some((text) => /^\s*parallel/i.test(text)))
    throw new InputError({ message: "--serial rules out the transformation parallel" });
  const { facts } = await factsOf(project, { wholeProgram });
  const [result] = await project.run("transform", (each) => ({
    transformations,
    functions,
    hasAllFiles: wholeProgram,
    facts: facts.get(each),
  }));
  const errors = [...project.errors, ...(result?.error === undefined ? [] : [result.error])];
  const nests = result?.output === undefined ? [] : [withPaths(result.output.nest, realPath)];
  const report = result?.output?.legality;
  if (report?.legality === "illegal" || report?.legality === "unknown")
    process.stderr.write(
      legalityToText(report, new SourceLines((path) => project.read(path)), colorsFor(process.stderr)),
    );
  return { choice: { nests, hunks: nests.flatMap(({ change }) => change?.hunk ?? []), skipped: [] }, errors };
}
