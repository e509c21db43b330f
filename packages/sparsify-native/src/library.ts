/** From a plan to a function that can be called. */

import { once } from "@x/base";
import { type CModule, lowering, lowerPlan, type Plan, printC } from "@x/sparsify/internal";
import { loadCached } from "./cache";
import { withEntry } from "./entry";
import { type Entry, loadEntry, loadThreadPool } from "./ffi";
import { threadPoolSource } from "./threads";
import { buildLibrary, NativeUnavailable, requireToolchain } from "./toolchain";

export interface Library extends Omit<CModule, "text"> {
  readonly entry: Entry;
  readonly takesShape: boolean;
  readonly usesThreads: boolean;
}

/** Positions are 32-bit, as in `@x/tensor`. */
export const mostElements = 2 ** 31 - 1;

/** For each plan: with upper bounds on sparse tensors, then with exact sizes. */
const libraries = new WeakMap<Plan, Library[]>();

function load<T>(source: string, flags: readonly string[], open: (path: string) => T): T {
  const toolchain = requireToolchain();
  const command = [...toolchain.command, ...flags];
  let complaint: string | undefined;
  const build = (path: string) => {
    complaint = buildLibrary(command, source, path);
    return complaint === undefined;
  };
  try {
    const loaded = loadCached([...command, toolchain.identity, source].join("\n"), build, open);
    if (loaded !== undefined) return loaded;
  } catch (error) {
    if (error instanceof NativeUnavailable) throw error;
    complaint = (error as Error).message;
  }
  throw new NativeUnavailable({
    message: `${command[0]} could not build the kernel`,
    help: complaint!.trim().slice(0, 2000),
  });
}

/** Its threads outlive the Node thread that loaded it, so the system must never unload it. */
export const threadPool = once(() =>
  load(
    threadPoolSource,
    ["-pthread", ...(process.platform === "linux" ? ["-Wl,-z,nodelete"] : [])],
    loadThreadPool,
  ),
);

export function libraryOf(plan: Plan, exactSizes: boolean): Library {
  const variants = libraries.get(plan) ?? [];
  if (variants[Number(exactSizes)] === undefined) {
    const program = lowerPlan(plan, { ...lowering.c, entryLimit: mostElements, exactSizes });
    const { text, ...tables } = printC(program, true);
    variants[Number(exactSizes)] = {
      ...tables,
      entry: load(withEntry(text, program), [], loadEntry),
      usesThreads: text.includes("LOOPSCOPE_RUN_CHUNKS"),
      takesShape: program.givenShape !== undefined,
    };
    libraries.set(plan, variants);
  }
  return variants[Number(exactSizes)]!;
}
