import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import { totalmem } from "node:os";
import { getSystemErrorMap } from "node:util";
import { InputError } from "@x/base";
import { maxBytes, showBytes } from "../memory";
import { npyMagic, parseNpy, printNpy } from "../numpy/npy";
import { checkField, checkOptions, tensorRecord } from "../records";
import type { Tensor } from "../tensor";
import { parseTensorText } from "../text/either";
import { lookAhead, piecesOf, type Source } from "../text/lines";
import { parseMatrixMarket } from "../text/matrix-market";
import { checkReadOptions, inFile, type ReadOptions } from "../text/reading";
import { printFrostt, printMatrixMarket } from "../text/write";
import { gunzip, gzip, parseNpz, printNpz } from "./archives";
import { deferSignals, replaceFile } from "./replace";

/** Matrix Market, FROSTT, a NumPy array, or a SciPy matrix. */
export type FileKind = "mtx" | "tns" | "npy" | "npz";

/** How to read a tensor from disk. */
export interface ReadFileOptions extends ReadOptions {
  /** Called after each 64 KiB. The total is 0 for a pipe. */
  readonly onProgress?: ((bytesRead: number, totalBytes: number) => void) | undefined;
}

/** How to write a tensor to disk. */
export interface WriteFileOptions {
  /**
   * While the finished file is put in place, hold back SIGINT, SIGTERM and SIGHUP until the event loop next turns, so
   * that they can't leave a temporary file behind.
   */
  readonly deferSignals?: boolean | undefined;
}

function kindInName(path: string): FileKind | undefined {
  return /\.(mtx|tns|npy|npz)(\.gz)?$/i.exec(path)?.[1]?.toLowerCase() as FileKind | undefined;
}

/** Whether a path is `-` or a pipe, whose name needn't say what it holds. */
function isStream(path: string): boolean {
  if (path === "-" || /^\/dev\/(std|fd\/)/.test(path)) return true;
  return onFile(path, "open", () => statSync(path, { throwIfNoEntry: false })?.isFIFO() === true);
}

/** Whether a path can name a tensor file: it has a known extension, or is `-` or a pipe. */
export function isTensorPath(path: string): boolean {
  return kindInName(path) !== undefined || isStream(path);
}

/** The kind of tensor file that a path's extension names, before any `.gz`. Any other throws an `InputError`. */
export function fileKind(path: string): FileKind {
  const kind = kindInName(path);
  if (kind !== undefined) return kind;
  throw new InputError({
    file: path,
    message: "cannot tell the kind of file from its name",
    help: /\.(tar|tar\.\w+|tgz|zip|bz2|xz|zst)$/i.test(path)
      ? "Unpack it, and name the .mtx, .tns, .npz or .npy file that it holds."
      : "Name it .mtx for Matrix Market, .tns for FROSTT, .npz for SciPy or .npy for NumPy, with .gz after it if it is compressed.",
  });
}

/**
 * Reads a `.mtx`, `.tns`, `.npz` or `.npy` file, which may be compressed with gzip. Plain text is read a piece at a
 * time, and never held whole. `-` is standard input, whose kind, like a pipe's, is told from its first bytes.
 */
export function readTensor(path: string, options: ReadFileOptions = {}): Tensor {
  checkField(typeof path === "string", "path", "a string", path);
  checkReadOptions(options, ["onProgress"]);
  const { onProgress, ...others } = options;
  const kind = isStream(path) ? kindInName(path) : fileKind(path);
  return onFile(path === "-" ? "standard input" : path, "read", () => {
    const descriptor = path === "-" ? 0 : openSync(path, "r");
    try {
      return parse(pieces(descriptor, onProgress), kind, { memoryLimit: totalmem(), ...others });
    } finally {
      if (path !== "-") closeSync(descriptor);
    }
  });
}

function parse(
  source: Source,
  named: FileKind | undefined,
  options: ReadOptions,
  isUnpacked = false,
): Tensor {
  const [head, content] = lookAhead(source, (start) => whole(start, npyMagic.length));
  const startsWith = (magic: readonly number[]) => magic.every((byte, at) => head[at] === byte);
  if (startsWith([0x1f, 0x8b]) && !isUnpacked)
    return parse(gunzip(whole(content), options), named, options, true);
  // No text file starts as a binary one does, so those bytes count for more than the name.
  const kind = startsWith(npyMagic) ? "npy" : startsWith([0x50, 0x4b, 3, 4]) ? "npz" : named;
  if (kind === "npy") return parseNpy(whole(content), options);
  if (kind === "npz") return parseNpz(whole(content), options);
  return (kind === "mtx" ? parseMatrixMarket : parseTensorText)(content, options);
}

/** All the bytes of a source, or at least the first `enough`. */
function whole(source: Source, enough = Infinity): Buffer {
  const copies: Uint8Array[] = [];
  let length = 0;
  for (const piece of piecesOf(source)) {
    copies.push(Buffer.from(piece));
    length += piece.length;
    if (length >= maxBytes)
      throw new InputError({ message: `a binary file may have up to ${showBytes(maxBytes)}` });
    if (length >= enough) break;
  }
  return Buffer.concat(copies);
}

function* pieces(descriptor: number, onProgress: ReadFileOptions["onProgress"]): Generator<Uint8Array> {
  const { size } = fstatSync(descriptor);
  const buffer = new Uint8Array(1 << 16);
  let done = 0;
  for (let length = readSome(descriptor, buffer); length > 0; length = readSome(descriptor, buffer)) {
    yield buffer.subarray(0, length);
    done += length;
    onProgress?.(done, size);
  }
}

/** Waits for a pipe that another program left non-blocking. */
function readSome(descriptor: number, buffer: Uint8Array): number {
  for (;;) {
    try {
      return readSync(descriptor, buffer);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** The text of a tensor for a reader who named no kind: Matrix Market for vectors and matrices, and otherwise FROSTT. */
export function printTensor(tensor: Tensor): Generator<string> {
  return [1, 2].includes(tensorRecord(tensor).shape.length) ? printMatrixMarket(tensor) : printFrostt(tensor);
}

const printers = { mtx: printMatrixMarket, tns: printFrostt, npy: printNpy, npz: printNpz };

/**
 * Writes a `.mtx`, `.tns`, `.npz` or `.npy` file, compressed if `.gz` follows. An existing file is replaced only once
 * the new one is complete, and keeps its permissions and any symbolic link to it. A pipe with no extension gets
 * {@link printTensor}'s text.
 */
export function writeTensor(path: string, tensor: Tensor, options: WriteFileOptions = {}): void {
  checkField(typeof path === "string" && path !== "-", "path", "the name of a file", path);
  checkOptions(options, ["deferSignals"]);
  const print = kindInName(path) === undefined && isStream(path) ? printTensor : printers[fileKind(path)];
  const record = tensorRecord(tensor);
  onFile(path, "write", () => {
    const content = /\.gz$/i.test(path) ? gzip(print(record)) : print(record);
    replaceFile(path, content, options.deferSignals ? deferSignals : (step) => step());
  });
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
