import { components } from "./components";
import type { Heap } from "./heap";
import type { Definition, Linker } from "./linker";

/** Who calls whom, with the targets that the points-to sets give to calls through pointers. */
export class CallGraph {
  readonly linker: Linker;
  /** The sets of functions that call each other, callees first. */
  readonly bottomUp: readonly (readonly Definition[])[];

  constructor(private readonly heap: Heap) {
    this.linker = heap.linker;
    this.bottomUp = components(this.linker.definitions, (caller) =>
      caller.flow.calls.flatMap((_, call) => this.targetsOf(caller, call) ?? []),
    );
  }

  /** Undefined if the call may run something that isn't seen. */
  targetsOf(caller: Definition, call: number): readonly Definition[] | undefined {
    if (typeof caller.flow.calls[call]!.callee === "string") {
      const callee = this.linker.calleesOf(caller)[call];
      return callee && [callee];
    }
    const instances = this.heap.instancesOf(caller);
    if (instances.some(({ unknownCalls }) => unknownCalls.has(call))) return undefined;
    const targets = new Set(
      instances.flatMap(({ callees }) => callees.get(call) ?? []).map((each) => each.definition!),
    );
    return targets.size === 0 ? undefined : [...targets].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** Whether a call is of a library function that we know, and that no file defines for itself. */
  isLeftToLibrary({ flow, file }: Definition, call: number): boolean {
    const { callee, isLibrary } = flow.calls[call]!;
    return isLibrary === true && !this.linker.isFunction(this.linker.symbolOf(file, callee as string));
  }
}
