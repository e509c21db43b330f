import { makePatch, type Project } from "@x/driver/node";
import { type AdvisedFunction, type ChoiceOptions, chooseHunks } from "@x/rewrite";
import { printNote } from "../output/errors";
import { plural } from "../output/numbers";

/** A unified diff that makes loops parallel. What it leaves out is explained on standard error. */
export async function patchFor(
  project: Project,
  functions: readonly AdvisedFunction[],
  options: ChoiceOptions,
): Promise<Buffer> {
  const { hunks, skipped } = chooseHunks(functions, options);
  for (const { loop, reason } of skipped)
    printNote({ file: loop.file, line: loop.line, message: `skipped: ${reason}` });
  const patch = await makePatch(project, hunks);
  for (const note of patch.notes) printNote(note);
  const count = (some: typeof hunks) => some.reduce((sum, { loops }) => sum + loops, 0);
  const left = skipped.length + count(hunks) - count(patch.hunks);
  printNote({
    message: `${plural(count(patch.hunks), "loop")} made parallel in ${plural(patch.files.length, "file")}, ${plural(left, "loop")} skipped`,
  });
  return Buffer.from(patch.diff);
}
