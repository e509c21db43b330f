// clang reads only UTF-8. GCC converts a source from its -finput-charset, so a literal may grow by some bytes.
import { type Compilation, CompileError } from "./compiler";

/** A file's bytes and absolute path, by its name in a compilation. */
export type SourceReader = (
  file: string,
  directory: string | undefined,
) => { readonly path: string; readonly content: string | Uint8Array | undefined };

/** The unit with these files in UTF-8. Text that is no longer bytes, such as an editor's buffer, stays as it is. */
export function convertedToUtf8(
  unit: Compilation,
  files: readonly string[],
  charset: string,
  read: SourceReader,
): Compilation {
  const decoder = decoderFor(charset, unit);
  const buffers = { ...unit.buffers };
  for (const file of files) {
    const { path, content } = read(file, unit.directory);
    const bytes = buffers[path] ?? content;
    if (bytes instanceof Uint8Array && bytes.some((byte) => byte > 0x7f))
      buffers[path] = decoder.decode(bytes);
  }
  return { ...unit, buffers };
}

function decoderFor(charset: string, { file }: Compilation): TextDecoder {
  try {
    return new TextDecoder(charset);
  } catch {
    throw new CompileError([
      { file, message: `cannot read the character set ${charset}`, help: "Convert the file to UTF-8." },
    ]);
  }
}
