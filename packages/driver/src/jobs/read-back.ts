import { InputError } from "@x/base";
import { type Dropped, type Hunk, patchedContent, readBack } from "@x/rewrite";
import { SourceFile } from "@x/source";
import type { LoadedUnit } from "../unit";

/** Compiles a unit with a patch applied, and gives the hunks that it fails with. */
export function readBackUnit(loaded: LoadedUnit, hunks: readonly Hunk[]): Promise<Dropped[]> {
  const files = [...new Set(hunks.map(({ file }) => file))].map(
    (path) => new SourceFile(path, loaded.readBytes(path)!),
  );
  return readBack(hunks, async (applied) => {
    try {
      const patched = await loaded.withBuffers(
        Object.fromEntries(files.map((file) => [file.path, patchedContent(file, applied)])),
      );
      await patched.inspect(["-fsyntax-only", "-fopenmp"]);
      return undefined;
    } catch (error) {
      if (error instanceof InputError) return error.diagnostic.message;
      throw error;
    }
  });
}
