import { readFile } from "node:fs/promises";
import type { Diagnostic } from "@x/base";
import { patchedContent } from "@x/rewrite";
import { writeFile } from "atomically";
import type { Patch } from "./patch";

/**
 * Replaces each file of a patch in one step, and keeps its mode. If one has changed since it was analysed, none is
 * written. Gives what went wrong.
 */
export async function writePatch({ files, hunks }: Patch): Promise<Diagnostic[]> {
  const errors: Diagnostic[] = [];
  const forEachFile = async (act: (file: Patch["files"][number]) => Promise<void>): Promise<void> => {
    for (const file of files)
      await act(file).catch(({ message }: Error) =>
        errors.push({ file: file.path, message: `not written: ${message}` }),
      );
  };
  await forEachFile(async (file) => {
    if (!(await readFile(file.path)).equals(file.encode(file.text)))
      throw new Error("it has changed since it was read");
  });
  if (errors.length === 0)
    await forEachFile((file) => writeFile(file.path, Buffer.from(patchedContent(file, hunks))));
  return errors;
}
