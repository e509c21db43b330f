import { createReadStream, existsSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { getSystemErrorMap } from "node:util";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { InputError } from "@x/base";
import type { Buffers } from "../unit";

const MAX_FILE_BYTES = 256 * 2 ** 20;

export function statOf(file: string): Stats {
  return withCause(file, () => statSync(file));
}

export function readText(file: string, buffers: Buffers = {}): string {
  const buffer = buffers[resolve(file)];
  if (buffer !== undefined) return decode(file, Buffer.from(buffer));
  checkSize(file, statOf(file).size);
  return decode(
    file,
    withCause(file, () => readFileSync(file)),
  );
}

/** The text of standard input (`-`), or of a pipe, which can be read only once. */
export async function readStream(file: string, name: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
    size += chunk.length;
    checkSize(name, size);
    chunks.push(chunk);
  }
  return decode(name, Buffer.concat(chunks));
}

/** A source file that something names, if it is there. A byte-order mark stays, because clang's columns count it. */
export function readSource(file: string, buffers: Buffers = {}): string | undefined {
  return readBytes(file, buffers)?.toString();
}

export function readBytes(file: string, buffers: Buffers): Buffer | undefined {
  const buffer = buffers[resolve(file)];
  if (buffer !== undefined) return Buffer.from(buffer);
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(file) : undefined;
  } catch {
    return undefined;
  }
}

export function withAbsolutePaths(buffers: Buffers): Buffers {
  return Object.fromEntries(Object.entries(buffers).map(([path, content]) => [resolve(path), content]));
}

/** Relative to the working directory if it is below it. */
export function displayPath(absolute: string): string {
  const path = relative(".", absolute);
  return path.split(sep)[0] === ".." || isAbsolute(path) ? absolute : path;
}

/** A path without symbolic links, as {@link displayPath} shows it. */
export function realPath(file: string): string {
  return existsSync(file) ? displayPath(realpathSync(file)) : file;
}

export function checkSize(file: string, bytes: number): void {
  if (bytes > MAX_FILE_BYTES)
    throw new InputError({ file, message: `larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MB` });
}

function decode(file: string, bytes: Buffer): string {
  if (/^(4243c0de|dec0170b)$/.test(bytes.toString("hex", 0, 4))) {
    throw new InputError({
      file,
      line: 1,
      message: "this is LLVM bitcode, not text",
      help: "Convert it with llvm-dis, or compile with -S -emit-llvm.",
    });
  }
  return legacyHookDecode(bytes, "utf-8");
}

function withCause<T>(file: string, access: () => T): T {
  try {
    return access();
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    throw new InputError({ file, message: getSystemErrorMap().get(errno)?.[1] ?? message });
  }
}
