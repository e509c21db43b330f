/** gzip, and the zip container of `.npz`. */
import { posix } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { InputError } from "@x/base";
import AdmZip from "adm-zip";
import { showBytes } from "../memory";
import { parseNpy, readNumpyArray } from "../numpy/npy";
import { fromScipyArrays, toScipyArrays } from "../numpy/scipy";
import type { Tensor } from "../tensor";
import { memoryLimit, type ReadOptions } from "../text/reading";
import { contentsOf, storedZip } from "./zip";

/** Any archive may expand to `always` bytes, and past that to `ratio` times its own size. */
const expansion = { always: 2 ** 28, ratio: 100 };

/** The most that an archive may expand to. The last byte of 4 GiB is more than a buffer can have. */
function expansionLimit(archive: Uint8Array, options: ReadOptions): number {
  const limit = Math.max(expansion.always, expansion.ratio * archive.length);
  return Math.max(1, Math.min(limit, memoryLimit(options), 2 ** 32 - 1));
}

function tooLarge(limit: number): InputError {
  return new InputError({
    message: `the archive expands past the limit of ${showBytes(limit)}`,
    help: `The limit is ${showBytes(expansion.always)} or ${expansion.ratio} times the archive's size, and at most 4 GiB. Unpack it first if it is meant to be so large.`,
  });
}

function damaged(kind: string, error: unknown): InputError {
  return new InputError({
    message: `the ${kind} data is damaged: ${(error as Error).message.replace("ADM-ZIP: ", "")}`,
  });
}

export function gunzip(archive: Uint8Array, options: ReadOptions): Uint8Array {
  const limit = expansionLimit(archive, options);
  try {
    return gunzipSync(archive, { maxOutputLength: limit, chunkSize: 1 << 20 });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE"
      ? tooLarge(limit)
      : damaged("gzip", error);
  }
}

/** Compresses a few megabytes at a time, each as a member of its own, which gzip's readers join. */
export function* gzip(pieces: Iterable<string | Uint8Array>): Generator<Uint8Array> {
  let [batch, bytes] = [[] as Uint8Array[], 0];
  for (const piece of pieces) {
    if (bytes >= 1 << 24) {
      yield gzipSync(Buffer.concat(batch));
      [batch, bytes] = [[], 0];
    }
    batch.push(typeof piece === "string" ? Buffer.from(piece) : piece);
    bytes += piece.length;
  }
  yield gzipSync(Buffer.concat(batch));
}

function unzip(archive: Buffer, limit: number): Map<string, Uint8Array> {
  try {
    // macOS adds a `._NAME` of attributes for each file that it packs.
    const members = new AdmZip(archive)
      .getEntries()
      .filter(({ name }) => name.endsWith(".npy") && !name.startsWith("._"));
    if (members.reduce((bytes, { header }) => bytes + header.size, 0) > limit) throw tooLarge(limit);
    const isOneFolder = new Set(members.map(({ entryName }) => posix.dirname(entryName))).size === 1;
    const nameOf = ({ name, entryName }: AdmZip.IZipEntry) =>
      (isOneFolder ? name : entryName).slice(0, -".npy".length);
    return new Map(members.map((member) => [nameOf(member), contentsOf(member)]));
  } catch (error) {
    throw error instanceof InputError ? error : damaged("zip", error);
  }
}

/** Reads a SciPy matrix, or an archive of one NumPy array. */
export function parseNpz(archive: Buffer, options: ReadOptions): Tensor {
  const members = unzip(archive, expansionLimit(archive, options));
  if (members.size === 1) return parseNpy([...members.values()][0]!, options);
  if (members.has("format"))
    return fromScipyArrays(
      new Map([...members].map(([name, bytes]) => [name, readNumpyArray(bytes)])),
      options,
    );
  throw new InputError({
    message: `the archive holds ${members.size} arrays, which are not a SciPy matrix`,
    help: "Save a matrix with scipy.sparse.save_npz, or one array with numpy.save.",
  });
}

/** The members are stored, not compressed, as with SciPy's `compressed=False`. */
export function printNpz(tensor: Tensor): Uint8Array[] {
  const members = toScipyArrays(tensor);
  if ([...members.values()].flat().reduce((bytes, piece) => bytes + piece.length, 0) >= 2 ** 32 - 2 ** 16)
    throw new InputError({ message: "a .npz file can't be written past 4 GiB", help: "Use a .tns file." });
  return storedZip([...members].map(([name, pieces]) => [`${name}.npy`, Buffer.concat(pieces)]));
}
