import { abs, entryOf, type Polynomial } from "@x/base";
import {
  commonLoops,
  type Doubt,
  inDeclaredBounds,
  type MemoryDependence,
  type Remedy,
  second,
  type Update,
  type Vector,
} from "@x/dependence";
import type {
  DataExit,
  IrAccess,
  LoopModel,
  Scalar,
  ScalarDependence,
  SourceKnowledge,
} from "@x/dependence/ir";
import { mapForms } from "@x/domain";
import type { DebugType, Loop } from "@x/ir";
import { describeDoubt } from "./doubts";
import { AccessNames } from "./names/accesses";
import { CheckWriter } from "./names/checks";
import { GUESSED } from "./names/globals";
import { Names } from "./names/names";
import { nameOfLocal } from "./names/path";
import { describeSection } from "./names/sections";
import { userTypeOf } from "./names/types";
import { isWritten, type Places } from "./places";
import type { Dependence, Reason, Requirement, Site, Witness } from "./report";
import { WitnessWriter } from "./witness/witness";

/** `reduction(max: s)` computes in the declared type of `s`, which a cast in the loop may have overridden. */
function suits({ operator, isUnsigned, reorders, bytes }: Update, type: DebugType | undefined): boolean {
  if (type === undefined) return true;
  if (type.kind !== (reorders ? "float" : "integer") || type.bytes !== bytes) return false;
  return (
    (operator !== "min" && operator !== "max") ||
    type.kind !== "integer" ||
    (type.signed !== isUnsigned && type.name !== GUESSED)
  );
}

/** Says what was found about one loop in the source's names. A finding that cannot be said becomes a reason. */
export class Describer implements SourceKnowledge {
  /** Names for a reader. */
  readonly inBody: Names;
  readonly accesses: AccessNames;
  readonly loop: Loop;
  readonly #findings = new Map<DataExit | ScalarDependence, Dependence | Reason>();
  readonly #remedies = new Map<Remedy<IrAccess>, Requirement | undefined>();
  #atEntry: Names | undefined;
  #checks: CheckWriter | undefined;
  #witnesses: WitnessWriter | undefined;

  constructor(
    readonly model: LoopModel,
    readonly places: Places,
  ) {
    this.loop = model.region.irLoop!;
    this.inBody = new Names(model.region, this.loop);
    this.accesses = new AccessNames(this.inBody);
  }

  /** Names that are valid just before the loop. */
  get atEntry(): Names {
    this.#atEntry ??= new Names(this.model.region, this.loop, this.inBody);
    return this.#atEntry;
  }

  get checks(): CheckWriter {
    this.#checks ??= new CheckWriter(this.model, this.atEntry);
    return this.#checks;
  }

  get witnesses(): WitnessWriter {
    this.#witnesses ??= new WitnessWriter(this.model, this.inBody, this.places);
    return this.#witnesses;
  }

  /** A value as C that is safe to evaluate just before the loop. */
  integer(value: Polynomial): string | undefined {
    const isLiteral = value.degree === 0 && abs(value.constantTerm) < 1n << 31n;
    return isLiteral ? `${value.constantTerm}` : this.checks.writeInteger(value);
  }

  readonly canState: NonNullable<SourceKnowledge["canState"]> = (subject) => this.checks.canState(subject);

  readonly isRealistic: NonNullable<SourceKnowledge["isRealistic"]> = (source, sink, values) =>
    this.witnesses.ofMemory(source, sink, values) !== undefined;

  site(access: IrAccess): Site {
    return { ...this.places.at(access.instruction), text: this.accesses.text(access) };
  }

  memory(dependence: MemoryDependence<IrAccess>): Dependence | Reason {
    const { source, sink, kind } = dependence;
    const remedy = dependence.remedy && this.#remedy(dependence.remedy);
    const witness = dependence.witness && this.witnesses.ofMemory(source, sink, dependence.witness);
    if (remedy === undefined && witness === undefined)
      return this.doubt({ source, sink, cause: "undecided" });
    const [array, other] = [this.accesses.array(source), this.accesses.array(sink)];
    return {
      kind: kind === "input" ? "flow" : kind,
      array,
      ...(source.base.equals(sink.base) || array === other ? {} : { overlaps: other }),
      source: this.site(source),
      sink: this.site(sink),
      vectors: this.vectors(dependence.vectors, source, sink),
      witness:
        witness === undefined
          ? null
          : remedy === undefined
            ? this.#withOverruns(witness, dependence)
            : witness,
      ...(remedy && { remedy }),
    };
  }

  /** Where no check says so, a witness must own up to choosing sizes that the declared arrays were not meant for. */
  #withOverruns(witness: Witness, { source, sink, witness: values }: MemoryDependence<IrAccess>): Witness {
    const overruns = [
      { access: source, fits: inDeclaredBounds(source) },
      { access: sink, fits: mapForms(inDeclaredBounds(sink), second(this.model.nest)) },
    ].filter(({ fits }) => Object.keys(witness.values).length > 0 && !values!.satisfies(fits));
    const assumes = overruns.slice(0, 1).map(({ access }) => ({
      ...this.places.at(access.instruction),
      text: `the inputs may take a subscript of ${this.accesses.array(access)} past its declared length`,
    }));
    return { ...witness, assumes: [...witness.assumes, ...assumes] };
  }

  /** Over the loops that the user wrote, from the function's outermost. */
  vectors(vectors: readonly Vector[], source: IrAccess, sink: IrAccess): string[][] {
    const { symbols } = this.model.region.domains;
    const shown = commonLoops(this.model.nest, source, sink).map((scope) => isWritten(symbols.loopOf(scope)));
    const texts = vectors.map((vector) =>
      this.#withOuterLoops(vector.filter((_, level) => shown[level]).map(String)),
    );
    return [...new Map(texts.map((vector) => [vector.join(), vector])).values()];
  }

  #withOuterLoops(entries: readonly string[]): string[] {
    const vector = [...entries];
    for (let outer = this.loop.parent; outer !== undefined; outer = outer.parent)
      if (isWritten(outer)) vector.unshift("0");
    return vector;
  }

  scalarName({ local, value }: Scalar): string {
    return local !== undefined
      ? nameOfLocal(local)
      : `%${value !== undefined && "name" in value ? value.name : ""}`;
  }

  scalar(dependence: ScalarDependence): Dependence | Reason {
    return entryOf(this.#findings, dependence, () => this.#describeScalar(dependence));
  }

  #describeScalar(dependence: ScalarDependence): Dependence | Reason {
    const remedy = this.#canGrant(dependence) ? dependence.remedy : undefined;
    const { source, sink, use, pairs, isLoose, isAdjacent } = dependence;
    const variable = this.scalarName(dependence);
    const write = this.places.of(use?.write) ?? this.places.at(source);
    const read =
      remedy?.kind === "private" || sink === source
        ? write
        : (this.places.of(use?.read) ?? this.places.at(sink));
    const witness =
      dependence.witness &&
      this.witnesses.ofPairs(source.block, sink.block, pairs, dependence.witness, variable);
    if (witness === undefined && remedy === undefined) {
      return {
        kind: "scalar",
        message: `${variable} may pass from one iteration to a later one`,
        variable,
        ...read,
      };
    }
    const unproved = isLoose
      ? [{ ...read, text: `${variable} is not assigned again before it is read` }]
      : [];
    const requirement: Requirement | undefined =
      remedy?.kind === "reduction"
        ? {
            kind: "reduction",
            operator: remedy.operator,
            variable,
            reorders: remedy.reorders,
            ...userTypeOf(dependence.local?.type ?? dependence.local?.whole?.type),
          }
        : remedy && { kind: "private", variable, last: true };
    return {
      kind: "scalar",
      array: variable,
      source: { ...write, text: variable },
      sink: { ...read, text: variable },
      vectors: [this.#withOuterLoops([isAdjacent ? "1" : "<"])],
      witness:
        witness && isLoose ? { ...witness, assumes: [...witness.assumes, ...unproved] } : (witness ?? null),
      ...(requirement && { remedy: requirement }),
    };
  }

  #canGrant({ remedy, local }: ScalarDependence): boolean {
    if (remedy?.kind !== "reduction" || local === undefined) return true;
    if (local.whole === undefined || local.type !== undefined) return suits(remedy, local.type);
    // The halves of a complex number have no names, so they are summed together or not at all.
    const halves = this.model.region.facts.prepared
      .scalarsOf(this.loop)
      .filter((use) => use.local.whole === local.whole);
    return remedy.operator === "+" && remedy.reorders && halves.every(({ phi }) => phi !== undefined);
  }

  exit(exit: DataExit): Dependence | Reason {
    return entryOf(this.#findings, exit, () => this.#describeExit(exit));
  }

  #describeExit({ branch, pairs, witness: values }: DataExit): Dependence | Reason {
    const place = this.places.at(branch);
    const { header } = this.loop;
    const witness = values && this.witnesses.ofPairs(header, header, pairs, values, null);
    if (witness === undefined)
      return { kind: "exit", message: "this exit depends on a value that the loop may change", ...place };
    return {
      kind: "control",
      array: null,
      source: place,
      sink: this.places.start,
      vectors: [this.#withOuterLoops(["<"])],
      witness,
    };
  }

  doubt(doubt: Doubt<IrAccess>): Reason {
    return describeDoubt(doubt, this.accesses, this.places);
  }

  #remedy(remedy: Remedy<IrAccess>): Requirement | undefined {
    if (!this.#remedies.has(remedy)) this.#remedies.set(remedy, this.#describeRemedy(remedy));
    return this.#remedies.get(remedy);
  }

  #describeRemedy(remedy: Remedy<IrAccess>): Requirement | undefined {
    if (remedy.kind === "check") {
      const expression = this.checks.write(remedy.condition);
      return expression === undefined ? undefined : { kind: "check", expression };
    }
    const section = describeSection(
      this.model,
      this.atEntry,
      remedy.accesses,
      remedy.kind === "private" && !remedy.last,
    );
    if (section === undefined || (remedy.kind === "reduction" && !suits(remedy, section.type)))
      return undefined;
    const { variable, memory } = section;
    if (remedy.kind === "private") return { kind: "private", variable, last: remedy.last, memory };
    return {
      kind: "reduction",
      operator: remedy.operator,
      variable,
      reorders: remedy.reorders,
      memory,
      ...userTypeOf(section.type),
    };
  }
}
