import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError, type SourceLine } from "@x/base";
import type { FortranCompilation, FortranFile } from "../compiler";
import { type FortranFlags, readFlags } from "../flags";
import { expandIncludes } from "../source/includes";

export type Buffers = NonNullable<FortranCompilation["buffers"]>;

/** A file with all that it includes. */
export interface Source {
  readonly path: string;
  readonly flags: FortranFlags;
  /** Where its includes, and modules that are already compiled, are looked for. */
  readonly folders: readonly string[];
  readonly lines: readonly SourceLine[];
  /** Every path that was read or tried. */
  readonly inputs: readonly string[];
}

const MAX_FILE_BYTES = 64 * 2 ** 20;

/** Outside comments and literals, Fortran is ASCII. So a file that is not UTF-8 can be read as Latin-1. */
function decode(content: string | Uint8Array): string {
  if (typeof content === "string") return content;
  const bytes = Buffer.from(content);
  const order = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
  if (order !== undefined) return new TextDecoder(order).decode(bytes);
  const text = bytes.toString();
  return text.includes("\uFFFD") ? bytes.toString("latin1") : text;
}

function readIfPresent(path: string, buffers: Buffers): string | undefined {
  if (Object.hasOwn(buffers, path)) return decode(buffers[path]!);
  try {
    const stats = statSync(path);
    if (stats.size > MAX_FILE_BYTES)
      throw new InputError({
        file: path,
        message: `larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MB`,
      });
    return stats.isFile() ? decode(readFileSync(path)) : undefined;
  } catch (error) {
    if (error instanceof InputError) throw error;
    return undefined;
  }
}

/** Throws an `InputError` if the file can't be read. */
export function readSource(
  { file, text, directory = ".", flags = [], lines: given }: FortranFile & Pick<FortranCompilation, "lines">,
  buffers: Buffers,
): Source {
  const path = resolve(directory, file);
  const own = text ?? readIfPresent(path, buffers);
  if (own === undefined) throw new InputError({ file: path, message: "no such file, or it can't be read" });
  if (own.includes("\0")) throw new InputError({ file: path, line: 1, message: "not Fortran text" });
  const read = readFlags(file, flags);
  const folders = [dirname(path), ...[...read.folders, "."].map((folder) => resolve(directory, folder))];
  const inputs = new Set([path]);
  const lines =
    given ??
    expandIncludes({ file: path, text: own }, read.form, (name, from) => {
      for (const folder of [dirname(from), ...folders]) {
        const candidate = resolve(folder, name);
        inputs.add(candidate);
        const found = readIfPresent(candidate, buffers);
        if (found !== undefined) return { file: candidate, text: found };
      }
      return undefined;
    });
  return { path, flags: read, folders: [...new Set(folders)], lines, inputs: [...inputs] };
}

/** The text of a source's lines. */
export function textOf({ lines }: Pick<Source, "lines">): string {
  return lines.map(({ text }) => text).join("\n");
}
