import { randomUUID } from "node:crypto";
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fstatSync,
  openSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { totalmem } from "node:os";
import { dirname, extname, join } from "node:path";
import { getSystemErrorMap } from "node:util";
import { InputError } from "@x/base";
import type { Tensor } from "../tensor";
import { parseFrostt } from "../text/frostt";
import { parseMatrixMarket } from "../text/matrix-market";
import { inFile, type ReadOptions } from "../text/reading";
import { printFrostt, printMatrixMarket } from "../text/write";

/** How to read a tensor from disk. */
export interface ReadFileOptions extends ReadOptions {
  /** Called after each 64 KiB. The total is 0 for a pipe. */
  readonly onProgress?: ((bytesRead: number, totalBytes: number) => void) | undefined;
}

/** The kind of tensor file that a path's extension names. Any other extension throws an `InputError`. */
export function fileKind(path: string): "mtx" | "tns" {
  const extension = extname(path).slice(1).toLowerCase();
  if (extension === "mtx" || extension === "tns") return extension;
  throw new InputError({
    file: path,
    message: "cannot tell the kind of file from its name",
    help: extension === "gz" ? "Unpack it first." : "Name it .mtx for Matrix Market or .tns for FROSTT.",
  });
}

/** Reads a `.mtx` or `.tns` file a piece at a time, so that its text is never held whole. */
export function readTensor(path: string, options: ReadFileOptions = {}): Tensor {
  const parse = fileKind(path) === "mtx" ? parseMatrixMarket : parseFrostt;
  return onFile(path, "read", () => {
    const descriptor = openSync(path, "r");
    try {
      return parse(pieces(descriptor, options.onProgress), { memoryLimit: totalmem(), ...options });
    } finally {
      closeSync(descriptor);
    }
  });
}

function* pieces(descriptor: number, onProgress: ReadFileOptions["onProgress"]): Generator<Uint8Array> {
  const { size } = fstatSync(descriptor);
  const buffer = new Uint8Array(1 << 16);
  let done = 0;
  for (let length = readSync(descriptor, buffer); length > 0; length = readSync(descriptor, buffer)) {
    yield buffer.subarray(0, length);
    done += length;
    onProgress?.(done, size);
  }
}

/**
 * Writes a `.mtx` or `.tns` file. An existing file is replaced only once the new one is complete, and keeps its
 * permissions and any symbolic link to it.
 */
export function writeTensor(path: string, tensor: Tensor): void {
  const text = fileKind(path) === "mtx" ? printMatrixMarket(tensor) : printFrostt(tensor);
  onFile(path, "write", () => {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing !== undefined && !existing.isFile()) return writePieces(path, "w", text);
    if (existing !== undefined) accessSync(path, constants.W_OK);
    const target = existing === undefined ? path : realpathSync(path);
    const temporary = join(dirname(target), `.${randomUUID()}.tmp`);
    try {
      writePieces(temporary, "wx", text, existing?.mode);
      renameSync(temporary, target);
    } finally {
      rmSync(temporary, { force: true });
    }
  });
}

function writePieces(path: string, flags: string, text: Iterable<string>, mode?: number): void {
  const descriptor = openSync(path, flags, mode);
  try {
    if (mode !== undefined) fchmodSync(descriptor, mode);
    for (const piece of text) writeFileSync(descriptor, piece);
  } finally {
    closeSync(descriptor);
  }
}

/** Reports what the operating system refuses as bad input. */
function onFile<T>(path: string, verb: string, act: () => T): T {
  return inFile(path, () => {
    try {
      return act();
    } catch (error) {
      const cause = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
      throw cause === undefined ? error : new InputError({ message: `cannot ${verb} the file: ${cause}` });
    }
  });
}
