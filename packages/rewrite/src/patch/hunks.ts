import type { SourceFile } from "@x/source";
import { applyEdits, type Edit } from "../text/edits";
import { helperEdits } from "../text/helpers";

/** An edit that can be made or left out by itself, as plain data. */
export interface Hunk {
  readonly file: string;
  /** Of its first loop. */
  readonly line: number;
  /** How many loops it edits. */
  readonly loops: number;
  readonly edit: Edit;
  /** Of the target that it was made for. */
  readonly pointerBits: number;
}

/** The edits of those hunks that are in a file, and one that defines the helpers that they call. */
export function editsOf(file: SourceFile, hunks: readonly Hunk[]): Edit[] {
  const own = hunks.filter((hunk) => hunk.file === file.path);
  const edits = own.map(({ edit }) => edit);
  return [...helperEdits(file, edits, Math.min(64, ...own.map(({ pointerBits }) => pointerBits))), ...edits];
}

/** A file's content once its hunks are applied. */
export function patchedContent(file: SourceFile, hunks: readonly Hunk[]): Uint8Array {
  return file.encode(applyEdits(file.text, editsOf(file, hunks)));
}

/** A hunk that failed when the patch was read back. */
export interface Dropped {
  readonly hunk: Hunk;
  readonly reason: string;
}

/**
 * Reads a patch back, and finds by bisection the hunks that are at fault. If the files have a fault without any hunk,
 * nothing can be told, and none is.
 * @param faultWith What is wrong with the files once some hunks are applied, such as a compiler's error.
 */
export async function readBack(
  hunks: readonly Hunk[],
  faultWith: (hunks: readonly Hunk[]) => Promise<string | undefined>,
): Promise<Dropped[]> {
  const search = async (part: readonly Hunk[], reason: string | undefined): Promise<Dropped[]> => {
    if (reason === undefined) return [];
    if (part.length === 1) return [{ hunk: part[0]!, reason }];
    const found: Dropped[] = [];
    for (const half of [part.slice(0, part.length >> 1), part.slice(part.length >> 1)])
      found.push(...(await search(half, await faultWith(half))));
    return found.length > 0 ? found : part.map((hunk) => ({ hunk, reason }));
  };
  const reason = hunks.length === 0 ? undefined : await faultWith(hunks);
  return reason === undefined || (await faultWith([])) === reason ? [] : search(hunks, reason);
}
