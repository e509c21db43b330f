import { accessSync, constants, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { cachedDataVersionTag, setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

const WRITABLE_BY_OTHERS = 0o022;

/**
 * Compiles a script, which would be most of a small run, or takes its bytecode from beside it. With `mayKeep`,
 * missing bytecode is put there for the next time, unless the folder is read-only or others may write to it.
 *
 * Precondition: the script is ASCII, and its name holds a hash of its text, because V8 compares only lengths.
 */
export function compileOnce(filename: string, mayKeep: boolean): Script {
  const source = readFileSync(filename, "latin1");
  const folder = dirname(filename);
  if (statSync(folder).mode & WRITABLE_BY_OTHERS) return new Script(source, { filename });
  // The tag stands for V8's version and flags, but not for the patches of Node's release.
  const file = `${filename}.${process.version}-${cachedDataVersionTag()}.bytecode`;
  const script = new Script(source, { filename, cachedData: unlessRefused(() => readFileSync(file)) });
  if (script.cachedDataRejected === false || !mayKeep) return script;
  unlessRefused(() => {
    accessSync(folder, constants.W_OK);
    const partial = `${file}.${process.pid}`;
    writeFileSync(partial, bytecodeOf(source), { mode: 0o644 });
    renameSync(partial, file);
  });
  return script;
}

/** Of every function, called or not. V8 takes it back only under the flags that held when it was saved. */
function bytecodeOf(source: string): Buffer {
  setFlagsFromString("--no-lazy");
  const script = new Script(source);
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

function unlessRefused<Result>(access: () => Result): Result | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}
