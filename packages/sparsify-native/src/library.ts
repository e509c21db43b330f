/** From a plan to a function that can be called. */
import { type CModule, lowering, lowerPlan, type Plan, printC } from "@x/sparsify/internal";
import { loadCached } from "./cache";
import { withEntry } from "./entry";
import { type Entry, loadEntry } from "./ffi";
import { buildLibrary, NativeUnavailable, requireToolchain, type Toolchain } from "./toolchain";

export interface Library extends Omit<CModule, "text"> {
  readonly entry: Entry;
  readonly takesShape: boolean;
}

/** Positions are 32-bit, as in `@x/tensor`. */
export const mostElements = 2 ** 31 - 1;

/** For each plan: with upper bounds on sparse tensors, then with exact sizes. */
const libraries = new WeakMap<Plan, Library[]>();

const withoutOpenMp = new WeakSet<Toolchain>();

/** A compiler that has no OpenMP gives kernels that run on one thread. */
function load(source: string): Entry {
  const toolchain = requireToolchain();
  let complaint: string | undefined;
  const attempt = (flags: readonly string[]) => {
    const command = [...toolchain.command, ...flags];
    const build = (path: string) => {
      complaint = buildLibrary(command, source, path);
      return complaint === undefined;
    };
    try {
      return loadCached([...command, toolchain.identity, source].join("\n"), build, loadEntry);
    } catch (error) {
      if (error instanceof NativeUnavailable) throw error;
      complaint = (error as Error).message;
      return undefined;
    }
  };
  const hasThreads = source.includes("LOOPSCOPE_OMP") && !withoutOpenMp.has(toolchain);
  const threaded = hasThreads ? attempt(["-fopenmp"]) : undefined;
  const entry = threaded ?? attempt([]);
  if (entry === undefined)
    throw new NativeUnavailable({
      message: `${toolchain.command[0]} could not build the kernel`,
      help: complaint!.trim().slice(0, 2000),
    });
  if (hasThreads && threaded === undefined) withoutOpenMp.add(toolchain);
  return entry;
}

export function libraryOf(plan: Plan, exactSizes: boolean): Library {
  const variants = libraries.get(plan) ?? [];
  if (variants[Number(exactSizes)] === undefined) {
    const program = lowerPlan(plan, { ...lowering.c, entryLimit: mostElements, exactSizes });
    const { text, ...tables } = printC(program, true);
    variants[Number(exactSizes)] = {
      ...tables,
      entry: load(withEntry(text, program)),
      takesShape: program.givenShape !== undefined,
    };
    libraries.set(plan, variants);
  }
  return variants[Number(exactSizes)]!;
}
