import type { Keeping } from "../summary/types";
import type { CallGraph } from "./call-graph";
import type { Definition } from "./linker";

/** Which arguments each function may store or return, and which functions return new memory. */
export class Captures {
  readonly #keeps = new Map<Definition, readonly boolean[]>();
  readonly #allocators = new Set<Definition>();

  constructor(private readonly graph: CallGraph) {
    for (const members of graph.bottomUp) {
      // The least fixed point: a cycle of calls that only passes a pointer on doesn't keep it.
      for (let changed = true; changed; ) {
        changed = false;
        for (const member of members) {
          const keeps = member.behaviour.keeps.map((keeping) => this.#isKept(member, keeping));
          changed ||= keeps.some((kept, k) => kept && !this.#keeps.get(member)?.[k]);
          this.#keeps.set(member, keeps);
        }
      }
      for (const member of members) {
        const { calls, keeps = true } = member.behaviour.returnsNew ?? {};
        if (calls?.every((call) => this.givesNew(member, call)) && !this.#isKept(member, keeps))
          this.#allocators.add(member);
      }
    }
  }

  keepsOf(definition: Definition): readonly boolean[] {
    return this.#keeps.get(definition)!;
  }

  returnsNew(definition: Definition): boolean {
    return this.#allocators.has(definition);
  }

  /** Whether a call's result is null, or points into an object to which no other pointer leads. */
  givesNew(caller: Definition, call: number): boolean {
    const callee = this.graph.linker.calleesOf(caller)[call];
    return callee !== undefined && this.returnsNew(callee);
  }

  #isKept(caller: Definition, keeping: Keeping): boolean {
    return (
      keeping === true ||
      keeping.some(([call, argument]) => {
        const targets = this.graph.targetsOf(caller, call);
        if (targets === undefined) return !this.graph.isLeftToLibrary(caller, call);
        return targets.some(
          (callee) =>
            argument >= callee.behaviour.keeps.length || this.#keeps.get(callee)?.[argument] === true,
        );
      })
    );
  }
}
