import { entryOf } from "@x/base";
import type { Doubt, MemoryDependence, Vector } from "@x/dependence";
import { commonLoops, inDeclaredBounds, second } from "@x/dependence/internal";
import type { DataExit, IrAccess, IrRegion, ScalarDependence } from "@x/dependence/ir";
import { mapForms } from "@x/domain";
import type { LoopContext } from "./context";
import { isWritten } from "./places";
import { Requirements } from "./requirements";
import type { Dependence, Reason, ScalarStorage } from "./result";
import type { Witness } from "./witness/types";
import { WitnessFinder } from "./witness/witness";

/** A dependence that has a witness or a remedy, or else the reason why it stays in doubt. */
export type Finding = Dependence | Reason;

/** Whether a finding shows that the loop is carried. */
export function isUnavoidable(finding: Finding): boolean {
  return "through" in finding && finding.remedy === undefined;
}

/** Whether an address rests on a value that no witness can choose. */
function isObscure(region: IrRegion, { base, offset }: IrAccess): boolean {
  return region.terms
    .support([base, offset])
    .some((variable) => region.domains.symbols.originOf(variable) !== undefined && !region.isInput(variable));
}

/** The access at which a doubt is reported. */
function culpritOf(region: IrRegion, { source, sink, cause }: Doubt<IrAccess>): IrAccess {
  if (cause === "alias" && (source.origin === undefined || sink.origin === undefined))
    return source.origin === undefined ? source : sink;
  if (cause === "uncertain") return source.isUncertain || !sink.isUncertain ? source : sink;
  if (cause === "subscript") return isObscure(region, source) || !isObscure(region, sink) ? source : sink;
  return source.kind === "write" || sink.kind !== "write" ? source : sink;
}

/** Completes the conflicts of one loop with witnesses that are real inputs, and with requirements. */
export class Findings {
  readonly requirements: Requirements;
  readonly #known = new Map<DataExit | ScalarDependence, Finding>();
  #witnesses: WitnessFinder | undefined;

  constructor(readonly context: LoopContext) {
    this.requirements = new Requirements(context);
  }

  get witnesses(): WitnessFinder {
    const { model, inBody, places } = this.context;
    this.#witnesses ??= new WitnessFinder(model, inBody, places);
    return this.#witnesses;
  }

  memory(dependence: MemoryDependence<IrAccess>): Finding {
    const { source, sink, kind } = dependence;
    const [remedy] = dependence.remedy ? this.requirements.ofMemory(dependence.remedy) : [];
    const witness = dependence.witness && this.witnesses.ofMemory(source, sink, dependence.witness);
    if (remedy === undefined && witness === undefined)
      return this.doubt({ source, sink, cause: "undecided" });
    return {
      through: "memory",
      kind: kind === "input" ? "flow" : kind,
      source: source.direct ?? source,
      sink: sink.direct ?? sink,
      vectors: this.vectors(dependence.vectors, source, sink),
      witness: remedy === undefined ? this.#withOverrun(witness!, dependence) : witness,
      remedy,
    };
  }

  scalar(dependence: ScalarDependence): Finding {
    return entryOf(this.#known, dependence, () => this.#ofScalar(dependence));
  }

  exit(exit: DataExit): Finding {
    return entryOf(this.#known, exit, () => this.#ofExit(exit));
  }

  doubt({ source, sink, cause, detail }: Doubt<IrAccess>): Reason {
    const doubt = { source: source.direct ?? source, sink: sink.direct ?? sink, cause, detail };
    const { model, places } = this.context;
    const culprit = culpritOf(model.region, doubt);
    return { cause: "memory", doubt, culprit, position: places.at(culprit.instruction) };
  }

  /** Over the loops that the user wrote, from the function's outermost. */
  vectors(vectors: readonly Vector[], source: IrAccess, sink: IrAccess): Vector[] {
    const { region, nest } = this.context.model;
    const shown = commonLoops(nest, source, sink).map((scope) =>
      isWritten(region.domains.symbols.loopOf(scope)),
    );
    const full = vectors.map((vector) => this.#withOuterLoops(vector.filter((_, level) => shown[level])));
    return [...new Map(full.map((vector) => [vector.join(), vector])).values()];
  }

  #withOuterLoops(entries: Vector): Vector {
    const vector = [...entries];
    for (let outer = this.context.loop.parent; outer !== undefined; outer = outer.parent)
      if (isWritten(outer)) vector.unshift(0n);
    return vector;
  }

  /** Where no check says so, a witness must own up to choosing sizes that the declared arrays were not meant for. */
  #withOverrun(witness: Witness, { source, sink, witness: point }: MemoryDependence<IrAccess>): Witness {
    const { model, places } = this.context;
    if (witness.values.length === 0) return witness;
    const access = !point!.satisfies(inDeclaredBounds(source))
      ? source
      : !point!.satisfies(mapForms(inDeclaredBounds(sink), second(model.nest)))
        ? sink
        : undefined;
    if (access === undefined) return witness;
    const position = places.at(access.instruction);
    return {
      ...witness,
      assumes: [...witness.assumes, { kind: "overrun", access: access.direct ?? access, position }],
    };
  }

  #ofScalar(dependence: ScalarDependence): Finding {
    const { places } = this.context;
    const { source, sink, use, pairs, isLoose, isAdjacent, local, value } = dependence;
    const scalar: ScalarStorage = { kind: "scalar", local, value };
    const remedy = this.requirements.ofScalar(dependence, scalar);
    const write = places.of(use?.write) ?? places.at(source);
    const read =
      remedy?.kind === "private" || sink === source ? write : (places.of(use?.read) ?? places.at(sink));
    let witness =
      dependence.witness && this.witnesses.ofPairs(source.block, sink.block, pairs, dependence.witness);
    if (witness === undefined && remedy === undefined) return { cause: "scalar", scalar, position: read };
    if (witness !== undefined && isLoose)
      witness = { ...witness, assumes: [...witness.assumes, { kind: "not-reassigned", position: read }] };
    const vectors = [this.#withOuterLoops([isAdjacent ? 1n : "<"])];
    return { through: "scalar", kind: "scalar", scalar, source: write, sink: read, vectors, witness, remedy };
  }

  #ofExit({ branch, pairs, witness: point }: DataExit): Finding {
    const { places, loop } = this.context;
    const position = places.at(branch);
    const witness = point && this.witnesses.ofPairs(loop.header, loop.header, pairs, point);
    if (witness === undefined) return { cause: "exit", position };
    const vectors = [this.#withOuterLoops(["<"])];
    return {
      through: "control",
      kind: "control",
      source: position,
      sink: places.start,
      vectors,
      witness,
      remedy: undefined,
    };
  }
}
