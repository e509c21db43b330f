import { C, FORTRAN } from "@x/ir";
import type { Fault } from "../facts";
import { LOCAL } from "../summary/types";
import { renameGlobals } from "../sums";
import { GUESSED } from "../work";
import type { CallGraph } from "./call-graph";
import type { Captures } from "./captures";
import { type Composed, Composition } from "./composition";
import type { Definition } from "./linker";

const NOTHING: Composed = {
  touches: [],
  strays: { read: false, write: false },
  readsAnything: false,
  setsErrno: false,
  allocates: false,
  mayExit: false,
  ends: true,
  restsOnCallers: false,
  work: GUESSED,
  threadState: [],
  ownStrays: [],
  lost: [],
  calls: [],
};

/** The effects of all functions. Their global atoms have the linker's names. */
export class Effects {
  readonly #known = new Map<Definition, Composed | Fault>();

  constructor(
    private readonly graph: CallGraph,
    private readonly captures: Captures,
  ) {
    for (const members of graph.bottomUp) {
      const cycle = new Set(members);
      const isRecursive =
        members.length > 1 ||
        members[0]!.flow.calls.some((_, call) => graph.targetsOf(members[0]!, call)?.includes(members[0]!));
      for (const member of members) this.#known.set(member, NOTHING);
      // A recursive call passes on no section and no loaded pointer, so there are only finitely many touches to find.
      for (let round = 0, changed = true; changed; round++) {
        changed = false;
        for (const member of members) {
          const before = this.of(member);
          if ("fault" in before) continue;
          const after =
            round > 8 + 2 * members.length ? faultOf(member, "is recursive") : this.#compose(member, cycle);
          this.#known.set(member, after);
          changed ||= isRecursive && stateOf(before) !== stateOf(after);
        }
      }
    }
  }

  of(definition: Definition): Composed | Fault {
    return this.#known.get(definition)!;
  }

  #compose(definition: Definition, cycle: ReadonlySet<Definition>): Composed | Fault {
    const { linker } = this.graph;
    const { file, flow, behaviour } = definition;
    if ("fault" in behaviour.effects) return faultOf(definition, behaviour.effects.fault);
    const replaced = behaviour.effects.libraryNames.find((name) =>
      linker.isFunction(linker.symbolOf(file, name)),
    );
    if (replaced !== undefined)
      return faultOf(definition, `calls ${replaced}, which the program defines for itself`);
    const { names } = linker.files[file]!.declarations ? FORTRAN : C;
    for (const { call, declared } of behaviour.effects.calls) {
      const { callee } = flow.calls[call]!;
      const targets = this.graph.targetsOf(definition, call);
      const fault = targets?.map((target) => this.of(target)).find((effects) => "fault" in effects);
      if (declared === "free") continue;
      if (fault) return fault;
      if (targets === undefined && declared === undefined)
        return faultOf(
          definition,
          typeof callee === "string"
            ? `calls ${names.ofSymbol(callee.replace(LOCAL, ""))}`
            : "makes an indirect call",
        );
    }
    const own = renameGlobals(behaviour.effects, (name) => linker.symbolOf(file, name));
    const composition = new Composition(own, (call) => this.captures.givesNew(definition, call));
    for (const call of own.calls) {
      const targets = this.graph.targetsOf(definition, call.call) ?? [];
      const known = targets.filter((target) => !("fault" in this.of(target)));
      if (known.length === 0 && call.declared === "reads") composition.addPureCall(call);
      const isIndirect = typeof flow.calls[call.call]!.callee !== "string";
      for (const target of known)
        composition.addCall(call, target, this.of(target) as Composed, cycle.has(target), isIndirect);
    }
    return composition.finish(this.captures.keepsOf(definition));
  }
}

function faultOf({ sourceName }: Definition, fault: string): Fault {
  return { culprit: sourceName, fault };
}

/** What must stop changing before a cycle of calls is settled. */
function stateOf(effects: Composed | Fault): string {
  if ("fault" in effects) return "";
  const { touches, lost, work: _, stackBytes: __, ...others } = effects;
  return JSON.stringify([touches.map((touch) => JSON.stringify(touch)).sort(), lost.length, others]);
}
