import type { Outcome } from "../workers/outcome";

const MAX_FILE_MEGABYTES = 200;

/** The user's files, by the names of the operands that they stand for. */
export type Files = ReadonlyMap<string, File>;

/** A copy in memory. The browser's own `File` reads the disk at each use, and fails once the file there has changed. */
export async function snapshot(file: File): Promise<Outcome<File>> {
  const refuse = (message: string): Outcome<File> => ({ problems: [{ file: file.name, message }] });
  if (file.size > MAX_FILE_MEGABYTES * 1e6)
    return refuse(
      `the playground reads up to ${MAX_FILE_MEGABYTES} MB. The loopscope command has no such limit.`,
    );
  try {
    return { value: new File([await file.arrayBuffer()], file.name) };
  } catch {
    return refuse("it could not be read. It may be a folder, or have just been changed: choose it again.");
  }
}
